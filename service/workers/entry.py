"""Checks and endings that run in other processes, so that none loads another's libraries."""

import os
import threading

from service.config.site import CameraSettings, DetectorSettings


def check_files(settings: CameraSettings) -> None:
    """Raise an `InputError` if one of a camera's recordings cannot be played."""
    from service.cameras.recordings import Recording

    Recording(settings.files, settings.fps)


def check_detector(model: DetectorSettings) -> None:
    """Raise an `InputError` if a worker could not load the detector."""
    from service.weights import load_detector

    load_detector(model.detector, provider=model.provider)


def die_with_thread(failure: threading.ExceptHookArgs) -> None:
    """A dead thread would leave a camera unwatched; a dead process is noticed."""
    threading.__excepthook__(failure)
    os._exit(1)
