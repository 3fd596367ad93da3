"""The ray accelerators."""
