"""Plain records of a timed launch, and what follows from them."""
