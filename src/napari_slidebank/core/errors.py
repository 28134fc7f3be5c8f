"""The errors that users are meant to read."""


class SlideBankError(Exception):
    """Something the user can put right. The message is one sentence that names the cause."""


class PixelSizeNeeded(SlideBankError):
    """The slide states no plausible microns per pixel, and none was given."""


class UnreadableRegion(SlideBankError):
    """Part of an otherwise sound slide cannot be decoded."""


class SlideUnreachable(SlideBankError):
    """A slide's server cannot be reached now. Unlike an unreadable region, that says nothing about the slide."""


class Cancelled(SlideBankError):
    """The cancel token was set."""


def not_installed(error: ModuleNotFoundError) -> str:
    """The sentence for a feature whose package is missing, as torch is after `make demo`."""
    package = (error.name or "a package").partition(".")[0]
    return f"This needs {package}, which is not installed; run `make setup` in the napari-slidebank folder."
