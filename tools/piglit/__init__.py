"""Runs piglit's OpenCL program tests on wavelane. See docs/piglit.md."""
