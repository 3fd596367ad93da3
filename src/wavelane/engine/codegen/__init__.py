"""Emits the native code. Nothing here runs while a kernel does."""
