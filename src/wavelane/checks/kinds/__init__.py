"""A file for each kind of finding."""
