"""What lies on napari's canvas, and what the dock hears from it."""
