"""The window's views of a second section of the block."""
