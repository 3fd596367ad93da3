"""The checker: a file or folder for each kind of finding."""
