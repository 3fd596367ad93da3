"""Which instructions each target has, which of them wavelane executes, and which the tests check."""
