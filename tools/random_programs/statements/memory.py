"""Loads and stores. Between barriers, a work-item writes only to memory that is its own."""

from dataclasses import dataclass

from tools.random_programs.dialects import Has
from tools.random_programs.expressions import index, literal, variable
from tools.random_programs.layout import MAX_ITEMS, SLICE_BYTES
from tools.random_programs.value_types import F32, I8, INTEGERS, STORABLE, U8, U16, U16X2, U32, U64, Type
from tools.random_programs.writer import Writer

_WIDEST_ACCESS = 16


@dataclass(frozen=True)
class Slice:
    """SLICE_BYTES that belong to the work-item."""

    space: str
    start: str

    def at(self, type_: Type | str, offset: str) -> str:
        return f"AT({self.space} {type_}, {self.start} + {offset})"

    def anywhere(self, writer: Writer, type_: Type) -> str:
        return self.at(type_, index(writer, SLICE_BYTES - type_.size, uniform=writer.chance(0.15)))


def global_slice(writer: Writer) -> Slice:
    return Slice("GLOBAL", f"out->slices + item * {SLICE_BYTES}")


def lds_slice(writer: Writer) -> Slice:
    own = Slice("LOCAL", f"lds_slices + slot * {SLICE_BYTES}")
    writer.provide(f"LDS(u8, lds_slices, {writer.draft.shape.group_items * SLICE_BYTES});", _copy_into(own))
    return own


def private_slice(writer: Writer) -> Slice:
    own = Slice("PRIVATE", "private_slice")
    writer.provide(f"ARRAY(u8, private_slice, {SLICE_BYTES});", _copy_into(own))
    return own


def generic_slice(writer: Writer, *, maybe_private: bool = True) -> Slice:
    """One of the others, as each lane chooses."""
    if not writer.has(Has.FLAT):
        return global_slice(writer)
    chooser = variable(writer, U32)
    choice = f"{chooser} & 1 ? (u8 *)({global_slice(writer).start}) : (u8 *)({lds_slice(writer).start})"
    if maybe_private:
        choice = f"{chooser} & 2 ? (u8 *){private_slice(writer).start} : {choice}"
    pointer = writer.declare("u8 *", "pointer")
    writer.line(f"{pointer} = {choice};")
    return Slice("GENERIC", pointer)


def store_and_load(writer: Writer) -> None:
    own = writer.rng.choice((global_slice, lds_slice, private_slice, generic_slice))(writer)
    if writer.chance(0.2):
        own = Slice(f"volatile {own.space}", own.start)
    for _ in range(2):
        writer.rng.choice((_store, _store, _store_words, _store_high_half, _store_unaligned))(writer, own)
        writer.rng.choice((_load, _load, _load_words, _load_into_half, _load_unaligned))(writer, own)


def private_array(writer: Writer) -> None:
    """Short arrays become registers, indexed through M0 or a mode; long ones stay in scratch."""
    type_ = writer.rng.choice(writer.known(U32, U32, U32, U16, U64))
    length = writer.rng.choice((4, 16, 16, 16, 128) if writer.has(Has.GCN) else (4, 8))
    writer.draft.needs_many_registers = True
    name, cell = writer.draft.local_name("array"), writer.declare("u32", "cell")
    writer.declarations.append(f"ARRAY({type_}, {name}, {length});")
    uniform = writer.chance(0.25)
    first = variable(writer, type_, uniform=uniform)
    unroll = "UNROLLED" if length < 128 else "ROLLED"
    writer.line(f"{unroll} for ({cell} = 0; {cell} < {length}; {cell}++) {name}[{cell}] = {first} + {cell};")
    written, read = (index(writer, length - 1, uniform=uniform or writer.chance(0.6)) for _ in range(2))
    writer.line(f"{name}[{written}] = {variable(writer, type_, uniform=uniform)};")
    writer.define(type_, f"{name}[{read}] + {name}[{written} & ~1u]")


def constant_table(writer: Writer) -> None:
    type_ = writer.rng.choice(writer.known(*INTEGERS, F32))
    name = writer.draft.global_name("table")
    values = ", ".join(literal(writer, type_) for _ in range(8))
    writer.draft.definitions.append(f"CONSTANT {type_} {name}[] = {{{values}}};")
    uniform = writer.chance(0.5)
    writer.define(type_, f"{name}[{index(writer, 7, uniform=uniform)}]", uniform=uniform)


def program_variable(writer: Writer) -> None:
    type_ = writer.rng.choice(writer.known(*INTEGERS))
    name = writer.draft.global_name("variable")
    initial = f" = {{{', '.join(literal(writer, type_) for _ in range(4))}}}" if writer.chance(0.5) else ""
    writer.draft.definitions.append(f"GLOBAL {type_} {name}[{2 * MAX_ITEMS}]{initial};")
    writer.line(f"{name}[2 * item + {index(writer, 1)}] ^= {variable(writer, type_)};")
    writer.define(type_, f"{name}[2 * item + {index(writer, 1)}]")


def scalar_loads(writer: Writer) -> None:
    """Neighbouring uniform words, which the compiler fetches together."""
    start = index(writer, 0xF0, uniform=True)
    words = [f"(in->u32s + {start})[{word}]" for word in range(writer.rng.choice((2, 3, 4, 8, 16)))]
    writer.define(U32, _digest(words), uniform=True)


def raw_buffer(writer: Writer) -> None:
    """The buffer ends among the work-items' slices, but never within an access."""
    rng = writer.rng
    length = _WIDEST_ACCESS * rng.randint(1, writer.draft.shape.items * SLICE_BYTES // _WIDEST_ACCESS)
    stored, loaded = rng.choices((8, 16, 32, 64, 96, 128), k=2)

    def place(bits: int) -> str:
        alignment = _WIDEST_ACCESS if bits > 64 else bits // 8
        within = index(writer, _WIDEST_ACCESS - alignment)
        return f"out->buffer, {length}, item * {SLICE_BYTES} + {within} + {rng.choice((0, _WIDEST_ACCESS))}"

    words = ", ".join(str(variable(writer, U32)) for _ in range(max(stored // 32, 1)))
    writer.line(f"BUFFER_STORE({stored}, {place(stored)}, {words});")
    writer.define(U32, f"digest{loaded}(BUFFER_LOAD({loaded}, {place(loaded)}))")


def exchange(writer: Writer) -> None:
    """Passes values across the group, through static or dynamic LDS."""
    type_ = writer.any_type(STORABLE)
    size = writer.draft.shape.group_items
    cells = f"((LOCAL {type_} *)dynamic_lds)"
    if writer.chance(0.6):
        cells = writer.draft.local_name("shared")
        writer.declarations.append(f"LDS({type_}, {cells}, {size});")
    writer.line(f"{cells}[slot] = {variable(writer, type_)};")
    source = f"({variable(writer, U32)} + slot) % {size}"
    writer.line("BARRIER;")
    writer.define(type_, f"{cells}[{source}]")
    writer.line("BARRIER;")


def _copy_into(own: Slice) -> str:
    original = Slice("GLOBAL", f"out->slices + item * {SLICE_BYTES}")
    offsets = map(str, range(0, SLICE_BYTES, _WIDEST_ACCESS))
    return " ".join(f"{own.at('u32x4', offset)} = ~{original.at('u32x4', offset)};" for offset in offsets)


def _digest(words: list[str]) -> str:
    return " + ".join(f"{word} * {2 * position + 1}" for position, word in enumerate(words))


def _store(writer: Writer, own: Slice) -> None:
    type_ = writer.any_type(STORABLE)
    writer.line(f"{own.anywhere(writer, type_)} = {variable(writer, type_)};")


def _load(writer: Writer, own: Slice) -> None:
    type_ = writer.rng.choice(writer.known(*INTEGERS))
    widened = Type(type_.kind, max(type_.bits, 32))
    writer.define(widened, own.anywhere(writer, type_))


def _several_words(writer: Writer, own: Slice) -> list[str]:
    start = index(writer, SLICE_BYTES - _WIDEST_ACCESS)
    offsets = writer.rng.choice(((0, 4), (0, 12), (0, 4, 8), (0, 4, 8, 12)))
    return [own.at(U32, f"{start} + {offset}") for offset in offsets]


def _store_words(writer: Writer, own: Slice) -> None:
    writer.line(" ".join([f"{word} = {variable(writer, U32)};" for word in _several_words(writer, own)]))


def _load_words(writer: Writer, own: Slice) -> None:
    writer.define(U32, _digest(_several_words(writer, own)))


def _store_high_half(writer: Writer, own: Slice) -> None:
    writer.line(f"{own.anywhere(writer, writer.rng.choice((U8, U16)))} = {variable(writer, U32)} >> 16;")


def _load_into_half(writer: Writer, own: Slice) -> None:
    if not writer.has(Has.GCN) or ("GENERIC" in own.space and not writer.has(Has.FLAT_HALF_LOADS)):
        _load(writer, own)
        return
    loaded = f"(u16){own.anywhere(writer, writer.rng.choice((U8, I8, U16)))}"
    # On gfx1100, LLVM 22 can fail to put a uniform half into the register that the load keeps.
    kept = f"AS(u16x2, HIDDEN({variable(writer, U32)}))"
    halves = writer.rng.choice((f"{loaded}, {kept}.y", f"{kept}.x, {loaded}"))
    writer.define(U16X2, f"(u16x2){{{halves}}}")


def _unaligned(writer: Writer, own: Slice, type_: Type) -> str:
    if not writer.has(Has.UNALIGNED_ACCESS):
        return own.anywhere(writer, type_)
    return own.at(f"unaligned_{type_}", index(writer, SLICE_BYTES // 2 - 1))


def _store_unaligned(writer: Writer, own: Slice) -> None:
    type_ = writer.rng.choice(writer.known(U16, U32, U64))
    writer.line(f"{_unaligned(writer, own, type_)} = {variable(writer, type_)};")


def _load_unaligned(writer: Writer, own: Slice) -> None:
    type_ = writer.rng.choice(writer.known(U16, U32, U64))
    writer.define(type_, _unaligned(writer, own, type_))
