"""Aligning two sections of one block, whatever their stains, with OpenCV. All places are in microns."""
