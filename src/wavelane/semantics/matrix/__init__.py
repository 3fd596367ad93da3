"""Matrix instructions: MFMA, SMFMAC, WMMA and SWMMAC."""

from wavelane.semantics.matrix.instruction import matrix_definition

__all__ = ["matrix_definition"]
