"""Ties HIP's names to Python functions, whose annotations give the C parameters."""

import inspect
import struct
import typing
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, NamedTuple, TypeVar

from wavelane.frontends.hip.runtime import Runtime
from wavelane.frontends.hip.timed_streams import Stream


class CType(NamedTuple):
    """Each member travels as one word."""

    declaration: str
    code: str = "Q"  # for `struct`
    members: tuple[str, ...] = ("",)
    is_stream: bool = False


def _structure(name: str, words: int) -> CType:
    return CType(name + " {0}", members=tuple(f".words[{index}]" for index in range(words)))


_STREAM = CType("word {0}", is_stream=True)
Size = Annotated[int, CType("word {0}")]
Pointer = Size
Handle = Size
Int = Annotated[int, CType("int {0}", "q")]
UInt = Annotated[int, CType("unsigned {0}")]
Dim3 = Annotated[tuple[int, ...], CType("dim3 {0}", members=(".x", ".y", ".z"))]
ThreeUInts = Annotated[
    tuple[int, ...], CType("unsigned {0}x, unsigned {0}y, unsigned {0}z", members=tuple("xyz"))
]
Extent = Annotated[tuple[int, ...], _structure("extent", 3)]
PitchedPointer = Annotated[tuple[int, ...], _structure("pitched_pointer", 4)]
OnStream = Annotated[Stream, _STREAM]

Body = TypeVar("Body", bound=Callable[..., int | None])


@dataclass(frozen=True)
class Function:
    """Its body returns None for success, or else the value that the C function returns."""

    body: Callable[..., int | None]
    adds_stream: bool = False  # which is passed on as `stream_of_call`
    uses_device: bool = True  # so that it fails after a fault
    registers: bool = False
    can_wait: bool = False  # until the program uses HIP

    @cached_property
    def parameters(self) -> tuple[CType, ...]:
        _, *own = inspect.signature(self.body).parameters.values()
        kinds = [typing.get_args(each.annotation)[1] for each in own if each.kind is not each.KEYWORD_ONLY]
        return (*kinds, *[_STREAM] * self.adds_stream)

    @cached_property
    def _layout(self) -> struct.Struct:
        return struct.Struct("<" + "".join(kind.code * len(kind.members) for kind in self.parameters))

    def __call__(self, hip: Runtime, message: bytes) -> int | None:
        arguments = list(self._arguments(hip, iter(self._layout.unpack(message))))
        hip.stream_of_call = arguments.pop() if self.adds_stream else None
        return self.body(hip, *arguments)

    def _arguments(self, hip: Runtime, words: Iterator[int]) -> Iterator[Any]:
        for kind in self.parameters:
            if kind.is_stream:
                yield hip.stream(next(words))
            else:
                yield next(words) if len(kind.members) == 1 else tuple([next(words) for _ in kind.members])


FUNCTIONS: dict[str, Function] = {}


def api(names: str, *, with_stream: str = "", **traits: bool) -> Callable[[Body], Body]:
    """`with_stream` names the variants that take a stream as well."""

    def register(body: Body) -> Body:
        FUNCTIONS.update(dict.fromkeys(names.split(), Function(body, **traits)))
        FUNCTIONS.update(dict.fromkeys(with_stream.split(), Function(body, adds_stream=True, **traits)))
        return body

    return register


def query(names: str) -> Callable[[Body], Body]:
    """One that still works after a fault."""
    return api(names, uses_device=False)
