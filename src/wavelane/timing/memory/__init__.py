"""The way from a CU to DRAM. A request learns at once when it will be answered."""
