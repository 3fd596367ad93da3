"""Measurements of wavelane's own speed. Run them with `python -m benchmarks`."""
