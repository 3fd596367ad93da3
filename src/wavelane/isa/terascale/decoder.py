"""Follows a kernel's control-flow program, which alone tells what the rest of its bytes are."""

from dataclasses import replace

from wavelane.errors import Unsupported
from wavelane.isa.instruction import INVALID, Instruction, Unit
from wavelane.isa.operands import Operand
from wavelane.isa.targets import Target
from wavelane.isa.terascale import opcodes
from wavelane.isa.terascale.bundles import Window
from wavelane.isa.terascale.clauses import FETCH_BYTES, WORD_BYTES, Clause, bundles_of, fetches_of
from wavelane.isa.terascale.memory import AFTER_FETCHES, decode_export
from wavelane.isa.terascale.registers import mask
from wavelane.isa.terascale.stack import NotNested, Stack
from wavelane.isa.terascale.steps import Word, described, step

_LINE_CONSTANTS = 16
_MOST_LINES = 2  # the mode after that follows a loop's index


class ClauseDecoder:
    """Decodes all of one kernel at once. `code` begins at its entry, which lies at `address`."""

    wave_size = 64

    def __init__(self, target: Target, code: bytes, address: int) -> None:
        self.target, self._code, self._entry = target, code, address
        self.instructions: dict[int, Instruction] = {}  # each clause follows the instruction that runs it
        self._stack = Stack()
        self._stacks: dict[int, Stack] = {}
        self._jumps: list[tuple[int, int, Stack]] = []
        try:
            self._follow()
        except NotNested as problem:
            word = (self._at - address) // WORD_BYTES
            raise Unsupported(f"the control flow at word {word} {problem}") from None

    def decode(self, code: bytes, offset: int, address: int) -> Instruction:
        nothing = Instruction(
            address, code[offset : offset + 4].ljust(4, b"\0"), INVALID, Unit.INTERNAL, (), {}
        )
        return self.instructions.get(address, nothing)

    @property
    def indexes_registers(self) -> bool:
        return any(part.mnemonic == "MOVA_INT" for each in self.instructions.values() for part in each.parts)

    def _follow(self) -> None:
        for start in range(0, len(self._code) - WORD_BYTES + 1, WORD_BYTES):
            self._at, encoded = self._entry + start, self._code[start : start + WORD_BYTES]
            self._stacks[self._at], word = self._stack, Word.from_bytes(encoded, "little")
            head, *contents = self._alu_clause(word) if word.field(61) else self._control(word)
            for each in (replace(head, address=self._at, encoded=encoded), *contents):
                if self.instructions.setdefault(each.address, each) is not each:
                    raise NotNested("shares code with another place")
            if head.mnemonic == "CF_END":
                break
        for self._at, target, stack in self._jumps:  # noqa: B020
            if self._stacks.get(target) != stack:
                raise NotNested("jumps into or out of a branch")

    def _clause(self, first_word: int, size: int) -> Clause:
        start = first_word * WORD_BYTES
        if start + size > len(self._code):
            raise NotNested("runs a clause that lies outside the code")
        return Clause(self._entry + start, self._code[start : start + size], self._at)

    def _alu_clause(self, word: Word) -> list[Instruction]:
        name = opcodes.ALU_CLAUSES.get(word.field(58, 4), f"ALU_CLAUSE_{word.field(58, 4)}")
        first, count = word.field(0, 22), word.field(50, 7)
        clause, operands, ending = self._clause(first, (count + 1) * WORD_BYTES), [], []
        if name == "ALU_PUSH_BEFORE":
            self._stack = self._stack.pushed()
            operands.append(self._stack.top("sdst"))
        elif name == "ALU_POP_AFTER":
            ending.append(step("POP", Unit.BRANCH, mask("sdst"), *self._resumed(1)))
            self._stack = self._stack.popped(1)
        windows = [_window(word, index) for index in range(2)]
        locked = [
            f"CB{each.buffer}:{each.first}-{each.first + each.length}" * bool(each.length) for each in windows
        ]
        head = _entering(step(name, Unit.BRANCH, *operands, **word.unusual(alt_const=(57, 1))), clause)
        text = f"{name} {count}, @{first}, KC0[{locked[0]}], KC1[{locked[1]}]"
        return [described(head, text, waits=AFTER_FETCHES), *bundles_of(clause, windows, ending)]

    def _control(self, word: Word) -> list[Instruction]:
        name = opcodes.CONTROL.get(word.field(54, 8), f"CF_{word.field(54, 8):#04x}")
        if name.startswith("MEM_RAT"):
            return [decode_export(word, name)]
        first, pops, count = word.field(0, 24), word.field(32, 3), word.field(42, 6)
        modifiers = word.unusual(cond=(40, 2), jumptable_sel=(24, 3))
        if name in ("TEX", "VTX"):
            clause = self._clause(first, (count + 1) * FETCH_BYTES)
            head = _entering(step(name, Unit.BRANCH, **modifiers), clause)
            return [described(head, f"{name} {count} @{first}", waits=AFTER_FETCHES), *fetches_of(clause)]
        if name.startswith("CF_"):
            head = replace(step(name, Unit.INTERNAL, **modifiers), always_branches=True)
            return [described(head, name, waits=AFTER_FETCHES)]
        target = self._entry + first * WORD_BYTES
        operands, stack_there = self._use_stack(name, pops)
        if stack_there is None:
            modifiers["addr"] = first * (target != self._at + WORD_BYTES)
        head = step(name, Unit.BRANCH, mask("sdst"), *operands, **modifiers)
        if stack_there is not None:
            self._jumps.append((self._at, target, stack_there))
            head = replace(head, branch_target=target)
        text = f"{name} @{first}" + f" POP:{pops}" * (name in ("JUMP", "PUSH", "ELSE", "POP"))
        return [described(head, text, waits=AFTER_FETCHES)]

    def _use_stack(self, name: str, pops: int) -> tuple[list[Operand], Stack | None]:
        """The entries that an instruction works on, and what it leaves of the stack if it can jump."""
        stack = self._stack
        match name:
            case "JUMP":
                return self._resumed(pops), stack.popped(pops)
            case "ELSE":
                return [*self._resumed(pops), stack.entered("src2", 1)], stack.popped(pops)
            case "POP":
                operands, self._stack = self._resumed(pops), stack.popped(pops)
                return operands, None
            case "PUSH":
                self._stack = stack.pushed()
                return [self._stack.top("entry")], None
            case "LOOP_START_DX10":
                self._stack = stack.pushed(is_loop=True)
                return [self._stack.top("entry")], stack
            case "END_LOOP":
                self._stack = stack.popped(1, is_loop=True)
                return [stack.top("entry")], stack
        return [stack.at_loop().top("entry")], stack.at_loop()

    def _resumed(self, pops: int) -> list[Operand]:
        """Those in both masks are active after so many pops."""
        return [self._stack.entered("src0", pops), self._stack.in_this_lap("src1")]


def _entering(head: Instruction, clause: Clause) -> Instruction:
    return replace(head, branch_target=clause.address, always_branches=True)


def _window(word: Word, index: int) -> Window:
    lines = word.field(30 + 2 * index, 2)
    first = word.field(34 + 8 * index, 8) * _LINE_CONSTANTS
    return Window(word.field(22 + 4 * index, 4), first, lines * _LINE_CONSTANTS * (lines <= _MOST_LINES))
