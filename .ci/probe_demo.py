"""Fails unless the demo that writes to the given log serves its dashboard and tracks someone."""

import json
import re
import sys
import time
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import Request, urlopen


def fetch(address: str) -> bytes:
    with urlopen(Request(address, headers={"Authorization": "Bearer check"}), timeout=30) as reply:
        return bytes(reply.read())


if find_spec("torch"):
    sys.exit("PyTorch was installed without the train extra")
for _ in range(120):
    time.sleep(0.5)
    if link := re.search(r"http://127\.0\.0\.1:\d+", Path(sys.argv[1]).read_text()):
        for page in ("/", "/dashboard/main.js", "/dashboard/style.css"):
            fetch(link[0] + page)
        with suppress(HTTPError):  # no picture yet
            if json.loads(fetch(f"{link[0]}/api/v1/cameras/platform-1/frame"))["tracks"]:
                sys.exit()
sys.exit("The installed demo tracked nobody within a minute")
