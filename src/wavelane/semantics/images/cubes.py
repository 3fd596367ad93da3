"""The faces of a cube, in the order +X, -X, +Y, -Y, +Z, -Z."""

from wavelane.isa.images import CUBE_FACES
from wavelane.semantics.language import F32, I32, first_of, select

_LAYER_BITS = 3  # a sample numbers the faces of an array's cubes in eights


def on_face(own: F32, other: F32) -> F32:
    """Graphics compilers give coordinates from 1 to 2, and ROCm's library from 0 to 1."""
    return select((own >= 1) & (other >= 1) | (own > 1.25) | (other > 1.25), own - 1, own)


def face_and_cube(layer: I32) -> tuple[I32, I32]:
    return (layer & (1 << _LAYER_BITS) - 1).min(CUBE_FACES - 1), layer >> _LAYER_BITS


def over_the_edge(face: I32, x: I32, y: I32, size: I32) -> tuple[I32, I32, I32]:
    """The face and place of a texel that may lie one beyond its own. At a corner it keeps to its row."""
    last = size - 1
    y = select((x < 0) | (x > last), y.max(0).min(last), y)
    # The texel's centre as a direction, in half texels.
    s, t, outward = x * 2 - last, y * 2 - last, select(face & 1 == 0, size, -size)
    axis, is_negative = face >> 1, face & 1 == 1
    along_x = first_of((axis == 0, outward), (face == 5, -s), otherwise=s)
    along_y = select(axis == 1, outward, -t)
    along_z = first_of(
        (axis == 0, select(is_negative, s, -s)), (axis == 1, select(is_negative, -t, t)), otherwise=outward
    )
    direction = along_x, along_y, along_z
    beyond = [(abs(part) > size, (part < 0).to(I32) + 2 * index) for index, part in enumerate(direction)]
    face = first_of(*beyond, otherwise=face)
    along_x, along_y, along_z = (part.max(-last).min(last) for part in direction)
    s = first_of((face == 0, -along_z), (face == 1, along_z), (face == 5, -along_x), otherwise=along_x)
    t = first_of((face == 2, along_z), (face == 3, -along_z), otherwise=-along_y)
    return face, (s + last) >> 1, (t + last) >> 1
