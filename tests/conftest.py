import os

# An installed ROCm or Triton would change the code that every test compiles.
os.environ["WAVELANE_ROCM"] = "none"
