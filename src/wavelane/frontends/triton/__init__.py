"""Runs Triton programs: its compiler builds each kernel, and a driver of ours executes the code object."""
