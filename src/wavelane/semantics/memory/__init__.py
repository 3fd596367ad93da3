"""Loads, stores and atomics. Each way of addressing has a file; what is moved, and how, is shared."""
