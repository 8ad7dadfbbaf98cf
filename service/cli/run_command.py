"""`run`: replay a recording."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from service.cli.presenting import DETECTOR_HELP, PROVIDER_HELP, Threads, progress_bar
from service.errors import InputError

if TYPE_CHECKING:
    from service.config.site import CameraSettings, Site


def run(
    out: Annotated[Path, Option(help="The folder for the results.", file_okay=False)],
    rgb: Annotated[str | None, Option(help="A colour video, or a folder of pictures.")] = None,
    thermal: Annotated[str | None, Option(help="A thermal video, or a folder of pictures.")] = None,
    zone: Annotated[
        list[str] | None,
        Option(help='An intrusion zone, "x,y x,y x,y", from 0 to 1. May be repeated.'),
    ] = None,
    calibration: Annotated[str | None, Option(help="A JSON file with the homography.")] = None,
    site: Annotated[Path | None, Option(help="Take the settings from this site file.")] = None,
    camera: Annotated[str | None, Option(help="The camera in the site file.")] = None,
    fps: Annotated[float | None, Option(help="Pairs analysed a second.", show_default="10")] = None,
    threads: Threads = 1,
    detector: Annotated[str | None, Option(help=DETECTOR_HELP, show_default="cnn")] = None,
    provider: Annotated[str | None, Option(help=PROVIDER_HELP, show_default="cpu")] = None,
    video: Annotated[bool, Option("--video", help="Also write annotated.mp4.")] = False,
) -> None:
    """Replay recordings, and write their tracks and alarms."""
    from service.config.reading import read_site
    from service.config.site import DetectorSettings
    from service.replay import replay
    from service.weights import load_detector

    given = {"rgb": rgb, "thermal": thermal, "calibration": calibration, "fps": fps}
    stored, usual = None, DetectorSettings()
    if site:
        usual = configured = read_site(site)
        camera = _choose_camera(configured, site, camera)
        stored = configured.cameras[camera]
    settings = _settings(stored, given, zone or [])
    with progress_bar() as progress:
        task = progress.add_task("Replaying", total=None)
        summary = replay(
            camera or "recording",
            settings,
            load_detector(detector or usual.detector, threads, provider or usual.provider),
            out,
            video=video,
            threads=threads,
            on_progress=lambda done, total: progress.update(task, completed=done, total=total),
        )
    if summary.damage:
        kept = f"The results of the {summary.frames} frames that could be read are in {out}"
        raise InputError(f"{'; '.join(summary.damage)}. {kept}")
    for notice in summary.notices:
        print(notice)
    print(
        f"Frames: {summary.frames}. Tracks: {summary.tracks}. Alarms: {summary.alarms}. "
        f"The results are in {out}"
    )


def _choose_camera(site: "Site", path: Path, camera: str | None) -> str:
    camera = camera or (next(iter(site.cameras)) if len(site.cameras) == 1 else "")
    if camera not in site.cameras:
        raise InputError(f"--camera must name a camera in {path}: {', '.join(site.cameras)}")
    return camera


def _settings(
    stored: "CameraSettings | None", given: dict[str, Any], zones: list[str]
) -> "CameraSettings":
    """The camera's settings: those of the site file, with the options laid over them."""
    from pydantic import ValidationError

    from service.config.reading import describe
    from service.config.site import CameraSettings

    fields: dict[str, Any] = dict(stored) if stored else {"zones": {}, "rules": []}
    if given["rgb"] or given["thermal"]:
        fields |= {"rgb": None, "thermal": None}
    elif not stored:
        raise InputError("nothing to replay: give --rgb, --thermal or --site")
    fields |= {key: value for key, value in given.items() if value is not None}
    for number, text in enumerate(zones, 1):
        name = "zone" if len(zones) == 1 else f"zone-{number}"
        fields["zones"] = fields["zones"] | {name: _corners(text)}
        fields["rules"] = [*fields["rules"], {"kind": "intrusion", "zone": name}]
    try:
        return CameraSettings.model_validate(fields)
    except ValidationError as error:
        first = error.errors()[0]
        option = "zone" if first["loc"][0] in ("zones", "rules") else first["loc"][0]
        raise InputError(describe(first | {"loc": (f"--{option}",)})) from None


def _corners(text: str) -> list[tuple[float, float]]:
    try:
        pairs = [
            corner.split(",") for corner in re.findall(r"[^\s;]+", re.sub(r"\s*,\s*", ",", text))
        ]
        return [(float(x), float(y)) for x, y in pairs]
    except ValueError:
        raise InputError(f'--zone: "{text}" is not corners such as "0,0.6 1,0.6 1,1 0,1"') from None
