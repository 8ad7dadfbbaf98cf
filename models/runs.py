"""What all training runs share: how they report progress, and how one is told from another."""

import hashlib
from collections.abc import Callable, Sequence

from models.datasets import Still

# Told the steps done, the steps in all, and now and then a line worth keeping.
OnProgress = Callable[[int, int, str], None]


def fingerprint(settings: str, datasets: Sequence[Sequence[Still]]) -> str:
    digest = hashlib.sha256(settings.encode())
    for stills in datasets:
        for still in stills:
            files = [
                (path.name, path.stat().st_size) for path in (still.rgb, still.thermal) if path
            ]
            digest.update(repr(files).encode())
            digest.update(still.people_xyxy.tobytes() + b"/" + still.ignored_xyxy.tobytes())
    return digest.hexdigest()
