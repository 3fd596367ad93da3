"""The text of the lane pattern of `ds_swizzle_b32`."""

_LANE_BITS = 5
_ALL_LANES = 31
_QUAD_MODE = 0x8000
_ROTATE_MODE = 0xC000
_FFT_MODE = 0xE000


def swizzle_text(pattern: int, *, can_rotate: bool) -> str:
    if can_rotate and pattern >= _FFT_MODE:
        return f"swizzle(FFT,{pattern & _ALL_LANES})"
    if can_rotate and pattern >= _ROTATE_MODE:
        return f"swizzle(ROTATE,{pattern >> 10 & 1},{pattern >> _LANE_BITS & _ALL_LANES})"
    if pattern & 0xFF00 == _QUAD_MODE:
        return f"swizzle(QUAD_PERM,{','.join(str(pattern >> 2 * lane & 3) for lane in range(4))})"
    return str(pattern) if pattern & _QUAD_MODE else f"swizzle({_masks_text(pattern)})"


def _masks_text(pattern: int) -> str:
    kept, forced, flipped = (pattern >> shift & _ALL_LANES for shift in (0, _LANE_BITS, 2 * _LANE_BITS))
    if kept == _ALL_LANES and not forced:
        if flipped.bit_count() == 1:
            return f"SWAP,{flipped}"
        if flipped and (flipped + 1).bit_count() == 1:
            return f"REVERSE,{flipped + 1}"
    group = _ALL_LANES + 1 - kept
    if group > 1 and group.bit_count() == 1 and forced < group and not flipped:
        return f"BROADCAST,{group},{forced}"
    from_zero, from_one = forced ^ flipped, (kept | forced) ^ flipped
    letters = ("0pi1"[2 * (from_zero >> bit & 1) + (from_one >> bit & 1)] for bit in range(_LANE_BITS))
    return f'BITMASK_PERM,"{"".join(letters)[::-1]}"'
