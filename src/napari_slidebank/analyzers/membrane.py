"""The cells of a membrane stain."""

from .cytoplasm import CytoplasmCounter


class MembraneCounter(CytoplasmCounter):
    on_membrane = True


ANALYZER = MembraneCounter()
