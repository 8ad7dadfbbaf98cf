"""Packs regions into one network input, since one large run is cheaper than many small ones."""

from collections.abc import Sequence

from calibration.homography import Size

# The network's coarsest stride: both sides of its input are a multiple of this.
INPUT_STEP_PX = 32


def pack(sizes_wh: Sequence[Size]) -> tuple[Size, list[tuple[int, int]]]:
    """The size of an input that holds every tile, and each tile's top left corner in it."""
    order = sorted(range(len(sizes_wh)), key=lambda index: sizes_wh[index], reverse=True)
    least = _round_up(max(height for _, height in sizes_wh))
    layouts = [_columns(sizes_wh, order, least + extra * INPUT_STEP_PX) for extra in range(4)]
    return min(layouts, key=lambda layout: layout[0][0] * layout[0][1])


def _columns(
    sizes_wh: Sequence[Size], widest_first: list[int], height: int
) -> tuple[Size, list[tuple[int, int]]]:
    """Stack tiles in columns of the given height, then fill the gaps beside the narrower ones."""
    corners = [(0, 0)] * len(sizes_wh)
    gaps: list[tuple[int, int, int, int]] = []
    width = 0
    for index in widest_first:
        w, h = sizes_wh[index]
        gap = next((gap for gap in gaps if gap[2] >= w and gap[3] >= h), None)
        if gap:
            gaps.remove(gap)
        else:
            gap = (width, 0, w, height)
            width += w
        left, top, gap_width, gap_height = gap
        corners[index] = left, top
        gaps += [(left + w, top, gap_width - w, h), (left, top + h, gap_width, gap_height - h)]
    return (_round_up(width), height), corners


def _round_up(length: int) -> int:
    return -(-length // INPUT_STEP_PX) * INPUT_STEP_PX
