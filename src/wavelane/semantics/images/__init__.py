"""The texture units."""
