"""The cycle model: waves contending for the blocks of a chip."""
