"""What an Ultralytics export says about itself. YOLOX exports say nothing."""

import ast
from typing import Annotated, Any, Self

from onnxruntime import InferenceSession
from pydantic import BaseModel, BeforeValidator, ConfigDict, PositiveInt, ValidationError

from detectors.classes import person_classes
from detectors.detector import ModelError

COCO_CLASSES = 80


def _literal(text: str) -> Any:
    try:
        return ast.literal_eval(text)
    except SyntaxError:
        raise ValueError("not a Python literal") from None


def _numbered(text: str) -> Any:
    names = _literal(text)
    return dict(enumerate(names)) if isinstance(names, list) else names


class Metadata(BaseModel):
    """The entries are Python literals. `imgsz` is the height and then the width."""

    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)

    names: Annotated[dict[int, str], BeforeValidator(_numbered)] = {}
    imgsz: Annotated[tuple[PositiveInt, PositiveInt], BeforeValidator(_literal)] = (640, 640)
    args: Annotated[dict[str, Any], BeforeValidator(_literal)] = {}
    kpt_shape: Annotated[tuple[int, int], BeforeValidator(_literal)] = (0, 0)
    stride: PositiveInt = 32
    task: str = "detect"
    head: str = ""
    end2end: bool = False

    @classmethod
    def of(cls, session: InferenceSession) -> Self:
        entries = session.get_modelmeta().custom_metadata_map
        try:
            return cls.model_validate(entries)
        except ValidationError as error:
            key = error.errors()[0]["loc"][0]
            raise ModelError(f"its `{key}` metadata cannot be read: {entries[key]!r:.80}") from None

    @property
    def gives_upright_boxes(self) -> bool:
        """RT-DETR's output has a YOLO's shape, but its boxes and its input are scaled otherwise."""
        return self.task in ("detect", "segment", "pose") and self.head != "RTDETRDecoder"

    @property
    def suppresses(self) -> bool:
        """Whether the model itself picks one box for each object."""
        return self.end2end or bool(self.args.get("nms"))

    def people_among(self, classes: int) -> list[int]:
        """The numbers of the classes that are people."""
        if classes == 1 or (classes == COCO_CLASSES and not self.names):
            return [0]
        if not self.names:
            raise ModelError(
                f"it has {classes} classes, and no `names` metadata to say which is the person"
            )
        if people := person_classes(dict(enumerate(self.names[n] for n in sorted(self.names)))):
            return people
        raise ModelError(f"none of its classes is a person: {', '.join(self.names.values()):.200}")
