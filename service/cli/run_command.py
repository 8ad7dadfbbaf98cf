"""`run`: replay a recording."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from service.cli.camera_options import AnalysisRate, Mount, Zones, overlaid
from service.cli.presenting import DETECTOR_HELP, PROVIDER_HELP, Threads, progress_bar
from service.errors import InputError

if TYPE_CHECKING:
    from service.config.site import Site


def run(
    out: Annotated[Path, Option(help="The folder for the results.", file_okay=False)],
    rgb: Annotated[str | None, Option(help="A colour video, or a folder of pictures.")] = None,
    thermal: Annotated[str | None, Option(help="A thermal video, or a folder of pictures.")] = None,
    zone: Zones = None,
    calibration: Annotated[str | None, Option(help="A JSON file with the homography.")] = None,
    site: Annotated[Path | None, Option(help="Take the settings from this site file.")] = None,
    camera: Annotated[str | None, Option(help="The camera in the site file.")] = None,
    fps: AnalysisRate = None,
    mount: Mount = None,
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

    given = {"rgb": rgb, "thermal": thermal, "calibration": calibration, "fps": fps, "mount": mount}
    stored, usual = None, DetectorSettings()
    if site:
        usual = configured = read_site(site)
        camera = _choose_camera(configured, site, camera)
        stored = configured.cameras[camera]
    elif not (rgb or thermal):
        raise InputError("nothing to replay: give --rgb, --thermal or --site")
    settings = overlaid(stored, given, zone or [])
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
