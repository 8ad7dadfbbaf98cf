import json
import shutil

import cv2
import numpy as np
import pytest
from rich.text import Text

from detectors.boxes import Detections
from models.datasets import Still, read_stills
from service.errors import InputError
from service.evaluation.results import evaluate_results
from service.evaluation.sets import compare_detectors, evaluate_sets
from service.evaluation.terminal import print_report
from tests.builders import detections
from tests.crowds import as_coco, coco_ap50, crowds
from tests.evaluating import Bright, drawn, report_of
from tests.footage import write_video
from tests.running import duskwatch, refusal

PEOPLE = [(20 + 45 * index, 40, 44 + 45 * index, 100) for index in range(3)]


class Blind:
    def search(self, view):
        return detections()


def write_json(path, content):
    path.write_text(json.dumps(content))
    return path


@pytest.fixture
def pairs(tmp_path):
    """Three pairs with one person each. Thermal has half the resolution."""
    folder = tmp_path / "yard"
    for sensor, size_wh in (("rgb", (160, 120)), ("thermal", (80, 60))):
        (folder / sensor).mkdir(parents=True)
        for index, box in enumerate(PEOPLE):
            cv2.imwrite(folder / sensor / f"{index}.png", cv2.resize(drawn(box), size_wh))
    stills = [Still(i, None, None, np.array([box], float)) for i, box in enumerate(PEOPLE)]
    write_json(folder / "labels.json", as_coco([(still, detections()) for still in stills])[0])
    return folder


def test_kaists_published_miss_rates_are_reproduced(data, tmp_path):
    kaist = data / "kaist"
    files = "--results", kaist / "MLPD.txt", "--results", kaist / "MBNet.txt"
    table, report = report_of(tmp_path, kaist, *files)
    figures = [row["figures"] for row in report["sets"][0]["rows"]]
    assert [round(100 * each["miss_rate"], 2) for each in figures] == [7.58, 8.13]
    assert (figures[0]["pictures"], figures[0]["people"]) == (2252, 1455)
    assert " 7.58 " in table
    assert " 8.13 " in table


def test_a_results_file_needs_no_pictures_and_agrees_with_pycocotools(tmp_path):
    results = crowds(seed=7, pictures=40)
    labels, found = as_coco(results)
    write_json(tmp_path / "labels.json", labels)
    file = write_json(tmp_path / "found.json", found)
    _, report = report_of(tmp_path / "out", tmp_path, "--results", file)
    assert report["version"] == 1
    assert report["sets"][0]["rows"][0]["figures"]["ap50"] == pytest.approx(coco_ap50(results))


def test_of_several_categories_only_the_labels_person_is_scored(tmp_path):
    box = {"image_id": "a", "bbox": [0, 0, 20, 50]}
    labels = {
        "images": [{"id": "a", "file_name": "a.jpg"}],
        "annotations": [box | {"category_id": 2}],
        "categories": [{"id": 1, "name": "dog"}, {"id": 2, "name": "person"}],
    }
    dog = box | {"category_id": 1, "score": 0.9, "bbox": [90, 0, 20, 50]}
    found = write_json(tmp_path / "found.json", [dog, box | {"category_id": 2, "score": 0.6}])
    report = evaluate_results(write_json(tmp_path / "val.json", labels), [found])
    assert report.sets[0].rows[0].figures.ap50 == 1


def test_the_command_scores_the_network_as_it_scores_detects_file(data, tmp_path):
    folder, source = tmp_path / "night", data / "eval/llvip"
    labels = json.loads((source / "labels.json").read_text())
    labels["images"] = labels["images"][:4]
    labels["annotations"] = [each for each in labels["annotations"] if each["image_id"] <= 4]
    for sensor in ("rgb", "thermal"):
        (folder / sensor).mkdir(parents=True)
        for image in labels["images"]:
            shutil.copy(source / sensor / image["file_name"], folder / sensor)
    write_json(folder / "labels.json", labels)
    duskwatch("detect", folder, "--use", "thermal", "--out", tmp_path / "found.json")
    expected = evaluate_results(folder, [tmp_path / "found.json"]).sets[0].rows[0].figures
    _, report = report_of(tmp_path / "out", folder, "--use", "thermal")
    (row,) = report["sets"][0]["rows"]
    assert (row["detector"], row["sensors"]) == ("cnn", "thermal")
    assert 0.3 < row["figures"]["ap50"] == pytest.approx(expected.ap50, abs=0.005)


def test_detectors_are_compared_in_each_mode_in_the_labels_pixels(pairs, tmp_path):
    detectors = {"before": Blind(), "after": Bright()}
    compare_detectors("held out", read_stills(pairs), detectors, tmp_path / "out")
    rows = json.loads((tmp_path / "out/report.json").read_text())["sets"][0]["rows"]
    assert [(row["sensors"], row["detector"], row["figures"]["ap50"]) for row in rows] == [
        (mode, *score)
        for mode in ("rgb", "thermal", "both")
        for score in (("before", 0), ("after", 1))
    ]


def test_faults_show_up_a_detector_that_trusts_one_sensor(pairs):
    detector = Bright()
    faults = evaluate_sets([pairs], {"bright": detector}, fault_seed=0).sets[0].faults
    rows = {(r.sensor, r.fault): (r.faulty_alone, r.sound_alone, r.both, r.worse) for r in faults}
    assert len(rows) == 16
    assert rows["rgb", "black"] == rows["rgb", "frozen"] == (0, 1, 0, True)
    assert rows["thermal", "black"] == rows["thermal", "frozen"] == (0, 1, 1, False)
    assert rows["rgb", "out of line"] == (1, 1, 1, False)
    # Three sound modes, then both and the faulty one alone; a frozen picture has been seen before.
    assert detector.searches == len(PEOPLE) * (3 + 2 * 16 - 2)


def test_the_ladder_scores_analysed_frames_in_the_videos_pixels(walk, tmp_path):
    empty = shutil.copytree(walk, tmp_path / "unlabelled")
    (empty / "gt.txt").write_text("")
    one, _, together = evaluate_sets([walk, empty], {"bright": Bright()}).sets
    # Ten frames a second are analysed, and a track is confirmed at its third detection.
    assert [(row.step, row.figures.operating.found) for row in one.rows] == [
        ("detector alone", 20),
        ("+ ground plane", 20),
        ("+ foreground (optional)", 20),
        ("+ tracking", 18),
        ("live", 18),
        ("live + foreground", 18),
    ]
    assert [mistake.picture for mistake in one.rows[4].mistakes] == ["frame 1", "frame 4"]
    for row in together.rows:
        assert (row.figures.pictures, row.figures.people) == (40, 20)
        assert row.figures.operating.precision == 0.5


def test_only_the_foreground_steps_find_a_faint_walker(walk):
    rows = evaluate_sets([walk], {"faint": Bright(score=0.42)}).sets[0].rows
    assert [row.step for row in rows if row.figures.operating.found] == [
        "+ foreground (optional)",
        "live + foreground",
    ]


def test_the_ladder_prunes_with_the_plane_that_the_pipeline_has_learned(tmp_path):
    class Walkers(Bright):
        def detect(self, view, regions, minimum_score):
            lamp = detections((70, 5, 90, 115), score=0.5)
            return Detections.join([detections(*people(view.time_s)), lamp]), detections()

    def people(time_s):
        starts = [(5 + 12 * n + 18 * time_s, 84 + 2 * (n % 2)) for n in range(6)]
        return [(x, y, x + 10, y + 30) for x, y in starts]

    write_video(tmp_path / "thermal.mp4", [drawn((0, 0, 0, 0))] * 45)
    rows = [f"{n + 1},1,{x},{y},10,30\n" for n in range(45) for x, y, _, _ in people(n / 10)]
    (tmp_path / "gt.txt").write_text("".join(rows))
    alone, pruned = evaluate_sets([tmp_path], {"walkers": Walkers()}).sets[0].rows[:2]
    assert alone.figures.operating.false_boxes == 45
    assert 5 < pruned.figures.operating.false_boxes < 45
    assert pruned.figures.operating.recall == 1


def test_a_narrow_terminal_breaks_no_word_of_the_ladder(walk, capsys, monkeypatch):
    report = evaluate_sets([walk], {"bright": Bright()})
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    print_report(report)
    text = Text.from_ansi(capsys.readouterr().out).plain
    assert max(map(len, text.splitlines())) <= 80
    assert {"bright", "thermal", "foreground", "Precision", "100.0"} <= set(text.split())


def test_the_page_is_whole_offline_and_shows_names_as_text(pairs, tmp_path, page):
    name = "<b>[red]:smile:\x1b[2J & co"
    stray = {"image_id": 1, "category_id": 1, "bbox": [0, 0, 20, 50], "score": 0.9}
    found = write_json(tmp_path / f"{name}.json", [stray])
    table, _ = report_of(tmp_path / "out", pairs, "--results", found)
    shown = name.replace("\x1b", r"\x1b") + ".json"
    assert shown in table

    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((tmp_path / "out/report.html").as_uri())
    assert [url for url in requests if not url.startswith("data:")] == [page.url]
    assert page.locator("td").first.inner_text() == shown
    assert page.locator("figure svg").count() == 2
    widths = page.eval_on_selector_all("img", "all => all.map(img => img.naturalWidth)")
    assert len(widths) == 1 + len(PEOPLE)
    assert all(widths)


BOX = '"category_id": 1, "bbox": [1, 2, 3, 4], "score": 0.5'


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.json", "[{", "is not JSON"),
        ("a.json", '{"images": []}', "is not COCO results"),
        ("a.json", '[{"image_id": 0, "category_id": 1, "bbox": [1, 2, 3, 4]}]', "a score is None"),
        ("a.json", f'[{{"image_id": 9, {BOX}}}]', "image '9', which the labels lack"),
        ("a.json", f'[{{"image_id": 0, {BOX.replace("0.5", "NaN")}}}]', "not a number"),
        ("a.txt", "1,5,5,-20,50,0.5", "negative size"),
        ("a.txt", "1,1,5,5,20,50,0.5,-1,-1,-1", r"is not rows of image_id \+ 1"),
        ("a.txt", "frame,x,y,w,h,score", "'frame'"),
    ],
)
def test_a_bad_results_file_is_named_with_its_fault(pairs, tmp_path, name, content, cause):
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        evaluate_results(pairs, [tmp_path / name])


@pytest.mark.parametrize(("name", "content"), [("a.json", "[]"), ("a.txt", "\n")])
def test_an_empty_results_file_misses_everybody(pairs, tmp_path, name, content):
    (tmp_path / name).write_text(content)
    assert evaluate_results(pairs, [tmp_path / name]).sets[0].rows[0].figures.miss_rate == 1


@pytest.mark.parametrize(
    ("spoil", "options", "cause"),
    [
        (lambda at: (at / "labels.json").unlink(), {}, "has no labels"),
        (lambda at: (at / "thermal/1.png").unlink(), {}, "1.png has no partner"),
        (lambda at: (at / "rgb/2.png").write_text("words"), {}, "2.png is damaged"),
        (lambda at: shutil.rmtree(at / "thermal"), {"use": ["thermal"]}, "no thermal pictures"),
        (lambda at: shutil.rmtree(at / "thermal"), {"fault_seed": 0}, "is colour alone"),
    ],
)
def test_a_bad_set_is_refused_before_any_set_is_searched(pairs, tmp_path, spoil, options, cause):
    sound, detector = shutil.copytree(pairs, tmp_path / "sound"), Bright()
    spoil(pairs)
    with pytest.raises(InputError, match=cause):
        evaluate_sets([sound, pairs], {"bright": detector}, **options)
    assert detector.searches == 0


@pytest.mark.parametrize(
    ("row", "cause"),
    [("90,1,5,5,20,50", "lists frame 90, after the end"), ("1,1,2000,5,20,50", "line 1: the box")],
)
def test_labels_that_are_not_of_the_video_are_refused(walk, row, cause):
    (walk / "gt.txt").write_text(row)
    with pytest.raises(InputError, match=cause):
        evaluate_sets([walk], {"bright": Bright()})


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--results", "gone.json"], "gone.json"),
        (["--results", "a.json", "--degrade"], "neither --detector nor --degrade"),
        (["--degrade", "--use", "rgb"], "takes no --use"),
        (["--no-ladder"], "are for clips"),
    ],
)
def test_bad_options_get_one_message(pairs, options, cause):
    assert cause in refusal(duskwatch("eval", pairs, *options))
