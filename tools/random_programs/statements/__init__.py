"""The kinds of statement. Each is a function that appends one to a `Writer`."""
