"""A stand-in for libamdhip64, and the process that serves it."""
