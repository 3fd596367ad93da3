"""Compares the hazard tables with compilers' output, without running it."""
