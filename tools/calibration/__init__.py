"""Compares the cycle model with published measurements of real chips."""
