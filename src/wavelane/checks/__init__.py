"""The checker: runs a launch on one thread, and reports the bugs that a chip would hide."""
