"""Ray-traces a knot of 10,000 triangles: python examples/rays/render.py [CHIP] [PICTURE.png]"""

import sys
from pathlib import Path

import numpy as np
import PIL.Image

import wavelane as wl

STACKS = wl.Local(8192)


def knot(along: int = 250, around: int = 20) -> np.ndarray:
    """A tube around a trefoil, by triangle, corner and axis."""
    t, angle = (2 * np.pi * np.arange(count) / count for count in (along, around))
    path = np.stack([np.sin(t) + 2 * np.sin(2 * t), np.cos(t) - 2 * np.cos(2 * t), -np.sin(3 * t)], axis=-1)
    ahead = np.roll(path, -1, axis=0) - path
    side = np.cross(ahead, [0, 0, 1])
    side, up = (each / np.linalg.norm(each, axis=-1, keepdims=True) for each in (side, np.cross(ahead, side)))
    rings = path[:, None] + 0.5 * (
        side[:, None] * np.cos(angle)[:, None] + up[:, None] * np.sin(angle)[:, None]
    )
    a, b, c, d = (np.roll(rings, shift, axis=(0, 1)) for shift in ((0, 0), (1, 0), (1, 1), (0, 1)))
    return np.float32([[a, b, c], [a, c, d]]).transpose(2, 3, 0, 1, 4).reshape(-1, 3, 3)


def launch_of(gpu: wl.Gpu, side: int) -> tuple[wl.Kernel, tuple, wl.Image, np.ndarray]:
    """The kernel, what to launch it with, and its two outputs."""
    corners, is_wide = knot(), gpu.chip.target.name == "gfx1201"
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    picture, visits = gpu.alloc_image((side, side, 4), np.uint8, srgb=True), np.zeros((side, side), np.uint32)
    args = [gpu.bvh(corners, width=8 if is_wide else 4), normals, picture, visits, STACKS]
    kernel = gpu.compile(Path(__file__).with_name("tracer.cl"), options=["-DWIDE"] * is_wide)["render"]
    return kernel, ((side // 8, side // 8), (8, 8), args), picture, visits


if __name__ == "__main__":
    chip, path = [*sys.argv[1:], *["rx6900xt", "knot.png"][len(sys.argv) - 1 :]]
    kernel, launch, picture, visits = launch_of(wl.Gpu(chip), 512)
    kernel.run(*launch)
    PIL.Image.fromarray(picture.numpy()).save(path)
    print(f"{path}: a ray visits {visits.mean():.1f} nodes on average, and {visits.max()} at most")
