"""HOTA (Luiten et al. 2021), MOTA (Bernardin and Stiefelhagen 2008), IDF1 (Ristani et al. 2016).

Where the papers leave a choice, it is made as in TrackEval.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, eye_array, hstack
from scipy.sparse.csgraph import min_weight_full_bipartite_matching

from detectors.boxes import Floats
from models.evaluation.matching import MATCH_OVERLAP
from models.evaluation.overlaps import Overlaps

# HOTA is a mean over these least overlaps, each a hair lower for the sake of rounding.
HOTA_OVERLAPS = np.arange(1, 20) / 20 - 1e-9
# To MOTA, keeping the last frame's pair is worth more than any gain in overlap.
KEPT_PAIR_WORTH = 1000


@dataclass(frozen=True)
class TrackCounts:
    """What one clip adds to the figures.

    For each of `HOTA_OVERLAPS`, `hits` counts the matched boxes, and `association` sums how well
    the track of each follows its person. `matches` are MOTA's, and `id_matches` IDF1's.
    """

    labelled: int
    reported: int
    hits: Floats
    association: Floats
    matches: int
    id_switches: int
    id_matches: int


@dataclass(frozen=True)
class TrackFigures:
    """Shares up to 1, which are None if nobody is labelled. MOTA has no lower bound."""

    hota: float | None
    detection_accuracy: float | None
    association_accuracy: float | None
    mota: float | None
    idf1: float | None
    id_switches: int
    missed_boxes: int
    false_boxes: int
    labelled_boxes: int


def count_tracks(overlaps: Overlaps) -> TrackCounts:
    return TrackCounts(
        overlaps.people.total(),
        overlaps.tracks.total(),
        *_hota_counts(overlaps),
        *_mota_counts(overlaps),
        _id_matches(overlaps),
    )


def measure_tracks(clips: Sequence[TrackCounts]) -> TrackFigures:
    """The figures of one clip, or of several as one."""
    labelled, reported = sum(c.labelled for c in clips), sum(c.reported for c in clips)
    matches, switches = sum(c.matches for c in clips), sum(c.id_switches for c in clips)
    missed, false = labelled - matches, reported - matches
    if not labelled:
        return TrackFigures(None, None, None, None, None, switches, missed, false, labelled)
    hits = np.sum([clip.hits for clip in clips], axis=0)
    detection = hits / (labelled + reported - hits)
    association = np.sum([clip.association for clip in clips], axis=0) / np.maximum(hits, 1)
    return TrackFigures(
        hota=float(np.sqrt(detection * association).mean()),
        detection_accuracy=float(detection.mean()),
        association_accuracy=float(association.mean()),
        mota=1 - (missed + false + switches) / labelled,
        idf1=2 * sum(clip.id_matches for clip in clips) / (labelled + reported),
        id_switches=switches,
        missed_boxes=missed,
        false_boxes=false,
        labelled_boxes=labelled,
    )


def _hota_counts(overlaps: Overlaps) -> tuple[Floats, Floats]:
    """Each frame is matched once, in favour of the pairs that agree over the whole clip."""
    alignment = _alignment(overlaps)
    matched: dict[tuple[int, int], list[float]] = defaultdict(list)
    for frame in overlaps.frames:
        chosen = frame.assigned(frame.ious * [alignment[pair] for pair in frame.pairs])
        for pair, overlap in zip(chosen.pairs, chosen.ious.tolist(), strict=True):
            matched[pair].append(overlap)
    hits, association = np.zeros((2, len(HOTA_OVERLAPS)))
    for (person, track), ious in matched.items():
        own = len(ious) - np.searchsorted(np.sort(ious), HOTA_OVERLAPS)
        hits += own
        association += own * own / (overlaps.people[person] + overlaps.tracks[track] - own)
    return hits, association


def _alignment(overlaps: Overlaps) -> dict[tuple[int, int], float]:
    """The share of their frames that a person and a track might have in common."""
    common: dict[tuple[int, int], float] = defaultdict(float)
    for frame in overlaps.frames:
        rows, columns = (np.unique(ids, return_inverse=True)[1] for ids in frame[:2])
        rivals = np.bincount(rows, frame.ious)[rows] + np.bincount(columns, frame.ious)[columns]
        shares = frame.ious / (rivals - frame.ious)
        for pair, share in zip(frame.pairs, shares.tolist(), strict=True):
            common[pair] += share
    return {
        (person, track): shared / (overlaps.people[person] + overlaps.tracks[track] - shared)
        for (person, track), shared in common.items()
    }


def _mota_counts(overlaps: Overlaps) -> tuple[int, int]:
    """The matches, and those among them whose person last had another track, however long ago."""
    matches = switches = 0
    last_track: dict[int, int] = {}
    previous: set[tuple[int, int]] = set()
    for frame in overlaps.frames:
        kept = np.array([pair in previous for pair in frame.pairs], bool)
        worth = (frame.ious + KEPT_PAIR_WORTH * kept) * (frame.ious >= MATCH_OVERLAP)
        previous = set(frame.assigned(worth).pairs)
        matches += len(previous)
        switches += sum(last_track.get(person, track) != track for person, track in previous)
        last_track.update(previous)
    return matches, switches


def _id_matches(overlaps: Overlaps) -> int:
    """The most boxes that can match if each person has one track for the whole clip."""
    together = Counter(
        pair
        for frame in overlaps.frames
        for pair, overlap in zip(frame.pairs, frame.ious.tolist(), strict=True)
        if overlap >= MATCH_OVERLAP
    )
    if not together:
        return 0
    rows, columns = (np.unique(ids, return_inverse=True)[1] for ids in zip(*together, strict=True))
    # The solver must place everybody and takes 0 for no edge, so each person also gets a track
    # of their own that is worth nothing, and every worth is raised by 1.
    real = csr_array((np.array([*together.values()]) + 1.0, (rows, columns)))
    worth = hstack([real, eye_array(real.shape[0])], format="csr")
    chosen = min_weight_full_bipartite_matching(worth, maximize=True)
    return round(float(worth[chosen].sum())) - len(chosen[0])
