"""Aligning two sections of one block, whatever their stains, with OpenCV.

All places are in microns, and every transform leads from the section `here` to the section `there`.
"""
