"""`duskwatch detect`: people in folders of still pictures."""

from collections.abc import Iterable, Iterator
from typing import Any

from detectors.boxes import Detections
from detectors.detector import Detector
from detectors.view import ViewMapper
from models.datasets import Still, read_pair

PERSON_CATEGORY = 1


def detect_stills(
    stills: Iterable[Still], detector: Detector
) -> Iterator[tuple[Still, Detections]]:
    """Each still's people, in the pixels of its colour picture, or else of its thermal one."""
    for still in stills:
        yield still, detector.search(ViewMapper().map(read_pair(still)))


def coco_results(results: Iterable[tuple[Still, Detections]]) -> list[dict[str, Any]]:
    return [
        {
            "image_id": still.image_id,
            "category_id": PERSON_CATEGORY,
            "bbox": [round(value, 2) for value in (left, top, right - left, bottom - top)],
            "score": round(score, 4),
        }
        for still, found in results
        for (left, top, right, bottom), score in zip(
            found.boxes_xyxy.tolist(), found.scores.tolist(), strict=True
        )
    ]
