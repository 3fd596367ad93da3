"""What the kinds of finding share: following waves, their accesses and their order."""
