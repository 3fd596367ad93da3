"""The machine code of TeraScale's VLIW4 chips: a control-flow program, and the clauses that it runs."""

from wavelane.isa.terascale.decoder import ClauseDecoder

__all__ = ["ClauseDecoder"]
