"""Holds out pictures that training has not seen, nor seen the neighbours of."""

import re
from collections import defaultdict
from collections.abc import Sequence

from models.datasets.files import natural_order
from models.datasets.still import Still

# Tools deal one clip's frames out among these folders at random, so they do not part clips.
_SPLIT_FOLDER = re.compile(r"(obj_)?(train|val|valid|validation|test)(_data)?", re.IGNORECASE)
# Label Studio puts a hash before a file's name, and Roboflow one after it.
_HASHES = re.compile(r"^[0-9a-f]{8}-|(_[a-z]+)?\.rf\.\w+$", re.IGNORECASE)
# Whole clips are held out if they come within this factor of the share that was asked for.
SHARE_TOLERANCE = 2

Clip = list[Still]


def hold_out(
    datasets: Sequence[Sequence[Still]], share: float = 0.2
) -> tuple[list[list[Still]], list[Still]]:
    """What is left of each set for training, in order and if any, and the held-out stills.

    Clips of each mix of sensors, with people and without, give their share separately.
    """
    kinds = defaultdict(list)
    for clip in _clips(datasets):
        kinds[clip[0].rgb is None, clip[0].thermal is None, any(map(_has_people, clip))].append(
            clip
        )
    held = {
        id(still)
        for clips in kinds.values()
        for part in _whole_clips(clips, share) or [_last_run(clip, share) for clip in clips]
        for still in part
    }
    training = [[still for still in stills if id(still) not in held] for stills in datasets]
    held_out = [still for stills in datasets for still in stills if id(still) in held]
    return [stills for stills in training if stills], held_out


def _clips(datasets: Sequence[Sequence[Still]]) -> list[Clip]:
    """A clip is the pictures of one folder whose names differ only in their last number."""
    clips = defaultdict(list)
    for stills in datasets:
        for still in sorted(stills, key=_frame_order):
            folder = [p for p in still.reference.parent.parts if not _SPLIT_FOLDER.fullmatch(p)]
            clips[*folder, re.sub(r"\d+(?=\D*$)", "", _name(still))].append(still)
    return [sorted(clip, key=_frame_order) for clip in clips.values()]


def _whole_clips(clips: list[Clip], share: float) -> list[Clip]:
    """The last clips that bring the total nearer to the share, if it comes near enough."""
    wanted = share * sum(map(len, clips))
    chosen: list[Clip] = []
    total = 0
    for clip in reversed(clips):
        fits = total + len(clip) <= wanted * SHARE_TOLERANCE
        if fits and total + len(clip) / 2 <= wanted and len(chosen) + 1 < len(clips):
            chosen.append(clip)
            total += len(clip)
    return chosen if total >= wanted / SHARE_TOLERANCE else []


def _last_run(clip: Clip, share: float) -> Clip:
    """The end of a clip, from where the last share of its pictures with people starts."""
    counted = [index for index, still in enumerate(clip) if _has_people(still)] or range(len(clip))
    count = min(round(share * len(counted)), len(counted) - 1)
    return clip[counted[-count] :] if count else []


def _has_people(still: Still) -> bool:
    return len(still.people_xyxy) > 0


def _name(still: Still) -> str:
    return _HASHES.sub("", still.reference.stem)


def _frame_order(still: Still) -> list[int | str]:
    return natural_order(_name(still))
