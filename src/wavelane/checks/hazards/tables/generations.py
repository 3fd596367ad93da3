"""The sets of targets that rules apply to."""

GCN1 = frozenset({"gfx600"})
GCN2 = frozenset({"gfx702"})
GCN3 = frozenset({"gfx803"})
VEGA = frozenset({"gfx900", "gfx906"})
CDNA1 = frozenset({"gfx908"})
CDNA2 = frozenset({"gfx90a"})
CDNA3 = frozenset({"gfx942"})
CDNA4 = frozenset({"gfx950"})
CDNA5 = frozenset({"gfx1250"})
RDNA1 = frozenset({"gfx1010"})
RDNA2 = frozenset({"gfx1030"})
RDNA3 = frozenset({"gfx1100"})
RDNA35 = frozenset({"gfx1151"})
RDNA4 = frozenset({"gfx1201"})

# CDNA 5 descends from RDNA 4, and is in none of these.
FROM_CDNA3 = CDNA3 | CDNA4
FROM_CDNA2 = CDNA2 | FROM_CDNA3
FROM_CDNA1 = CDNA1 | FROM_CDNA2
FROM_VEGA = VEGA | FROM_CDNA1
FROM_GCN3 = GCN3 | FROM_VEGA
FROM_GCN2 = GCN2 | FROM_GCN3
FROM_GCN1 = GCN1 | FROM_GCN2

FROM_RDNA4 = RDNA4 | CDNA5
FROM_RDNA3 = RDNA3 | RDNA35 | FROM_RDNA4
