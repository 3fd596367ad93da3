"""Decodes fetches, and the stores and atomics of the control-flow program."""

from wavelane.isa.instruction import Counter, Instruction, Unit
from wavelane.isa.terascale import opcodes, registers
from wavelane.isa.terascale.registers import CHANNELS, channel_of, sgpr, vgpr
from wavelane.isa.terascale.steps import Word, described, step

# Every control-flow instruction waits for the clause before it.
AFTER_FETCHES = {Counter.VM: 0}

_ARGUMENT_BUFFERS = (0, 3)
_MEMORY_BUFFERS = (1, 2)  # global memory, and the constants beside the code
_NO_INDEX_OFFSET = 2
_INTEGERS = 1
_MASKED = 7
_INDEXED = 1
_STORED_DWORDS = {0b1: 1, 0b11: 2, 0b111: 3, 0b1111: 4}


def decode_fetch(word: Word) -> Instruction:
    bits = opcodes.FETCH_BITS.get(word.field(54, 6))
    if word.field(0, 5) or bits is None:
        name = f"FETCH_{word.field(0, 5):#04x}_FORMAT_{word.field(54, 6):#04x}"
        return described(step(name, Unit.VMEM), name)
    buffer, offset, dwords = word.field(8, 8), word.field(64, 16), max(1, bits // 32)
    index, index_channel, result = word.field(16, 7), word.field(24, 2), word.field(32, 7)
    in_order = [*range(dwords), *[_MASKED] * (len(CHANNELS) - dwords)]
    fetch = step(
        f"VTX_READ_{bits}",
        Unit.VMEM,
        vgpr("vdst", channel_of(result), dwords),
        vgpr("vaddr", channel_of(index, index_channel)),
        *[sgpr("saddr", registers.ARGUMENTS)] * (buffer in _ARGUMENT_BUFFERS),
        offset=offset,
        buffer_id=buffer * (buffer not in _ARGUMENT_BUFFERS + _MEMORY_BUFFERS),
        dst_sel=[word.field(41 + 3 * channel, 3) for channel in range(len(CHANNELS))] != in_order,
        fetch_type=word.field(5, 2) != _NO_INDEX_OFFSET,
        num_format=word.field(60, 2) != _INTEGERS,
        **word.unusual(src_rel=(23, 1), structured_read=(28, 2), lds_req=(30, 1), dst_rel=(39, 1)),
        **word.unusual(
            use_const_fields=(53, 1), format_comp=(62, 1), endian_swap=(80, 2), index_mode=(85, 2)
        ),
    )
    operands = f"T{result}.{CHANNELS[:dwords]}, T{index}.{CHANNELS[index_channel]}, {offset}, #{buffer}"
    return described(fetch, f"{fetch.mnemonic} {operands}", counter=Counter.VM)


def decode_export(word: Word, family: str) -> Instruction:
    number, data, index = word.field(4, 6), word.field(15, 7), word.field(23, 7)
    modifiers = word.unusual(rat_id=(0, 4), rat_index_mode=(11, 2), rw_rel=(22, 1), burst_count=(48, 4))
    modifiers["export_type"] = word.field(13, 2) != _INDEXED
    if number == opcodes.STORE_DWORD:
        dwords = _STORED_DWORDS.get(word.field(44, 4), 0)
        name, channels, modifiers["comp_mask"] = "STORE_DWORD", CHANNELS[:dwords], not dwords
        sources = [vgpr("vdata", channel_of(data), max(1, dwords))]
    else:
        atomic = opcodes.ATOMICS.get(number & ~opcodes.ATOMIC_RETURNS, f"RAT_{number:#04x}")
        name = "MSKOR" if number == opcodes.MASKED_OR else atomic
        channels = "XW" if name in ("MSKOR", "ATOMIC_CMPXCHG_INT") else "X"
        places = zip(("vdata", "vdata1"), map(CHANNELS.index, channels), strict=False)
        sources = [vgpr(role, channel_of(data, channel)) for role, channel in places]
    export = step(name, Unit.VMEM, vgpr("vaddr", channel_of(index)), *sources, **modifiers)
    text = f"{family} {name} T{data}.{channels}, T{index}.X"
    return described(export, text, counter=Counter.VS, waits=AFTER_FETCHES)
