"""Turns semantics into native code, and runs it."""
