"""Ways in for programs that were not written for wavelane."""
