"""Launches described in text, as commands, launch files and sweeps do."""
