"""Sets of pictures and their labels, in the COCO, YOLO, VOC and MOT formats."""

from models.datasets.checking import check_stills, label_faults, name_faults
from models.datasets.coco import LABELS_FILE
from models.datasets.images import list_images, read_image, read_pair
from models.datasets.mot import MotFrame, find_mot_truth, read_mot
from models.datasets.sets import find_sets, list_stills, read_stills
from models.datasets.splitting import hold_out
from models.datasets.still import DatasetError, Still

__all__ = [
    "LABELS_FILE",
    "DatasetError",
    "MotFrame",
    "Still",
    "check_stills",
    "find_mot_truth",
    "find_sets",
    "hold_out",
    "label_faults",
    "list_images",
    "list_stills",
    "name_faults",
    "read_image",
    "read_mot",
    "read_pair",
    "read_stills",
]
