"""From an image's channels to the components in registers, and back."""

from collections.abc import Sequence

from wavelane.isa.features import Feature
from wavelane.semantics.apply.operands import dwords_of, write_dwords
from wavelane.semantics.families.transcendental import exp2, log2
from wavelane.semantics.images.descriptors import Image
from wavelane.semantics.language import F32, F64, U32, Bool, Lanes, Variable, for_lanes, select, when
from wavelane.semantics.memory.texels import CHANNELS, Selects
from wavelane.semantics.memory.transfers import Staging
from wavelane.semantics.wave import Step, Wave

_ALPHA = 3
# Of the sRGB curve.
_SLOPE, _OFFSET, _GAMMA, _KNEE = 12.92, 0.055, 2.4, 0.04045


def chosen_components(step: Step) -> list[int]:
    return [component for component in range(CHANNELS) if step.modifier("dmask") >> component & 1]


def _power(base: F64, exponent: float) -> F64:
    return exp2(log2(base) * exponent)


def decoded(image: Image, texel: Sequence[U32], channel: U32, is_srgb: Bool) -> U32:
    value = Variable(image.format.decode(texel, channel))
    with when(is_srgb & (channel != _ALPHA)):
        stored = value.value.view(F32).to(F64)
        linear = select(stored <= _KNEE, stored / _SLOPE, _power((stored + _OFFSET) / (1 + _OFFSET), _GAMMA))
        value.value = linear.to(F32).view(U32)
    return value.value


def with_gamma(image: Image, component: U32, channel: U32) -> U32:
    value = Variable(component)
    with when(image.format.is_srgb & (channel != _ALPHA)):
        linear = component.view(F32).to(F64)
        curved = _power(linear, 1 / _GAMMA) * (1 + _OFFSET) - _OFFSET
        value.value = select(linear <= _KNEE / _SLOPE, linear * _SLOPE, curved).to(F32).view(U32)
    return value.value


def component_of(image: Image, channels: Staging, lanes: Lanes, component: int) -> U32:
    selects = Selects(image["selects"])
    value = channels.dword(selects.channel(U32(component))).read(lanes)
    return selects.applied(U32(component), value, image.format.one)


def _packs_halves(wave: Wave, step: Step) -> bool:
    return bool(step.modifier("d16")) and not wave.target.has(Feature.UNPACKED_D16_FORMATS)


def deliver(wave: Wave, step: Step, image: Image, lanes: Lanes, components: Sequence[U32]) -> None:
    values = [image.format.to_half(each) for each in components] if step.modifier("d16") else list(components)
    if _packs_halves(wave, step):
        values = [low | high << 16 for low, high in zip(values[::2], [*values[1::2], U32(0)], strict=False)]
    write_dwords(wave, step["vdst"], lanes, values or [U32(0)])


def deliver_channels(wave: Wave, step: Step, image: Image, channels: Staging) -> None:
    def body(lanes: Lanes) -> None:
        components = [component_of(image, channels, lanes, each) for each in chosen_components(step)]
        deliver(wave, step, image, lanes, components)

    for_lanes(wave.size, wave.exec, body)


def supplied_components(wave: Wave, step: Step, image: Image, lanes: Lanes) -> list[U32]:
    values = dwords_of(wave, step["vdata"])(lanes)
    if _packs_halves(wave, step):
        values = [half for dword in values for half in (dword, dword >> 16)]
    if step.modifier("d16"):
        values = [image.format.from_half(each) for each in values]
    given = dict(zip(chosen_components(step), values, strict=False))
    filler = values[0] if wave.target.has(Feature.STORES_REPEAT_FIRST_COMPONENT) else U32(0)
    return [given.get(component, filler) for component in range(CHANNELS)]
