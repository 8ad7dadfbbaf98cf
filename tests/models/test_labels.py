import json
from pathlib import Path

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.datasets import (
    DatasetError,
    Still,
    check_stills,
    find_sets,
    hold_out,
    read_image,
    read_mot,
    read_stills,
)
from tests.footage import write_video
from tests.running import duskwatch

# Every set below is of 200×100 pictures: the first shows this person and a car, the second nobody.
PERSON = [[50, 20, 70, 80]]
COLOUR, GREY = np.full((100, 200, 3), (200, 120, 40), np.uint8), np.full((100, 200), 90, np.uint8)
YOLO = "1 0.3 0.5 0.1 0.6\n0 0.7 0.5 0.2 0.2\n"
MOT = "1,4,50,20,20,60,1,1,1\n1,5,120,40,40,20,0,3,1\n"
NAMES = "car\nPerson\n"


def coco(first="a.jpg", second="b.jpg", bbox=(50, 20, 20, 60), **changes):
    images = [{"id": 7, "file_name": first, "width": 200, "height": 100}]
    labels = {
        "images": [*images, {"id": 8, "file_name": second}],
        "categories": [{"id": 0, "name": "car"}, {"id": 1, "name": "Person"}],
        "annotations": [
            {"id": 31, "image_id": 7, "category_id": 1, "bbox": bbox, "iscrowd": 0, "ignore": 0},
            {"id": 32, "image_id": 7, "category_id": 0, "bbox": [120, 40, 40, 20]},
        ],
    }
    return json.dumps(labels | changes)


def box_xml(box):
    edges = zip(("xmin", "ymin", "xmax", "ymax"), box, strict=True)
    return f"<bndbox>{''.join(f'<{tag}>{value}</{tag}>' for tag, value in edges)}</bndbox>"


def voc(box=("50.0", 20, " 70 ", 80), name="person", more="", file_name="stale.jpg"):
    head = f"<part><name>head</name>{box_xml((55, 20, 65, 30))}</part>"
    return (
        f"<annotation><filename>{file_name}</filename>"
        "<size><width>200</width><height>100</height></size>"
        f"<object>{head}<name>{name}</name>{more}{box_xml(box)}</object>"
        f"<object><name>car</name>{box_xml((120, 40, 160, 60))}</object></annotation>"
    )


def pictures(folder, names="a b", pixels=COLOUR):
    return {str(Path(folder, f"{name}.jpg")): pixels for name in names.split()}


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, np.ndarray):
            content = cv2.imencode(Path(name).suffix, content)[1].tobytes()
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def read_all(root):
    stills = [still for folder in find_sets(root) for still in read_stills(folder)]
    check_stills(stills)
    return stills


RGB, EMPTY_VOC = pictures("rgb"), "<annotation/>"
FRAMES = pictures("img1", "000001 000002")
SETS = {
    "coco, paired": RGB | pictures("thermal", pixels=GREY) | {"labels.json": coco()},
    "coco from cvat": pictures("images/default") | {"annotations/instances_default.json": coco()},
    "coco from cvat, in subsets": pictures("images/a", "x")
    | pictures("images/b", "x")
    | {
        "annotations/instances_a.json": coco(images=[{"id": 7, "file_name": "x.jpg"}]),
        "annotations/instances_b.json": json.dumps({"images": [{"id": 7, "file_name": "x.jpg"}]}),
    },
    "coco from roboflow": pictures("train", "a_jpg.rf.01 b_jpg.rf.02")
    | {"train/_annotations.coco.json": coco("a_jpg.rf.01.jpg", "b_jpg.rf.02.jpg")},
    "coco from label studio": pictures("images")
    | {"result.json": "\ufeff" + coco("images\\A.JPG", "/data/upload/1/b.jpg")},
    "yolo, no file for nobody": RGB | {"labels/a.txt": YOLO, "classes.txt": NAMES},
    "yolo, one unnamed class": RGB | {"labels/a.txt": "0 .3 .5 .1 .6 0.93", "labels/b.txt": ""},
    "yolo polygon": RGB | {"labels/a.txt": "0 .25 .2 .35 .4 .3 .8"},
    "yolo pose": RGB
    | {"labels/a.txt": "0 .3 .5 .1 .6 .3 .3", "data.yaml": "names: [person]\nkpt_shape: [1, 2]"},
    "yolo from ultralytics": pictures("images/train", "x")
    | pictures("images/val", "x")
    | {
        "labels/train/x.txt": YOLO,
        "labels/val/x.txt": "",
        "data.yaml": "names: {0: car, 1: human}",
    },
    "yolo from roboflow": pictures("train/images")
    | {"train/labels/a.txt": YOLO, "data.yaml": "names: ['car', 'people']", "README.txt": "About"},
    "yolo from cvat": pictures("obj_train_data")
    | {"obj_train_data/a.txt": YOLO, "obj.names": NAMES, "train.txt": "obj_train_data/a.jpg"},
    "yolo from labelimg": pictures(".") | {"a.txt": YOLO, "classes.txt": NAMES},
    "yolo, in other letter case": pictures("Images")
    | {"Labels/A.TXT": YOLO, "Labels/Classes.txt": NAMES, "Labels/._A.TXT": "\0"},
    "voc": pictures("VOC/JPEGImages", "a b unlabelled")
    | {"VOC/Annotations/a.xml": voc(), "VOC/Annotations/b.xml": EMPTY_VOC},
    "voc from labelimg": pictures(".") | {"a.xml": "\ufeff" + voc(), "b.xml": EMPTY_VOC},
    "voc, named inside": RGB
    | {"annotations/1.xml": voc(file_name="a.png"), "annotations/b.xml": EMPTY_VOC},
    "mot": FRAMES | {"gt/gt.txt": MOT},
    "mot15": pictures("rgb", "9 10") | {"gt.txt": "9,4,50,20,20,60,1,4.48,5.5,0"},
    "mot from cvat": pictures("img1", "frame_000000 frame_000001")
    | {"gt/gt.txt": "1,1,50,20,20,60,1,2,1\n1,2,9,9,9,9,1,1,1", "gt/labels.txt": NAMES},
    "mot, named by time": pictures("thermal", "1700000000 1700000005", GREY) | {"gt.txt": MOT},
}


@pytest.mark.parametrize("files", SETS.values(), ids=SETS)
def test_every_tool_s_export_gives_the_same_people(tmp_path, files):
    first, second = read_all(write(tmp_path, files))
    assert first.people_xyxy == pytest.approx(np.array(PERSON))
    assert len(first.ignored_xyxy) == len(second.people_xyxy) == 0


def test_one_split_of_a_yolo_set_can_be_read_alone(tmp_path):
    (still,) = read_all(write(tmp_path, SETS["yolo from ultralytics"]) / "images/train")
    assert still.people_xyxy == pytest.approx(np.array(PERSON))


@pytest.mark.parametrize(
    "labels",
    [
        {"labels.json": coco().replace('"iscrowd": 0', '"iscrowd": 1')},
        {"labels.json": coco().replace('"ignore": 0', '"ignore": true')},
        {"Annotations/a.xml": voc(more="<difficult>1</difficult>")},
        {"gt.txt": "1,4,50,20,20,60,0,1,1"},
        {"gt.txt": "1,4,50,20,20,60,1,7,1"},
        {"gt.txt": "1,4,50,20,20,60,1,1,0.05"},
    ],
)
def test_crowds_difficult_flagged_and_hidden_people_are_regions_to_ignore(tmp_path, labels):
    still = read_all(write(tmp_path, RGB | labels))[0]
    assert (still.people_xyxy.tolist(), still.ignored_xyxy.tolist()) == ([], PERSON)


def test_pictures_in_a_plain_folder_are_thermal_if_they_are_all_grey(tmp_path):
    write(tmp_path, pictures("night/images", pixels=np.dstack([GREY] * 3)))
    write(tmp_path, pictures("mixed/images", "a", GREY) | pictures("mixed/images", "b"))
    assert [bool(still.thermal) for still in read_stills(tmp_path / "night")] == [True, True]
    assert [bool(still.rgb) for still in read_stills(tmp_path / "mixed")] == [True, True]
    with pytest.raises(DatasetError, match=r"count as rgb: move them to .*thermal"):
        read_stills(tmp_path / "mixed", ("thermal",))


@given(
    boxes=st.lists(st.tuples(*[st.integers(4, 3600).map(lambda n: n / 4)] * 4), max_size=4),
    separator=st.sampled_from([",", ", ", ";", "\t", " ", "   ", "|"]),
    ending=st.sampled_from(["\n", "\r\n", "\r", "\n\n"]),
    start=st.sampled_from(["", "\ufeff"]),
    title=st.sampled_from([[], ["Yard camera, 12 March 2026"], ["# exported"]]),
    header=st.sampled_from(["frame id bb_left bb_top bb_width bb_height", "FRAME ID X Y W H"]),
    point=st.sampled_from(".,"),
)
def test_a_table_reads_the_same_however_it_was_saved(
    tmp_path_factory, boxes, separator, ending, start, title, header, point
):
    point = "." if "," in separator else point
    rows = [
        ["3", str(id), *(str(n).replace(".", point) for n in box)] for id, box in enumerate(boxes)
    ]
    lines = [*title, *map(separator.join, [header.split(), *rows, [""] * 6])]
    folder = write(tmp_path_factory.getbasetemp(), {"gt.txt": start + ending.join(lines)})
    read = {n: frame.people_xyxy.tolist() for n, frame in read_mot(folder / "gt.txt").items()}
    assert read == ({3: [[x, y, x + w, y + h] for x, y, w, h in boxes]} if boxes else {})


def test_mot_boxes_that_overhang_are_cut_for_stills_and_kept_for_tracking(tmp_path):
    write(tmp_path, FRAMES | {"gt.txt": "2,4,-18,20,20,90,1,1,1"})
    assert read_all(tmp_path)[1].people_xyxy.tolist() == [[0, 20, 2, 100]]
    frame = read_mot(tmp_path / "gt.txt")[2]
    assert (frame.ids.tolist(), frame.people_xyxy.tolist()) == ([4], [[-18, 20, 2, 110]])


def test_mot17_has_its_published_number_of_boxes(data):
    truth = read_mot(data / "tracking/MOT17-02/gt.txt")
    assert (len(truth), sum(len(frame.ids) for frame in truth.values())) == (600, 18_581)


def test_stills_from_videos_show_the_frames_that_their_labels_describe(tmp_path):
    def moment(left):
        picture = np.zeros((100, 200), np.uint8)
        picture[20:80, left : left + 20] = 255
        return picture

    write_video(tmp_path / "rgb.mp4", [moment(8 * n) for n in range(20)], fps=20)
    write_video(tmp_path / "thermal.mp4", [moment(16 * n) for n in range(10)], fps=10)
    rows = [f"{n + 1},1,{8 * n},20,20,60" for n in range(20)]
    stills = read_all(write(tmp_path, {"gt.txt": "\n".join(rows)}))
    assert [still.image_id for still in stills] == [1, 5, 9, 13, 17]
    for still in stills:
        for path in (still.rgb, still.thermal):
            left = np.argmax(read_image(path, colour=False)[50] > 128)
            assert left == still.people_xyxy[0, 0] == 8 * (still.image_id - 1)
    with pytest.raises(DatasetError, match=r"lists frame 21, but .*rgb.mp4 ends at frame 20"):
        read_stills(write(tmp_path, {"gt.txt": "21,1,0,0,9,9"}))


def cut_short(suffix):
    noise = np.random.default_rng(0).integers(0, 255, (100, 200), np.uint8)
    return cv2.imencode(suffix, noise)[1].tobytes()[:3000]


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (pictures("thermal", "a"), r"rgb/b.jpg has no partner in .*thermal"),
        ({"rgb/b.jpg": cut_short(".jpg")}, "b.jpg is damaged"),
        ({"rgb/c.png": cut_short(".png")}, "c.png is damaged"),
        (pictures("thermal") | {"thermal/b.jpg": ""}, "thermal/b.jpg is damaged"),
        ({"rgb/a.png": COLOUR}, "a.jpg and a.png share a stem"),
        ({"labels.json": coco(bbox=(500, 20, 20, 60))}, r"annotation 31: .* outside .*200×100"),
        ({"labels.json": coco(bbox=(190, 90, 50, 50))}, "annotation 31: .* is outside"),
        ({"labels.json": coco(bbox=(50, 20, -20, 60))}, "annotation 31: .* has no area"),
        ({"labels.json": coco().replace("200", "400")}, "a.jpg .* were drawn at 400×100"),
        ({"labels.json": coco().replace('"id": 7', '"id": 6')}, "no image with the id 7"),
        ({"labels.json": coco().replace('"id": 8', '"id": 7')}, "two images with the id 7"),
        ({"labels.json": coco().replace("Person", "worker")}, "no class .* 'worker'"),
        ({"labels/a.txt": YOLO}, "a.txt, line 1: class 1 has no name"),
        ({"labels/a.txt": YOLO, "classes.txt": "person"}, "line 1: class 1 is not in"),
        ({"labels/a.txt": YOLO, "data.yaml": "nc: 2"}, "data.yaml .* `names`"),
        ({"labels/a.txt": "\n0 60 50 20 60"}, "a.txt, line 2: 60 is outside the picture"),
        ({"labels/a.txt": "0 1.4 .5 .1 .6"}, "a.txt, line 1: .* is outside"),
        ({"labels/a.txt": "person .3 .5 .1 .6"}, "line 1: 'person' is not a plain number"),
        ({"labels/a.txt": "0 .3 .5"}, "line 1: too few values"),
        ({"labels/a.txt": "some notes"}, "line 1: expected class, centre x"),
        ({"labels/c.txt": ""}, "c.txt has no picture"),
        ({"labels/1/a.txt": "", "labels/2/a.txt": ""}, "both label .*a.jpg"),
        ({"Annotations/a.xml": voc((250, 20, 270, 80))}, "a.xml, object 1: .* is outside"),
        ({"Annotations/a.xml": voc(("1,5", 20, 70, 80))}, "object 1: bndbox/xmin is '1,5'"),
        ({"Annotations/a.xml": voc()[:90]}, "a.xml is not XML: .* line 1"),
        ({"Annotations/a.xml": voc(name="Fußgänger")}, "no class .*'Fußgänger'"),
        ({"gt.txt": MOT + "2,4,300,20,20,60,1,1,1"}, "gt.txt, line 3: .* is outside"),
        ({"gt.txt": "3,4,50,20,20,60"}, "lists frame 3, which has no picture"),
        ({"gt.txt": "0,4,50,20,20,60"}, "line 1: .* count from 1"),
        ({"gt.txt": "1,4,50,20,20,60,1,0,1"}, "line 1: class 0 has no name"),
        ({"gt.txt": "1;4;1,050;20;20;60"}, "line 1: '1,050' is not a plain number"),
        ({"gt.txt": "frame,id,x1,y1,x2,y2\n1,4,50,20,70,80"}, "'x2' where the width should be"),
        ({"gt.txt": MOT.encode("utf-16")}, "gt.txt is not text in UTF-8"),
        ({"gt.txt": MOT, "rgb.mp4": "words"}, "rgb.mp4 is damaged or is not a video"),
    ],
)
def test_a_fault_is_named_with_its_file_and_place(tmp_path, capfd, files, cause):
    with pytest.raises(DatasetError, match=cause):
        read_all(write(tmp_path, RGB | files))
    assert capfd.readouterr().err == ""


def test_many_faults_make_one_short_message(tmp_path):
    write(tmp_path, pictures("rgb", "a b c d e f") | pictures("thermal", "a"))
    with pytest.raises(DatasetError, match=r"b.jpg .*c.jpg .*d.jpg [^;]*; and 2 more$"):
        read_all(tmp_path)


def test_detect_names_a_missing_partner_and_carries_on(tmp_path):
    write(tmp_path, RGB | pictures("thermal", "a", GREY) | {"result.json": "[]"})
    done = duskwatch("detect", tmp_path, "--out", tmp_path / "result.json")
    assert (done.returncode, "2 pictures" in done.stdout) == (0, True)
    assert done.stderr == f"Warning: {tmp_path}/rgb/b.jpg has no partner in {tmp_path}/thermal\n"


def clip(path_format, frames, people=1, sensor="rgb"):
    paths = [Path(path_format.format(frame)) for frame in frames]
    lacking = {"rgb": None, "thermal": None}
    return [
        Still(path.stem, **lacking | {sensor: path}, people_xyxy=np.ones((people, 4)))
        for path in paths
    ]


def paths_of(stills):
    return [str(still.reference) for still in stills]


def test_whole_sequences_are_held_out_where_there_are_enough():
    sets = [clip(f"{name}/img1/{{:06}}.jpg", range(1, 21)) for name in "abcde"]
    training, held_out = hold_out(sets)
    assert list(map(paths_of, [*training, held_out])) == list(map(paths_of, sets))


def test_frames_that_a_tool_dealt_out_among_splits_are_one_clip():
    name = "{0}/images/yard-{{0}}_jpg.rf.{{0}}f3.jpg".format
    sets = [clip(name("train"), set(range(50)) - set(range(0, 50, 5)))]
    sets.append(clip(name("valid"), range(0, 50, 5)))
    held = [int(still.image_id[5:].partition("_")[0]) for still in hold_out(sets)[1]]
    assert sorted(held) == list(range(40, 50))


def test_each_sensor_and_some_people_are_held_out():
    colour = clip("day/rgb/{}.jpg", range(10)) + clip("day/rgb/{}.jpg", range(10, 40), people=0)
    _, held_out = hold_out([colour, clip("night/{}.png", range(100), sensor="thermal")])
    assert sum(len(still.people_xyxy) for still in held_out if still.rgb) == 2
    assert sum(bool(still.thermal) for still in held_out) == 20


@given(
    lengths=st.lists(st.integers(10, 60), min_size=1, max_size=8),
    share=st.floats(0.1, 0.4),
    shuffler=st.randoms(use_true_random=True),
)
def test_held_out_frames_are_never_interleaved_with_training_ones(lengths, share, shuffler):
    clips = [clip(f"set/rgb/view{n}_{{}}.jpg", range(length)) for n, length in enumerate(lengths)]
    stills = shuffler.sample([still for each in clips for still in each], sum(lengths))
    (training,), held_out = hold_out([stills], share)
    assert sorted(paths_of(training + held_out)) == sorted(paths_of(stills))
    assert share / 2 <= len(held_out) / len(stills) <= share * 2
    held = set(paths_of(held_out))
    assert held == set(paths_of(hold_out([stills[::-1]], share)[1]))
    for each in clips:
        is_held = [path in held for path in paths_of(each)]
        assert is_held == sorted(is_held)
