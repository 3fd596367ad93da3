"""Rebuilds the opcode tables from LLVM 22 (Debian's `llvm-22`). Run it as `python -m tools.isa_tables`."""
