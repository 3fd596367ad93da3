"""What each arithmetic and control instruction computes, a file per family."""
