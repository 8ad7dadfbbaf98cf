import numpy as np
import onnxruntime
import pytest
from hypothesis import given
from hypothesis import strategies as st

from detectors.cnn.runtime import open_session
from detectors.detector import ModelError
from detectors.regions import Region
from detectors.view import ViewMapper
from detectors.yolo.detector import YoloDetector
from models import PERSON_CNN
from tests.builders import pair
from tests.exports import OBJECTNESS, SCORE, YOLOX, blob_model, constant_model

LAYOUTS = ("v5", "v8", "end-to-end", *YOLOX)
BOX = (400, 120, 460, 300)
ANIMALS = {0: "cat", 1: "dog", 2: "Pedestrian"}


def view_of(rgb=None, thermal=None, size_wh=(640, 480)):
    """Black pictures, with a red or a hot box."""
    pictures = []
    for box, level in ((rgb, (255, 0, 0)), (thermal, 255)):
        picture = np.zeros((*size_wh[::-1], *np.shape(level)), np.uint8)
        if box:
            picture[box[1] : box[3], box[0] : box[2]] = level
        pictures.append(picture if box else None)
    return ViewMapper().map(pair(0.0, *pictures))


def load(path):
    return YoloDetector(open_session(path))


@pytest.fixture
def model(tmp_path):
    return tmp_path / "model.onnx"


@pytest.fixture(scope="module")
def detectors(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    return {layout: load(blob_model(folder / layout, layout, (320, 256))) for layout in LAYOUTS}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("sensor", ["rgb", "thermal"])
def test_every_layout_finds_the_person_and_nothing_else(detectors, layout, sensor):
    found = detectors[layout].search(view_of(**{sensor: BOX}))
    assert found.boxes_xyxy == pytest.approx(np.array([BOX]), abs=1.5)
    assert found.scores == pytest.approx([SCORE * (OBJECTNESS if layout in ("v5", *YOLOX) else 1)])


@given(
    layout=st.sampled_from(LAYOUTS),
    size_wh=st.tuples(st.integers(120, 1300), st.integers(120, 1300)),
    corner=st.tuples(st.floats(0, 0.7), st.floats(0, 0.7)),
)
def test_boxes_are_in_view_pixels_whatever_the_shape_of_the_view(
    detectors, layout, size_wh, corner
):
    shares = (*corner, corner[0] + 0.3, corner[1] + 0.3)
    box = tuple(int(share * side) for share, side in zip(shares, size_wh * 2, strict=True))
    found = detectors[layout].search(view_of(rgb=box, size_wh=size_wh))
    input_pixel = max(size_wh[0] / 320, size_wh[1] / 256, 1)
    assert found.boxes_xyxy == pytest.approx(np.array([box]), abs=input_pixel)


@pytest.mark.parametrize(
    ("layout", "export"),
    [
        *((layout, {"classes": 1}) for layout in LAYOUTS),
        *((layout, {"classes": 3, "person": 2, "names": ANIMALS}) for layout in LAYOUTS),
        ("v5", {"classes": 2, "person": 1, "names": ["car", "person"]}),
        ("v8", {"classes": 1, "names": {0: "worker"}}),
        ("v8", {"classes": 2, "names": {0: "person", 1: "car"}}),
        ("v8", {"half": True}),
        ("v8", {"shape": (4, 3, 320, 320)}),
        ("v8", {"shape": (1, 1, 320, 320)}),
        ("v8", {"shape": ("batch", 3, "height", "width"), "imgsz": [320, 320]}),
        ("v8", {"classes": 1, "names": ["person"], "extras": 51, "kpt_shape": [17, 3]}),
        ("yolox-undecoded", {"shape": ("batch", 3, 320, 320)}),
    ],
)
def test_variants_of_an_export_find_the_same_person(model, layout, export):
    found = load(blob_model(model, layout, **export)).search(view_of(thermal=BOX))
    assert found.boxes_xyxy == pytest.approx(np.array([BOX]), abs=1.5)


def test_each_sensor_adds_its_people_and_one_seen_by_both_counts_once(detectors):
    elsewhere = (100, 200, 150, 330)
    apart = detectors["v8"].search(view_of(rgb=BOX, thermal=elsewhere))
    assert np.sort(apart.boxes_xyxy, 0) == pytest.approx(np.sort([BOX, elsewhere], 0), abs=1.5)
    assert len(detectors["v8"].search(view_of(rgb=BOX, thermal=BOX))) == 1


def test_boxes_that_are_inside_out_or_in_the_margin_are_dropped(model):
    boxes = [(40, 40, 20, 20), (10, 0, 30, 6), (10, 18, 30, 48)]
    output = [[(*box, 0.9, 0) for box in boxes]]
    found = load(constant_model(model, output)).search(view_of(rgb=BOX, size_wh=(64, 48)))
    assert found.boxes_xyxy == pytest.approx(np.array([(10, 10, 30, 40)]))


def test_a_large_still_is_also_searched_in_tiles(detectors):
    tiny = (100, 100, 104, 110)  # two thirds of a pixel wide, with the whole picture in the input
    found = detectors["v8"].search(view_of(rgb=tiny, size_wh=(1920, 1536)))
    assert found.boxes_xyxy == pytest.approx(np.array([tiny]), abs=4)


class Recording(onnxruntime.InferenceSession):
    """A session that notes the shape of every input."""

    def run(self, outputs, inputs):
        self.shapes = [*getattr(self, "shapes", []), inputs["images"].shape]
        return super().run(outputs, inputs)


@pytest.mark.parametrize(
    ("shape", "run"), [((1, 3, 640, 640), (1, 3, 640, 640)), (("n", 3, "h", "w"), (1, 3, 384, 640))]
)
def test_a_live_frame_costs_one_run_a_sensor_and_an_idle_one_none(model, shape, run):
    session = Recording(blob_model(model, "v8", (640, 640), classes=1, shape=shape))
    detector, view = YoloDetector(session), view_of(BOX, BOX, size_wh=(640, 360))
    session.shapes = []
    assert len(detector.detect(view, [], 0.2)[0]) == 0
    regions = [Region((x, 100, x + 80, 320), 1.0) for x in range(0, 560, 30)]
    assert detector.detect(view, regions, 0.2)[0].boxes_xyxy == pytest.approx(np.array([BOX]))
    assert session.shapes == [run, run]
    assert len(detector.detect(view, regions, SCORE + 0.01)[0]) == 0


@pytest.mark.parametrize(
    ("output", "export", "cause"),
    [
        (np.zeros((1, 1000)), {}, r"images \(1, 3, 64, 64\) and gives output0 \(1, 1000\)"),
        (np.zeros((1, 7, 13)), {}, r"output0 \(1, 7, 13\)"),
        (np.zeros((1, 255, 8, 8)), {}, r"output0 \(1, 255, 8, 8\)"),
        (np.full((1, 252, 85), -4), {}, r"output0 \(1, 252, 85\)"),
        (np.ones((1, 336, 85)), {"shape": (1, 3, 128, 128)}, r"output0 \(1, 336, 85\)"),
        (np.zeros((1, 300, 6)), {"head": "RTDETRDecoder"}, r"output0 \(1, 300, 6\)"),
        (np.zeros((1, 5, 84)), {"task": "obb"}, r"output0 \(1, 5, 84\)"),
        (np.zeros((1, 5, 84)), {"shape": (1, 64, 64, 3)}, r"takes images \(1, 64, 64, 3\)"),
        (np.zeros((1, 7, 84)), {}, "3 classes, and no `names`"),
        (np.zeros((1, 6, 84)), {"names": ["cat", "dog"]}, "none of its classes .*: cat, dog"),
        (np.zeros((1, 6, 84)), {"names": "person, dog"}, "`names` metadata cannot be read"),
    ],
)
def test_a_model_that_could_be_misread_is_refused_at_load(model, output, export, cause):
    with pytest.raises(ModelError, match=cause):
        load(constant_model(model, output, **export))


@pytest.mark.parametrize("name", ["cpu", "CPU", "CPUExecutionProvider"])
def test_a_provider_may_be_named_in_short(name):
    assert open_session(PERSON_CNN, 1, name).get_providers() == ["CPUExecutionProvider"]


def test_a_provider_that_would_leave_everything_to_the_cpu_is_refused():
    with pytest.raises(ModelError, match=r"AzureExecutionProvider can run no part.*CPUExecution"):
        open_session(PERSON_CNN, 1, "azure")


@pytest.mark.filterwarnings("ignore:Specified provider")
@pytest.mark.parametrize("provider", ["CUDAExecutionProvider", "BrokenExecutionProvider"])
def test_a_listed_provider_that_does_not_start_is_refused(monkeypatch, capfd, provider):
    listed = [provider, "CPUExecutionProvider"]
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: listed)
    with pytest.raises(ModelError, match=f"{provider} failed to start.*CPUExecutionProvider"):
        open_session(PERSON_CNN, 1, provider)
    assert "Falling back" not in capfd.readouterr().out
