"""Where a set's pictures are, which sensor they are from, and which one a label means."""

from collections import defaultdict
from collections.abc import Collection
from pathlib import Path, PureWindowsPath

from models.datasets.files import find, find_below, name_within
from models.datasets.images import IMAGE_SUFFIXES, are_grey, list_images
from models.datasets.still import DatasetError, Still

SENSORS = ("rgb", "thermal")
# As YOLO and COCO, VOC, MOT and CVAT's Darknet export name them.
PLAIN_FOLDERS = ("images", "jpegimages", "img1", "obj_*_data")


class Pictures:
    """A set's pictures of the given sensors, paired by name, as stills with no labels."""

    def __init__(self, folder: Path, sensors: Collection[str]) -> None:
        if not folder.is_dir():
            raise DatasetError(f"{folder} is not a folder")
        self.folder = folder
        homes = {sensor: found[0] for sensor in SENSORS if (found := find(folder, sensor))}
        named = {s: _by_name(homes[s], _all_in(homes[s])) for s in sensors if s in homes}
        if not homes:
            named = _plain_pictures(folder, sensors)
        named = {sensor: paths for sensor, paths in named.items() if paths}
        if not named:
            raise DatasetError(f"no pictures in {' or '.join(str(folder / s) for s in sensors)}")
        self.stills: list[Still] = []
        self._label_files: dict[int | str, Path] = {}
        self._by_ending: dict[str, list[Still]] = defaultdict(list)
        for name in sorted(set().union(*named.values())):
            rgb, thermal = (named.get(sensor, {}).get(name) for sensor in SENSORS)
            lacking = [homes[sensor] for sensor in named if name not in named[sensor]]
            faults = tuple(f"{rgb or thermal} has no partner in {home}" for home in lacking)
            self.stills.append(Still(name, rgb, thermal, faults=faults))
            for ending in {*_endings(name), *_endings(name.casefold())}:
                self._by_ending[ending].append(self.stills[-1])

    def _named(self, name: str) -> Still | None:
        """The picture whose path shares the longest ending with a name that has no suffix."""
        for ending in _endings(name):
            for spelling in (ending, ending.casefold()):
                found = self._by_ending.get(spelling, [])
                found = [still for still in found if still.image_id == ending] or found
                if len(found) > 1:
                    first, second = (still.reference for still in found[:2])
                    raise DatasetError(f"the labels for {name} could mean {first} or {second}")
                if found:
                    return found[0]
        return None

    def called(self, file_name: str, subset: str = "") -> Still | None:
        """The picture for a file name in a label, which may be a path on another machine."""
        path = PureWindowsPath(file_name)
        if not path.name:
            return None
        names = (PureWindowsPath(subset, path.parent, end) for end in (path.stem, path.name))
        return next(filter(None, (self._named(name.as_posix()) for name in names)), None)

    def of_label_file(self, path: Path, file_name: str = "") -> Still:
        """The picture that a file of labels is named after or, failing that, that it names."""
        still = self._named(name_within(Path(path.anchor), path)) or self.called(file_name)
        if still is None:
            raise DatasetError(f"{path} has no picture")
        if (first := self._label_files.setdefault(still.image_id, path)) != path:
            raise DatasetError(f"{first} and {path} both label {still.reference}")
        return still


def beside_pictures(folder: Path, suffix: str) -> list[Path]:
    """A set's files with a suffix that lie beside a picture of the same stem."""
    for name in (*SENSORS, *PLAIN_FOLDERS):
        paths = [path for home in find(folder, name) for path in _all_in(home)]
        if twins := _twins(paths, suffix):
            return twins
    return _twins(list_images(folder), suffix)


def _twins(paths: list[Path], suffix: str) -> list[Path]:
    spellings = ([path.with_suffix(suffix), path.with_suffix(suffix.upper())] for path in paths)
    return [twin for both in spellings if (twin := next(filter(Path.is_file, both), None))]


def _plain_pictures(folder: Path, sensors: Collection[str]) -> dict[str, dict[str, Path]]:
    """Pictures outside `rgb/` and `thermal/` are thermal if they are grey."""
    homes = find(folder, *PLAIN_FOLDERS) or [folder]
    paths = list_images(folder) if homes == [folder] else [p for h in homes for p in _all_in(h)]
    if not paths:
        return {}
    sensor, look = ("thermal", "grey") if are_grey(paths) else ("rgb", "in colour")
    if sensor not in sensors:
        raise DatasetError(
            f"the pictures in {homes[0]} are {look}, so they count as {sensor}: "
            f"move them to {folder / next(iter(sensors))} to say otherwise"
        )
    return {sensor: _by_name(homes[0] if len(homes) == 1 else folder, paths)}


def _all_in(folder: Path) -> list[Path]:
    return find_below(folder, IMAGE_SUFFIXES)


def _by_name(folder: Path, paths: list[Path]) -> dict[str, Path]:
    named: dict[str, Path] = {}
    for path in paths:
        if (first := named.setdefault(name_within(folder, path), path)) != path:
            raise DatasetError(f"{first} and {path.name} share a stem: keep one of them")
    return named


def _endings(name: str) -> list[str]:
    """`a/b/c`, `b/c` and `c`."""
    parts = name.split("/")
    return ["/".join(parts[start:]) for start in range(len(parts))]
