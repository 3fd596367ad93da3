"""What lies around the compute units: the command processor, DMA engines and the power governor."""
