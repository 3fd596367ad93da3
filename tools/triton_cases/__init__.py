"""Seeded Triton kernels, each compared with PyTorch."""
