"""The tensor data mover of gfx1250."""

import itertools
from dataclasses import dataclass

import pytest

import wavelane as wl
from tests.support.lockstep import ALLOCATION_BYTES, lockstep

LDS_START, BARRIER = 256, 64
LOAD, STORE = "tensor_load_to_lds", "tensor_store_from_lds"


def padded(values, length):
    return [*values, *[0] * length][:length]


@dataclass(frozen=True)
class Transfer:
    """Dimensions are listed from the innermost, and counted in elements."""

    element: int
    tile: tuple
    tensor: tuple
    strides: tuple = ()
    padding: tuple | None = None  # after how many dwords, and how many
    rows: tuple | None = None  # to gather
    index_bits: int = 16
    iterations: tuple | None = None  # how many, and the rows that each moves on in the tensor and in the LDS
    arrives: bool = False
    count: int = 1

    def line(self, mnemonic):
        is_long = len(self.tile) > 2 or self.rows or self.iterations
        return f"{mnemonic} s[8:11], s[12:19]" + ", s[20:23], s[24:27]" * bool(is_long)

    def describe(self, state, address):
        tile, tensor, strides = padded(self.tile, 5), padded(self.tensor, 5), padded(self.strides, 4)
        first = self.count | (self.index_bits == 32) << 30 | bool(self.rows) << 31 | LDS_START << 32
        second = (self.element.bit_length() - 1) << 16 | self.arrives << 18 | BARRIER // 8 << 32
        if self.padding:
            second |= 1 << 20 | (self.padding[0].bit_length() - 2) << 22 | (self.padding[1] - 1) << 25
        if self.iterations:
            count, in_tensor, in_lds = self.iterations
            second, tile[3], tensor[3], strides[2] = (
                second | 1 << 19,
                count - 1,
                in_lds * tile[0],
                in_tensor * strides[0],
            )
        second |= tensor[0] << 48 | tensor[1] << 80 | tile[0] << 112 | tile[1] << 128 | tile[2] << 144
        rest = tensor[2] | tensor[3] << 32 | strides[2] << 64 | tile[3] << 112
        rest |= strides[3] << 128 | tensor[4] << 176 | tile[4] << 208
        state.set_s(8, first | address << 64 | 2 << 126, 4)
        state.set_s(12, second | strides[0] << 160 | strides[1] << 208, 8)
        state.set_s(
            20,
            sum(row << index * self.index_bits for index, row in enumerate(self.rows)) if self.rows else rest,
            8,
        )

    def elements(self):
        """The offset of each in the LDS, and in memory or None."""
        count, in_tensor, in_lds = self.iterations or (1, 0, 0)
        for iteration in range(count * self.count):
            for index, reverse in enumerate(itertools.product(*map(range, self.tile[::-1]))):
                position = list(reverse[::-1])
                if self.rows or self.iterations:
                    position[1] = self.rows[position[1]] if self.rows else position[1] + iteration * in_tensor
                offset = sum(at * stride for at, stride in zip(position, (1, *self.strides), strict=True))
                is_inside = all(at < extent for at, extent in zip(position, self.tensor, strict=True))
                local = index + iteration * in_lds * self.tile[0]
                yield local * self.element, offset * self.element if is_inside else None


TRANSFERS = {
    "one dimension": Transfer(4, (100,), (70,)),
    "two dimensions": Transfer(2, (96, 6), (200, 50), (200,)),
    "over both edges": Transfer(2, (16, 8), (11, 5), (40,)),
    "odd bytes": Transfer(1, (37, 3), (35, 3), (41,)),
    "three dimensions": Transfer(8, (3, 4, 2), (2, 9, 9), (5, 50)),
    "five dimensions": Transfer(4, (2, 3, 2, 3, 2), (2, 2, 2, 2, 2), (3, 10, 30, 100)),
    "an empty tensor": Transfer(4, (8, 2), (8, 0), (8,)),
    "padding": Transfer(2, (48, 5), (40, 5), (64,), padding=(16, 3)),
    "gather": Transfer(2, (10, 11), (10, 30), (12,), rows=(0, 2, 3, 5, 8, 9, 13, 21, 22, 29, 30)),
    "gather with wide indices": Transfer(
        4, (7, 6), (5, 20), (9,), rows=(7, 1, 4, 12, 19, 70_000), index_bits=32
    ),
    "iteration": Transfer(2, (8, 2), (8, 11), (10,), iterations=(3, 5, 3)),
    "arrival at a barrier": Transfer(4, (4, 4), (4, 4), (4,), arrives=True),
    "switched off": Transfer(4, (4, 4), (4, 4), (4,), arrives=True, count=0),
}


@pytest.mark.parametrize("mnemonic", [LOAD, STORE])
def test_transfers(mnemonic):
    with lockstep("gfx1250", [transfer.line(mnemonic) for transfer in TRANSFERS.values()]) as bench:
        for name, transfer in TRANSFERS.items():
            state = bench.random_state()
            state.exec, address, barrier = 0, state.starts[0] + 24, state.in_lds(BARRIER, 8)
            state.write(barrier, 3 << 32 | 2)
            transfer.describe(state, address)
            with bench.executing(transfer.line(mnemonic), state, name):
                for local, offset in transfer.elements():
                    if transfer.padding and mnemonic == LOAD:
                        local += local // (4 * transfer.padding[0]) * 4 * transfer.padding[1]
                    in_lds = state.in_lds(LDS_START + local, transfer.element)
                    in_memory = (
                        None if offset is None else state.in_global(address + offset, transfer.element)
                    )
                    source, destination = (in_memory, in_lds) if mnemonic == LOAD else (in_lds, in_memory)
                    state.write(destination, state.read(source))
                state.write(barrier, state.read(barrier) - transfer.arrives * transfer.count)


@pytest.mark.parametrize("mnemonic", [LOAD, STORE])
@pytest.mark.parametrize(
    ("transfer", "error"),
    [
        (Transfer(4, (8, 2), (8, 2), (16 * ALLOCATION_BYTES,)), wl.KernelFault),
        (Transfer(1, (0xFFFF,) * 5, (0,) * 5), wl.Unsupported),
        (Transfer(4, (8, 17), (8, 2), (8,), rows=(1,)), wl.Unsupported),
    ],
    ids=["a wild last row", "a vast tile", "more rows than indices"],
)
def test_a_transfer_that_cannot_finish_copies_nothing(mnemonic, transfer, error):
    with lockstep("gfx1250", [transfer.line(mnemonic)]) as bench:
        state = bench.random_state()
        transfer.describe(state, state.starts[0])
        bench.refuses(transfer.line(mnemonic), state, error)
