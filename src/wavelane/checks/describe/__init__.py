"""Turns instructions into the records that the checks read."""
