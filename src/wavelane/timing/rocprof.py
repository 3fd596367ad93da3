"""The model's counts under the names, and in the units, of rocprof."""

from collections.abc import Callable

from wavelane.isa import Counter, Unit
from wavelane.timing.readings import Reading, Readings
from wavelane.timing.records.operation import Kind, Resource

_KIB = 1024
_CACHE_NAMES = {
    "instruction_cache": {
        "SQC_ICACHE_REQ": "requests",
        "SQC_ICACHE_HITS": "hits",
        "SQC_ICACHE_MISSES": "misses",
    },
    "scalar_cache": {"SQC_DCACHE_REQ": "requests", "SQC_DCACHE_HITS": "hits", "SQC_DCACHE_MISSES": "misses"},
    "tlb": {"TCP_UTCL1_TRANSLATION_HIT": "hits", "TCP_UTCL1_TRANSLATION_MISS": "misses"},
    "shared_tlb": {"UTCL2_HIT": "hits", "UTCL2_MISS": "misses"},
    "vector_cache": {
        "TCP_TOTAL_CACHE_ACCESSES": "requests",
        "TCP_TCC_READ_REQ": "read_misses",
        "TCP_TCC_WRITE_REQ": "writes",
        "TCP_HIT": "hits",
        "TCP_MISS": "misses",
    },
    "array_cache": {"GL1C_REQ": "requests", "GL1C_HIT": "hits", "GL1C_MISS": "misses"},
    "l2": {
        "TCC_REQ": "requests",
        "TCC_HIT": "hits",
        "TCC_MISS": "misses",
        "TCC_READ": "reads",
        "TCC_WRITE": "writes",
        "TCC_ATOMIC": "atomics",
        "TCC_WRITEBACK": "write_backs",
    },
    "infinity_cache": {"MALL_HIT": "hits", "MALL_MISS": "misses"},
}


def _is(*kinds: Kind) -> Callable[[Reading], bool]:
    return lambda reading: reading.kind in kinds


def _is_store(reading: Reading) -> bool:
    instruction = reading.instruction
    stores = "_store" in instruction.mnemonic or Counter.VS in instruction.counters
    return stores or (instruction.is_atomic and not instruction.returns_value)


_INSTRUCTION_NAMES: dict[str, Callable[[Reading], bool]] = {
    "SQ_INSTS": lambda reading: True,
    "SQ_INSTS_VALU": _is(Kind.VECTOR),
    "SQ_INSTS_MFMA": lambda reading: reading.instruction.unit is Unit.MATRIX,
    "SQ_INSTS_SALU": _is(Kind.SCALAR),
    "SQ_INSTS_SMEM": lambda reading: reading.instruction.unit is Unit.SMEM,
    "SQ_INSTS_BRANCH": _is(Kind.BRANCH),
    "SQ_INSTS_LDS": _is(Kind.LDS),
    "SQ_INSTS_VMEM": _is(Kind.VECTOR_MEMORY),
    "SQ_INSTS_VMEM_RD": lambda reading: reading.kind is Kind.VECTOR_MEMORY and not _is_store(reading),
    "SQ_INSTS_VMEM_WR": lambda reading: reading.kind is Kind.VECTOR_MEMORY and _is_store(reading),
    "SQ_INSTS_FLAT": lambda reading: (
        reading.instruction.mnemonic.startswith(("flat_", "global_", "scratch_"))
        and reading.kind is Kind.VECTOR_MEMORY
    ),
}


def counters_of(readings: Readings) -> dict[str, float]:
    counters: dict[str, float] = {
        "SQ_WAVES": readings.launch.started_waves,
        "GRBM_GUI_ACTIVE": readings.cycles,
    }
    counters |= {name: readings.total("issues", chosen) for name, chosen in _INSTRUCTION_NAMES.items()}
    counters |= _cycle_counters(readings) | _memory_counters(readings)
    return counters | _metrics(readings, counters)


def _cycle_counters(readings: Readings) -> dict[str, float]:
    """Where the scheduler comes round every fourth cycle, the sequencer counts in fours."""
    interval, reasons = readings.machine.gpu.design.issue_interval, readings.cycles_by_reason
    to_issue = reasons["busy pipe"] + reasons["lost arbitration"] + reasons["dependency"]
    total = readings.launch.wave_cycles
    return {
        "SQ_WAVE_CYCLES": total // interval,
        "SQ_ACTIVE_INST_ANY": reasons["issuing"] // interval,
        "SQ_WAIT_INST_ANY": to_issue // interval,
        "SQ_WAIT_ANY": (total - to_issue - reasons["issuing"]) // interval,
        "SQ_VALU_MFMA_BUSY_CYCLES": readings.total(
            "busy", lambda each: each.resource is Resource.MATRIX_PIPE
        ),
        "ATOMIC_QUEUE_CYCLES": readings.launch.atomic_waits,
        "SQ_LDS_IDX_ACTIVE": readings.total("busy", _is(Kind.LDS)),
        "SQ_LDS_BANK_CONFLICT": readings.total("conflicts", lambda each: True),
    }


def _memory_counters(readings: Readings) -> dict[str, float]:
    counters: dict[str, float] = {}
    for level, names in _CACHE_NAMES.items():
        if traffic := readings.traffic(level):
            counts = {name: getattr(traffic, name) for name in traffic.FIELDS}
            counts |= {"requests": traffic.hits + traffic.misses, "read_misses": traffic.reads - traffic.hits}
            counters |= {name: counts[count] for name, count in names.items()}
    gpu = readings.machine.gpu
    dram = gpu.memory.dram.traffic
    below = readings.traffic("infinity_cache") or dram
    return counters | {
        "FETCH_SIZE": below.bytes_read / _KIB,
        "WRITE_SIZE": below.bytes_written / _KIB,
        "DRAM_READ_BYTES": dram.bytes_read,
        "DRAM_WRITE_BYTES": dram.bytes_written,
        "PCIE_READ_BYTES": gpu.memory.pcie.inward.bytes,
        "PCIE_WRITE_BYTES": gpu.memory.pcie.outward.bytes,
        "PAGE_FAULTS": gpu.paging.faults,
        "PAGE_EVICTIONS": gpu.paging.evictions,
    }


def _metrics(readings: Readings, counters: dict[str, float]) -> dict[str, float]:
    def percent(part: float, whole: float) -> float:
        return 100 * part / whole if whole else 0.0

    waves, shares = counters["SQ_WAVES"], readings.utilisation
    lanes = counters["SQ_INSTS_VALU"] * readings.launch.wave_size
    return {
        "Wavefronts": waves,
        "VALUInsts": counters["SQ_INSTS_VALU"] / waves,
        "SALUInsts": counters["SQ_INSTS_SALU"] / waves,
        "VALUUtilization": percent(readings.total("lanes", _is(Kind.VECTOR)), lanes),
        "VALUBusy": 100 * shares["vector ALU"],
        "SALUBusy": 100 * shares["scalar ALU"],
        "MfmaUtil": 100 * shares["matrix"],
        "MemUnitBusy": 100 * shares["vector cache"],
        "LDSBankConflict": percent(
            counters["SQ_LDS_BANK_CONFLICT"], readings.cycles * readings.machine.chip.cus
        ),
        "L2CacheHit": percent(counters["TCC_HIT"], counters["TCC_REQ"]),
    }
