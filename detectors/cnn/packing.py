"""Packs regions into one network input, since one large run is cheaper than many small ones."""

from collections.abc import Sequence

from calibration.homography import Size

# A layout that is this full is not worth bettering.
FULL_ENOUGH = 0.92
HEIGHTS_TRIED = 4

Layout = tuple[Size, list[tuple[int, int]]]


def pack(sizes_wh: Sequence[Size], step_px: int) -> Layout:
    """An input that holds every tile, its sides multiples of `step_px`, and each tile's corner."""
    order = sorted(range(len(sizes_wh)), key=sizes_wh.__getitem__, reverse=True)
    tallest, *others = sorted((height for _, height in sizes_wh), reverse=True)
    # The tallest tile alone, two of middling height, or the tallest on top of another.
    middling = 2 * others[len(others) // 2] if others else 0
    heights = [tallest, max(middling, tallest), *(tallest + other for other in others)]
    filled_px = sum(width * height for width, height in sizes_wh)
    layouts = {}
    for height in list(dict.fromkeys(_round_up(h, step_px) for h in heights))[:HEIGHTS_TRIED]:
        width, corners = _columns(sizes_wh, order, height)
        width = _round_up(width, step_px)
        layouts[width * height] = (width, height), corners
        if filled_px >= FULL_ENOUGH * width * height:
            break
    return layouts[min(layouts)]


def _columns(
    sizes_wh: Sequence[Size], widest_first: list[int], height: int
) -> tuple[int, list[tuple[int, int]]]:
    """Stack tiles in columns of the given height, then fill the gaps beside the narrower ones."""
    corners = [(0, 0)] * len(sizes_wh)
    gaps: list[tuple[int, int, int, int]] = []
    width = 0
    for index in widest_first:
        w, h = sizes_wh[index]
        for gap in gaps:
            if gap[2] >= w and gap[3] >= h:
                gaps.remove(gap)
                break
        else:
            gap = (width, 0, w, height)
            width += w
        left, top, gap_width, gap_height = gap
        corners[index] = left, top
        gaps += [(left + w, top, gap_width - w, h), (left, top + h, gap_width, gap_height - h)]
    return width, corners


def _round_up(length: int, step: int) -> int:
    return -(-length // step) * step
