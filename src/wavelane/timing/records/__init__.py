"""The state of the simulated chip. Times are cycles of its clock unless they are called ticks."""

from wavelane.timing.records.compute import Cu, Design, Group, Host, Simd, Wave, Wgp
from wavelane.timing.records.gpu import Gpu, Outcome
from wavelane.timing.records.launch import Die, Engine, Launch

__all__ = [
    "Cu",
    "Design",
    "Die",
    "Engine",
    "Gpu",
    "Group",
    "Host",
    "Launch",
    "Outcome",
    "Simd",
    "Wave",
    "Wgp",
]
