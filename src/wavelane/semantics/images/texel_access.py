"""The image instructions that take whole coordinates and no sampler.

Outside the image a load finds zeros, and a store or an atomic does nothing.
"""

import functools
from collections.abc import Callable

from wavelane.errors import Unsupported
from wavelane.isa.features import Feature
from wavelane.semantics.apply.operands import dwords_of, write_dwords
from wavelane.semantics.images import colours
from wavelane.semantics.images.addresses import Address
from wavelane.semantics.images.descriptors import Image
from wavelane.semantics.images.surface import Surface
from wavelane.semantics.language import I32, U32, U64, Bool, Lanes, counting, for_all_lanes, for_lanes, select
from wavelane.semantics.memory.atomics import ATOMICS
from wavelane.semantics.memory.texels import CHANNELS, Selects
from wavelane.semantics.memory.transfers import CACHE_POLICY, Staging, lanes_where, returns_old_value
from wavelane.semantics.mode import Mode, in_mode
from wavelane.semantics.refusals import Refusal
from wavelane.semantics.registry import instruction
from wavelane.semantics.wave import Space, Step, Wave

MODIFIERS = " ".join([*CACHE_POLICY, "dmask unorm da dim r128 a16 nsa"])
_ROUNDING = "the manuals leave open how values round into a format"
_OLD_ATOMICS = "swap cmpswap add sub rsub smin umin smax umax and or xor inc dec fcmpswap fmin fmax"
# Each with its name and the suffixes for 32 and 64 bits among the other atomics.
_ATOMICS = {name: (name, "", "_x2") for name in _OLD_ATOMICS.split()} | {
    **{f"{name}_uint": (name, "_u32", "_u64") for name in ("add", "sub", "min", "max", "inc", "dec")},
    **{f"{name}_int": (name, "_i32", "_i64") for name in ("min", "max")},
    **{f"{name}_flt": (f"{name}_num", "_f32") for name in ("min", "max")},
    "add_flt": ("add", "_f32"),
    **{f"pk_add_{kind}": ("pk_add", f"_{kind}") for kind in ("f16", "bf16")},
}


def image_instruction(
    mnemonics: str, modifiers: str = "", inexact: str | None = None
) -> Callable[[Callable[[Wave, Step], None]], None]:
    """The unit's arithmetic ignores the wave's mode."""

    def register(emit: Callable[[Wave, Step], None]) -> None:
        instruction(mnemonics, modifiers=f"{MODIFIERS} {modifiers}", inexact=inexact)(in_mode(Mode())(emit))

    return register


def _aimed(wave: Wave, step: Step, image: Image) -> tuple[Surface, U64]:
    """With the lanes that are inside the image."""
    surface, address = Surface(wave, step, image), Address(wave, step, image)

    def aim(lanes: Lanes) -> Bool:
        level = image.base_level
        if "mip" in address.suffixes:
            level = level.saturating_add(address.whole_level(lanes))
        x, y, z = (address.whole(lanes, U32(axis)) for axis in range(3))
        y = select(image.axes > 1, y, 0)
        z = select(image.is_volume | image.has_layers, z.saturating_add(image.first_layer), 0)
        surface.aim(lanes, surface.level(level), x, y, z)
        width, height, depth = image.extent(level)
        return image.is_bound & (level <= image.last_level) & (x < width) & (y < height) & (z < depth)

    return surface, wave.exec & lanes_where(wave, aim)


def _loaded(wave: Wave, step: Step, image: Image) -> Staging:
    surface, inside = _aimed(wave, step, image)
    surface.texels.clear()
    surface.load(inside)
    return surface.texels


@image_instruction("image_load image_load_mip", "d16")
def load(wave: Wave, step: Step) -> None:
    image, channels = Image(wave, step), Staging(wave, CHANNELS)
    texels = _loaded(wave, step, image)
    with counting(CHANNELS) as channel:

        def decode(lanes: Lanes) -> None:
            value = colours.decoded(image, texels.supply(lanes), channel, image.format.is_srgb)
            channels.dword(channel).write(lanes, value)

        for_all_lanes(wave.size, decode)
    colours.deliver_channels(wave, step, image, channels)


@image_instruction("image_load_pck image_load_mip_pck image_load_pck_sgn image_load_mip_pck_sgn")
def load_packed(wave: Wave, step: Step) -> None:
    image = Image(wave, step)
    texels = _loaded(wave, step, image)
    spare_bits = (32 - image.format.size.min(4) * 8) * step.mnemonic.endswith("sgn")

    def body(lanes: Lanes) -> None:
        dwords = [((each << spare_bits).to(I32) >> spare_bits).to(U32) for each in texels.supply(lanes)]
        colours.deliver(wave, step, image, lanes, [dwords[each] for each in colours.chosen_components(step)])

    for_lanes(wave.size, wave.exec, body)


@image_instruction("image_store image_store_mip", "d16", _ROUNDING)
def store(wave: Wave, step: Step) -> None:
    image = Image(wave, step)
    surface, inside = _aimed(wave, step, image)
    surface.texels.clear()
    with counting(image.format.channels) as channel:

        def encode(lanes: Lanes) -> None:
            value = Selects(image["selects"]).stored(
                channel, colours.supplied_components(wave, step, image, lanes)
            )
            place, bits = image.format.encode(
                channel, colours.with_gamma(image, value.broadcast(lanes.width), channel)
            )
            surface.texels.dword(place).write(lanes, surface.texels.dword(place).read(lanes) | bits)

        for_all_lanes(wave.size, encode)
    surface.store(inside)


@image_instruction("image_store_pck image_store_mip_pck")
def store_packed(wave: Wave, step: Step) -> None:
    image = Image(wave, step)
    surface, inside = _aimed(wave, step, image)
    supply = functools.partial(colours.supplied_components, wave, step, image)
    for_all_lanes(wave.size, lambda lanes: surface.texels.deliver(lanes, supply(lanes)))
    surface.store(inside)


@instruction(" ".join(f"image_atomic_{name}" for name in _ATOMICS), modifiers=MODIFIERS)
def update(wave: Wave, step: Step) -> None:
    name, *suffixes = _ATOMICS[step.mnemonic.removeprefix("image_atomic_")]
    dwords = step["vdata"].dwords // (2 if "cmpswap" in name else 1)
    if step.modifier("dmask") not in (1, 3, 15) or not 1 <= dwords <= len(suffixes):
        raise Unsupported("this dmask")
    atomic = next(each for each in ATOMICS if (each.name, each.suffix) == (name, suffixes[dwords - 1]))
    image, old = Image(wave, step), Staging(wave, dwords)
    surface, inside = _aimed(wave, step, image)
    image.refuse(image.format.size != atomic.size, Refusal.ATOMIC_SIZE)
    change = atomic.applied(wave, Space.GLOBAL, dwords_of(wave, step["vdata"]))
    old.clear()
    returns = returns_old_value(step)
    wave.update(surface.access(inside, atomic.size, is_atomic=True), change, old.deliver if returns else None)
    if returns:
        for_lanes(
            wave.size, wave.exec, lambda lanes: write_dwords(wave, step["vdata"], lanes, old.supply(lanes))
        )


@image_instruction("image_get_resinfo")
def query(wave: Wave, step: Step) -> None:
    image = Image(wave, step)
    address = Address(wave, step, image)

    def body(lanes: Lanes) -> None:
        level = image.base_level.saturating_add(address.whole_level(lanes))
        width, height, depth = image.extent(level)
        depth = select(image.has_layers, image.layers, depth)
        # Vega keeps lines as planes. Every other chip puts their layers where the height would be.
        if wave.target.has(Feature.IMAGE_DIMENSION_FIELD) or not wave.target.has(Feature.IMAGE_SWIZZLE_MODES):
            height = select(image.axes == 1, depth, height)
        sizes = [select(level <= image.last_level, each, 0) for each in (width, height, depth)]
        answers = [
            select(image.is_bound, each, 0) for each in (*sizes, image.last_level - image.base_level + 1)
        ]
        colours.deliver(wave, step, image, lanes, [answers[each] for each in colours.chosen_components(step)])

    for_lanes(wave.size, wave.exec, body)
