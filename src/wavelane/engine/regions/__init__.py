"""The second tier: hot paths through a kernel, each compiled into one function."""
