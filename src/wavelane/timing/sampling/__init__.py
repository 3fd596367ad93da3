"""Times a launch from a sample of its groups and of their loops' laps, and estimates the rest."""
