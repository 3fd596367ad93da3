"""Image and sampler descriptors, as an instruction finds them in scalar registers."""

from collections.abc import Mapping, Sequence

from wavelane.isa import images
from wavelane.isa.features import Feature
from wavelane.isa.images import FIRST_TYPE, Bits, Dimension
from wavelane.semantics.apply.operands import uniform_dwords
from wavelane.semantics.language import I32, U32, U64, Bool, Pointer, first_of, join, select
from wavelane.semantics.memory.texels import Format, packed_format
from wavelane.semantics.refusals import Refusal, refuse
from wavelane.semantics.wave import Step, Wave

_COMPRESSED, _UNUSUAL = 1 << 30, 1 << 31  # in the place of a format
_ALPHA_OF_BORDER = 0o3_3_2_3_0_0_1_3  # its channel, by the descriptor's order of border colours
_OPAQUE_BLACK, _WHITE, _FROM_TABLE = 1, 2, 3
_ANISOTROPIC = 2


class Fields:
    def __init__(self, dwords: Sequence[U32], layout: Mapping[str, Bits]) -> None:
        self._dwords, self._layout = [*dwords, U32(0)], layout

    def wide(self, name: str) -> U64:
        if name not in self._layout:
            return U64(0)
        start, length = self._layout[name]
        return join(*self._dwords[start // 32 :][:2]).field(start % 32, length)

    def __getitem__(self, name: str) -> U32:
        return self.wide(name).to(U32)

    def flag(self, name: str) -> Bool:
        return self[name] != 0


class Image(Fields):
    """One without a format is unbound: it reads as zeros, and takes no stores."""

    def __init__(self, wave: Wave, step: Step) -> None:
        dwords = list(uniform_dwords(wave, step["srsrc"]))
        super().__init__(
            dwords[:4] + [U32(0)] * 4 if step.modifier("r128") else dwords, images.image_fields(wave.target)
        )
        self._wave, self.is_bound = wave, self.flag("format")
        self.base = self.wide("base") << 8
        self.dimension = self["type"] & (FIRST_TYPE - 1)
        self.is_volume, self.is_cube = self.dimension == Dimension.VOLUME, self.dimension == Dimension.CUBE
        self.has_layers = self.dimension >= Dimension.CUBE
        is_line = self.dimension & 3 == Dimension.LINE
        self.axes = first_of((is_line, U32(1)), (self.is_volume, U32(3)), otherwise=U32(2))
        self.width, self.height = self["width"] + 1, select(is_line, U32(1), self["height"] + 1)
        self.first_layer = select(self.has_layers, self["first_layer"], 0)
        self.depth = (
            first_of((self.is_volume, self["depth"]), (self.has_layers, self["last_layer"]), otherwise=U32(0))
            + 1
        )
        self.layers = self.depth - self.first_layer
        self.base_level, self.last_level = self["base_level"], self["last_level"]
        self.is_tiled = (self["tiling"] != images.tilings(wave.target).linear) & ~is_line
        self.format = Format((Pointer.to_constants(self._formats()) + self["format"] * 4).load(U32))
        self.refuse(self["type"] < FIRST_TYPE, Refusal.IMAGE_TYPE)
        self.refuse(self.dimension >= Dimension.MULTISAMPLED, Refusal.MULTISAMPLING)
        self.refuse(
            (self.base_level > self.last_level) | (self.first_layer >= self.depth), Refusal.IMAGE_RANGE
        )

    def _formats(self) -> list[int]:
        table = [0] * (1 << self._layout["format"].length)
        for key, layout in images.image_formats(self._wave.target).items():
            refused = {images.COMPRESSED: _COMPRESSED, images.UNUSUAL: _UNUSUAL}
            table[key] = refused.get(layout) or packed_format(layout)
        return table

    def refuse(self, condition: Bool, refusal: Refusal) -> None:
        refuse(self._wave, self.is_bound & condition, refusal)

    def require_texels(self) -> None:
        """Queries need none of this."""
        self.refuse(self.format.packed == _COMPRESSED, Refusal.BLOCK_COMPRESSION)
        self.refuse(self.format.packed == _UNUSUAL, Refusal.UNUSUAL_FORMAT)
        self.refuse(self.format.packed == 0, Refusal.IMAGE_FORMAT)
        self.refuse(self.flag("compression"), Refusal.COLOUR_COMPRESSION)
        self.refuse(
            self.is_tiled & (self["tiling"] != images.tilings(self._wave.target).tiled), Refusal.TILING
        )

    @property
    def pitch(self) -> U32:
        """In texels, of a linear image's largest level. Zero if it has the usual one."""
        is_given = self.flag("pitch") & (self["pitch"] >= self["width"])
        if self._wave.target.has(Feature.IMAGE_PITCH_IN_DEPTH):
            is_given &= self.dimension <= Dimension.PLANE
        return select(is_given, self["pitch"] + 1, 0)

    def extent(self, level: U32) -> tuple[U32, U32, U32]:
        """The third is the depth, or all the layers that the memory holds."""
        width, height, depth = ((each >> level).max(1) for each in (self.width, self.height, self.depth))
        return width, height, select(self.is_volume, depth, self.depth)


class Sampler(Fields):
    def __init__(self, wave: Wave, step: Step, image: Image) -> None:
        super().__init__(uniform_dwords(wave, step["ssamp"]), images.sampler_fields(wave.target))
        self._image = image
        self.is_normalised = ~self.flag("unnormalised") & (not step.modifier("unorm"))
        self.is_seamless = image.is_cube & ~self.flag("separate_faces")
        is_anisotropic = self.flag("anisotropy") & ((self["magnify"] | self["minify"]) >= _ANISOTROPIC)
        image.refuse(is_anisotropic, Refusal.ANISOTROPY)
        image.refuse((self["border"] == _FROM_TABLE) & (self["wraps"] & 0o444 != 0), Refusal.BORDER_TABLE)
        image.refuse(self.flag("coarse_weights"), Refusal.COARSE_WEIGHTS)
        image.refuse(image.flag("corner_samples"), Refusal.CORNER_SAMPLES)

    def wrap(self, axis: U32) -> U32:
        return self["wraps"].field(axis * 3, 3)

    @property
    def bias(self) -> I32:
        """In steps of a level."""
        return self["bias"].to(I32).field(0, 14) + (self["second_bias"].to(I32).field(0, 6) << 4)

    @property
    def decodes_srgb(self) -> Bool:
        layout = self._image.format
        return (layout.is_srgb | (self.flag("force_srgb") & layout.could_be_srgb)) & ~self.flag("skip_srgb")

    def border(self, channel: U32) -> U32:
        is_alpha = channel == U32(_ALPHA_OF_BORDER).field(self._image["border_order"] * 3, 3)
        is_one = (self["border"] == _WHITE) | ((self["border"] == _OPAQUE_BLACK) & is_alpha)
        return select(is_one, self._image.format.one, 0)
