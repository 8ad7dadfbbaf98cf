"""Runs a YOLO export on each sensor of a view, and merges what they show."""

from collections.abc import Sequence

import numpy as np
from onnxruntime import InferenceSession

from detectors.boxes import NOBODY, Box, Detections
from detectors.cnn.runtime import describe_shapes
from detectors.detector import MOST_BOXES, SEARCH_MINIMUM_SCORE, ModelError
from detectors.layer import Layer
from detectors.regions import Region, to_view
from detectors.suppression import suppress
from detectors.view import View
from detectors.yolo.inputs import MARGIN_LEVEL, Input
from detectors.yolo.layouts import Layout, recognise
from detectors.yolo.metadata import Metadata

# A large still is also searched in four tiles, each this share of its width and its height.
TILE_SHARE = 0.6


class YoloDetector:
    """Shows the model whole pictures, as in its training. Any number of cameras may share one."""

    def __init__(self, session: InferenceSession) -> None:
        self._session = session
        metadata = Metadata.of(session)
        picture = Input.of(session, metadata)
        if picture is None:
            raise ModelError(f"its input is not a picture in floats; {describe_shapes(session)}")
        self._input, self._layout = picture, _try_out(session, picture, metadata)
        self._output_name = session.get_outputs()[0].name

    def detect(
        self, view: View, regions: Sequence[Region], minimum_score: float
    ) -> tuple[Detections, Detections]:
        """One run costs the same whatever it holds, so regions decide when to look, not where."""
        windows = [(0, 0, *view.size_wh)] if regions else []
        return self._look(view, windows, minimum_score), NOBODY

    def search(self, view: View) -> Detections:
        width, height = view.size_wh
        windows: list[Box] = [(0, 0, width, height)]
        w, h = width * TILE_SHARE, height * TILE_SHARE
        if self._input.fit((w, h))[0] <= w:
            windows += [(x, y, x + w, y + h) for x in (0, width - w) for y in (0, height - h)]
        return self._look(view, windows, SEARCH_MINIMUM_SCORE)[:MOST_BOXES]

    def _look(self, view: View, windows: Sequence[Box], minimum_score: float) -> Detections:
        layers = view.layers.values()
        found = [self._run(view, layer, box, minimum_score) for layer in layers for box in windows]
        return suppress(Detections.join(found))

    def _run(self, view: View, layer: Layer, window: Box, minimum_score: float) -> Detections:
        """The candidates that lie whole within a window, in view pixels."""
        size_wh = self._input.fit((window[2] - window[0], window[3] - window[1]))
        tensor, corner = self._input.letterbox(layer.crop(window, size_wh), self._layout.is_yolox)
        (output,) = self._session.run([self._output_name], {self._input.name: tensor})
        found = self._layout.decode(output[0], (tensor.shape[3], tensor.shape[2]), minimum_score)
        boxes, is_cut = to_view(
            found.boxes_xyxy - corner * 2, np.array([size_wh * 2]), np.array([window]), view.size_wh
        )
        has_area = np.all(boxes[:, 2:] - boxes[:, :2] >= 1, axis=1)
        return Detections(boxes, found.scores)[has_area & ~is_cut]


def _try_out(session: InferenceSession, picture: Input, metadata: Metadata) -> Layout:
    """Run the model on a blank picture, since a dynamic export does not state its shapes."""
    blank = np.full(picture.size_wh[::-1], MARGIN_LEVEL, np.uint8)
    tensor, _ = picture.letterbox(blank, yolox=False)
    try:
        outputs = session.run(None, {picture.name: tensor})
    except Exception as error:  # ONNX Runtime's errors share no base class
        cause = " ".join(str(error).split())
        raise ModelError(f"it fails on a picture of {tensor.shape}: {cause}") from error
    shapes = [np.shape(output) for output in outputs]
    masks = shapes[1][1] if len(shapes) == 2 and len(shapes[1]) == 4 else 0
    if shapes[0][:1] == (picture.batch,) and (
        layout := recognise(outputs[0][0], (tensor.shape[3], tensor.shape[2]), metadata, masks)
    ):
        return layout
    gives = ", ".join(f"{n.name} {s}" for n, s in zip(session.get_outputs(), shapes, strict=True))
    raise ModelError(
        "its layout is not that of an Ultralytics YOLO, YOLOX or Duskwatch detector; "
        f"it takes {picture.name} {tensor.shape} and gives {gives}"
    )
