"""Removes and weakens waits and barriers in the examples, and asks whether the checker notices."""
