"""Made-up labels and detections, and what pycocotools makes of them."""

import numpy as np
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from detectors.boxes import Detections
from models.datasets import Still
from tests.builders import standing


def crowds(seed, pictures):
    """People who overlap, beside a crowd region, with loose boxes whose scores often tie."""
    random, results = np.random.default_rng(seed), []
    for index in range(pictures):
        places = random.uniform((100, 60), (260, 90), (random.integers(1, 7), 2))
        people = np.array([standing(x, 300, height) for x, height in places])
        regions = np.array([(220.0, 200, 400, 320)] * (index % 2)).reshape(-1, 4)
        strays = [
            standing(x, 300) for x in random.uniform(50, 500, random.choice([2, 120], p=[0.9, 0.1]))
        ]
        boxes = np.vstack([np.repeat(people, 2, 0), strays])
        boxes += random.uniform(-7, 7, boxes.shape)
        found = Detections(boxes, random.random(len(boxes)).round(2))
        results.append((Still(index, None, None, people, regions), found))
    return results


def as_coco(results):
    """The content of a labels file, and that of a results file."""
    annotations, found = [], []
    for still, own in results:
        for crowd, boxes in enumerate((still.people_xyxy, still.ignored_xyxy)):
            for box in boxes:
                more = {"id": len(annotations) + 1, "iscrowd": crowd, "area": 1}
                annotations.append(_entry(still, box) | more)
        scored = zip(own.boxes_xyxy, own.scores.tolist(), strict=True)
        found += [_entry(still, box) | {"score": score} for box, score in scored]
    images = [{"id": still.image_id, "file_name": f"{still.image_id}.png"} for still, _ in results]
    categories = [{"id": 1, "name": "person"}]
    return {
        "info": {},
        "images": images,
        "annotations": annotations,
        "categories": categories,
    }, found


def coco_ap50(results):
    """pycocotools samples the curve once for each person, which is all-point interpolation."""
    truth = COCO()
    truth.dataset, found = as_coco(results)
    truth.createIndex()
    evaluation = COCOeval(truth, truth.loadRes(found), "bbox")
    people = sum(len(still.people_xyxy) for still, _ in results)
    evaluation.params.recThrs = (np.arange(people) + 0.5) / people
    evaluation.params.iouThrs = np.array([0.5])
    evaluation.evaluate()
    evaluation.accumulate()
    return evaluation.eval["precision"][0, :, 0, 0, -1].mean()


def _entry(still, box):
    left, top, right, bottom = box.tolist()
    bbox = [left, top, right - left, bottom - top]
    return {"image_id": still.image_id, "category_id": 1, "bbox": bbox}
