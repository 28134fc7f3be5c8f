"""A Deep Zoom slide on a web server. It stands in the user's data folder as a local one, whose tiles come as needed."""

import hashlib
import io
import re
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path, PurePosixPath
from urllib.parse import unquote, urlsplit

import httpx2
from PIL import Image

from ..core.errors import SlideBankError, SlideUnreachable
from ..core.files import MEGABYTE, replacing, user_folder
from .deep_zoom import ADDRESS_FILE, PILLOW_FORMATS, TileFolder

PAUSES = (0.0, 0.2, 1.0)  # seconds before each try
CONNECTIONS = 8
LARGEST_FILE_MB = 64


def local_stand_in(address: str) -> Path:
    """The descriptor's copy on this computer, which is fetched once."""
    try:
        served = PurePosixPath(unquote(urlsplit(address).path))
    except ValueError as error:
        raise SlideBankError(f"{address} is not a web address.") from error
    if served.suffix.lower() != ".dzi":
        raise SlideBankError(f"{address} does not end in .dzi; only Deep Zoom slides open from a web address.")
    name = re.sub(r"[^\w.-]+", "-", f"{served.parent.name}-{served.stem}").strip("-.") or "slide"
    path = user_folder("slides") / hashlib.sha256(address.encode()).hexdigest()[:16] / f"{name}.dzi"
    if not path.exists():
        with _client() as client:
            descriptor = _fetch(client, address)
        if descriptor is None:
            raise SlideBankError(f"There is no slide at {address}; check the address.")
        if b"TileSize" not in descriptor:  # such as a login page, which must not be kept
            raise SlideBankError(f"What {address} sends is not a Deep Zoom descriptor.")
        _cache(path.with_name(ADDRESS_FILE), address.encode())
        _cache(path, descriptor)
    return path


class ServedTiles(TileFolder):
    def __init__(self, descriptor: Path, resources: ExitStack) -> None:
        super().__init__(descriptor)
        self._address = urlsplit(descriptor.with_name(ADDRESS_FILE).read_text("utf-8"))
        self._client = resources.enter_context(_client())
        self._pool = resources.enter_context(ThreadPoolExecutor(CONNECTIONS))
        self._missing: set[str] = set()
        self._latest: str | None = None  # a tile that the server has sent

    def read(self, name: str) -> bytes | None:
        self._confirm_missing([] if self._download(name) else [name])
        return super().read(name)

    def prefetch(self, names: list[str]) -> None:
        given = self._pool.map(self._download, names)
        self._confirm_missing([name for name, is_given in zip(names, given, strict=True) if not is_given])

    def _download(self, name: str) -> bool:
        """False if the server does not give a file of which nothing is known yet."""
        if name in self._missing or (self.folder / name).exists():
            return True
        if (data := self._served(name)) is not None:
            _cache(self.folder / name, data)
            self._latest = self._latest if name.endswith(".xml") else name
        return data is not None

    def _served(self, name: str) -> bytes | None:
        path = f"{self._address.path.removesuffix(PurePosixPath(self._address.path).suffix)}_files/{name}"
        data = _fetch(self._client, self._address._replace(path=path).geturl(), absent=(403, 404, 410))
        return data if data and (name.endswith(".xml") or _is_image(data)) else None

    def _confirm_missing(self, refused: list[str]) -> None:
        """An expired link gets the same answer as a tile that is not there, so ask again for a tile that is."""
        if not refused:
            return
        cached = (f"{tile.parent.name}/{tile.name}" for tile in self.folder.glob("*/[0-9]*_*[0-9].*"))
        if (known := self._latest or next(cached, None)) is None or self._served(known) is None:
            raise SlideUnreachable(
                f"{self._address.hostname} refuses the slide's tiles; its link may have expired, or they were removed."
            )
        for name in refused:
            if name.endswith(".xml"):  # so that the slide opens again without the network
                _cache(self.folder / name, b"")
            else:
                self._missing.add(name)


def _is_image(data: bytes) -> bool:
    """A login page or half a tile must not be kept, or it would never be fetched again."""
    try:
        Image.open(io.BytesIO(data), formats=PILLOW_FORMATS).load()
    except (OSError, SyntaxError, Image.DecompressionBombError):
        return False
    return True


def _client() -> httpx2.Client:
    return httpx2.Client(timeout=20, follow_redirects=True)


def _fetch(client: httpx2.Client, address: str, absent: tuple[int, ...] = (404, 410)) -> bytes | None:
    """A file's bytes, or None where the server has none. Object stores answer 403 for a tile that they lack."""
    for pause in PAUSES:
        time.sleep(pause)
        try:
            with client.stream("GET", address) as response:
                if response.status_code in absent:
                    return None
                if response.is_success:
                    return _bounded(response)
                cause = f"it answered {response.status_code} {response.reason_phrase}"
        except httpx2.InvalidURL as error:
            raise SlideBankError(f"{address} is not a web address.") from error
        except httpx2.HTTPError as error:
            cause = str(error).rstrip(".") or type(error).__name__
    raise SlideUnreachable(f"The slide cannot be read from {urlsplit(address).hostname} ({cause}); try again later.")


def _bounded(response: httpx2.Response) -> bytes:
    data = bytearray()
    for chunk in response.iter_bytes():
        data += chunk
        if len(data) > LARGEST_FILE_MB * MEGABYTE:
            raise SlideUnreachable(f"{response.url} is larger than any Deep Zoom tile.")
    return bytes(data)


def _cache(path: Path, data: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path, own=True) as scratch:
            scratch.write_bytes(data)
    except (OSError, SlideBankError) as error:  # no fault of the slide's, so it must not be recorded as one
        raise SlideUnreachable(f"The slide's tiles cannot be kept in {path.parent}; is the disk full?") from error
