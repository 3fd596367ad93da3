"""The image instructions that take a sampler."""

import itertools
from collections.abc import Callable

from wavelane.errors import Unsupported
from wavelane.isa.images import LOD_STEPS
from wavelane.semantics.images import colours
from wavelane.semantics.images.addresses import Address
from wavelane.semantics.images.descriptors import Image, Sampler
from wavelane.semantics.images.detail import detail_of
from wavelane.semantics.images.footprint import Footprint
from wavelane.semantics.images.surface import Surface
from wavelane.semantics.images.texel_access import image_instruction
from wavelane.semantics.language import (
    F32,
    I32,
    U32,
    Bool,
    LaneArray,
    Lanes,
    counting,
    first_of,
    for_all_lanes,
    for_lanes,
    select,
)
from wavelane.semantics.memory.texels import CHANNELS, Selects
from wavelane.semantics.memory.transfers import Staging, lanes_where
from wavelane.semantics.wave import Step, Wave

_PRECISION = "weights have 8 bits, as on the chip, but its sums and its level of detail are less precise"
_NEAREST_LEVEL, _BETWEEN_LEVELS = 1, 2
_BLEND, _LEAST = 0, 1
_GATHERED_TAPS = (2, 3, 1, 0)  # anticlockwise from the lower left


class _Sampling:
    def __init__(self, wave: Wave, step: Step) -> None:
        self._wave, self.image = wave, Image(wave, step)
        self.sampler, self.address = Sampler(wave, step, self.image), Address(wave, step, self.image)
        self._surface = Surface(wave, step, self.image)
        self.footprint = Footprint(wave, self.image, self.sampler, self.address, self._surface)
        self.weights, self._is_inside = LaneArray.temporary(wave.size), LaneArray.temporary(wave.size)

    def levels(self, lanes: Lanes, *, may_blend: Bool) -> tuple[U32, F32, Bool]:
        """The first level, the weight of the next, and whether the filter within them is linear."""
        sampler, detail = self.sampler, detail_of(self.image, self.sampler, self.address, lanes)
        blends = may_blend & (sampler["mip_filter"] >= _BETWEEN_LEVELS)
        steps = first_of(
            (blends, detail.usable),
            (sampler["mip_filter"] >= _NEAREST_LEVEL, (detail.usable + LOD_STEPS // 2) & -LOD_STEPS),
            otherwise=I32(0),
        ).to(U32)
        is_linear = select(detail.limited > 0, sampler["minify"], sampler["magnify"]).bit(0)
        fraction = F32.of((steps & (LOD_STEPS - 1)).to(I32)) * (1 / LOD_STEPS)
        return self.image.base_level + steps // LOD_STEPS, fraction, is_linear & ~self.image.format.is_integer

    def fetch(self, tap: U32, weigh: Callable[[Lanes, F32], F32]) -> None:
        """Texels without weight are left alone, so they need not be numbers, or even set."""

        def aim(lanes: Lanes) -> Bool:
            weight, is_inside = self.footprint.aim(lanes, tap)
            weight = weigh(lanes, weight)
            self.weights.write(lanes, weight.view(U32))
            self._is_inside.write(lanes, is_inside.to(U32))
            return is_inside & (weight > 0)

        self._surface.load(self._wave.exec & lanes_where(self._wave, aim))

    def value(self, lanes: Lanes, channel: U32) -> U32:
        """Of the tap that was fetched last."""
        image, compares = self.image, "c" in self.address.suffixes
        channel = U32(0) if compares else channel
        stored = colours.decoded(
            image, self._surface.texels.supply(lanes), channel, self.sampler.decodes_srgb
        )
        value = select(self._is_inside.read(lanes) != 0, stored, self.sampler.border(channel))
        if compares:
            return select(self._passes(lanes, value.view(F32)), F32(1), 0).view(U32)
        return select(image.format.is_integer, value, value.view(F32).flushed().view(U32))

    def _passes(self, lanes: Lanes, depth: F32) -> Bool:
        reference, test = self.address.reference(lanes), self.sampler["comparison"]
        clamped = first_of((reference > 1, F32(1)), (reference > 0, reference), otherwise=F32(0))
        reference = select(self.image.format.is_unorm, clamped, reference)
        outcomes = [
            (reference < depth, test.bit(0)),
            (reference == depth, test.bit(1)),
            (reference > depth, test.bit(2)),
        ]
        return first_of(*outcomes, otherwise=test & 5 == 5)


def _combined(reduction: U32, so_far: F32, weight_so_far: F32, value: F32, weight: F32) -> F32:
    """A texel that has all the weight keeps its bits."""
    is_better = (weight_so_far == 0) | select(reduction == _LEAST, value < so_far, value > so_far)
    blended = select(weight == 1, value, so_far + value * weight)
    return first_of(
        (weight == 0, so_far), (reduction == _BLEND, blended), (is_better, value), otherwise=so_far
    )


def _names(stem: str, *levels: str) -> str:
    endings = itertools.product(("", "_c"), levels, ("", "_o"), ("", "_g16"))
    return " ".join(f"image_{stem}{''.join(ending)}" for ending in endings)


_LEVELS = ("", "_cl", "_l", "_lz", "_b", "_b_cl")


@image_instruction(_names("sample", *_LEVELS, "_d", "_d_cl", "_cd", "_cd_cl"), "d16", _PRECISION)
def sample(wave: Wave, step: Step) -> None:
    sampling, choices, sums = _Sampling(wave, step), Staging(wave, 3), Staging(wave, CHANNELS + 1)
    image, sampler, weight_so_far = sampling.image, sampling.sampler, sums.dword(U32(CHANNELS))

    def choose(lanes: Lanes) -> Bool:
        level, fraction, is_linear = sampling.levels(lanes, may_blend=~image.format.is_integer)
        choices.deliver(lanes, [level, fraction.view(U32), is_linear.to(U32)])
        return fraction > 0

    def place(lanes: Lanes) -> None:
        level, _, is_linear = choices.supply(lanes)
        sampling.footprint.place(lanes, (level + is_second).min(image.last_level), is_linear != 0)

    def weigh(lanes: Lanes, weight: F32) -> F32:
        fraction = choices.supply(lanes)[1].view(F32)
        return weight * select(is_second == 1, fraction, F32(1) - fraction)

    def add(lanes: Lanes) -> None:
        parts = sums.dword(channel).read(lanes), weight_so_far.read(lanes), sampling.value(lanes, channel)
        so_far, before, value, weight = (each.view(F32) for each in (*parts, sampling.weights.read(lanes)))
        sums.dword(channel).write(
            lanes, _combined(sampler["reduction"], so_far, before, value, weight).view(U32)
        )

    sums.clear()
    blends = wave.exec & lanes_where(wave, choose) != 0
    filters = (sampler["magnify"] | sampler["minify"]).bit(0) | (
        image.is_volume & sampler["depth_filter"].bit(1)
    )
    with counting(blends.to(U32) + 1) as is_second:
        for_all_lanes(wave.size, place)
        with counting(U32(1) << select(filters, image.axes, 0)) as tap:
            sampling.fetch(tap, weigh)
            with counting(image.format.channels) as channel:
                for_all_lanes(wave.size, add)
            for_all_lanes(
                wave.size,
                lambda lanes: weight_so_far.write(
                    lanes, weight_so_far.read(lanes) | sampling.weights.read(lanes)
                ),
            )
    colours.deliver_channels(wave, step, image, sums)


@image_instruction(_names("gather4", *_LEVELS), "d16")
def gather(wave: Wave, step: Step) -> None:
    if len(components := colours.chosen_components(step)) != 1:
        raise Unsupported("this dmask")
    sampling, taps, component = _Sampling(wave, step), Staging(wave, len(_GATHERED_TAPS)), U32(components[0])
    image, selects = sampling.image, Selects(sampling.image["selects"])

    def place(lanes: Lanes) -> None:
        sampling.footprint.place(lanes, sampling.levels(lanes, may_blend=Bool(False))[0], Bool(True))

    def keep(lanes: Lanes) -> None:
        value = sampling.value(lanes, selects.channel(component))
        taps.dword(tap).write(lanes, selects.applied(component, value, image.format.one))

    def deliver(lanes: Lanes) -> None:
        colours.deliver(
            wave, step, image, lanes, [taps.dword(U32(each)).read(lanes) for each in _GATHERED_TAPS]
        )

    for_all_lanes(wave.size, place)
    with counting(len(_GATHERED_TAPS)) as tap:
        sampling.fetch(tap, lambda _, weight: F32(1))
        for_all_lanes(wave.size, keep)
    for_lanes(wave.size, wave.exec, deliver)


@image_instruction("image_get_lod", inexact=_PRECISION)
def query_detail(wave: Wave, step: Step) -> None:
    image = Image(wave, step)
    sampler, address = Sampler(wave, step, image), Address(wave, step, image)

    def body(lanes: Lanes) -> None:
        detail = detail_of(image, sampler, address, lanes)
        answers = [
            (F32.of(each) * (1 / LOD_STEPS)).view(U32) for each in (detail.usable, detail.raw, I32(0), I32(0))
        ]
        colours.deliver(wave, step, image, lanes, [answers[each] for each in colours.chosen_components(step)])

    for_lanes(wave.size, wave.exec, body)
