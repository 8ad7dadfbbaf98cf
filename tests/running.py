"""Runs Duskwatch, and the servers around it, as users do. Everything stays on loopback."""

import json
import os
import re
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import httpx
from websockets.sync.client import connect

COMMAND = Path(sys.executable).parent / "duskwatch"
TOKEN = "a-token-for-tests"


def duskwatch(*arguments, **options):
    command = [COMMAND, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=300, **options)


def refusal(result):
    """The one message that bad input earned."""
    assert result.returncode == 2, result.stderr
    (message,) = result.stderr.splitlines()
    return message


def wait_for(condition, timeout_s=40):
    deadline_s = time.monotonic() + timeout_s
    while not (value := condition()):
        assert time.monotonic() < deadline_s, "timed out"
        time.sleep(0.1)
    return value


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def write_site(folder, **cameras):
    (folder / "site.yaml").write_text(json.dumps({"cameras": cameras}, default=str))
    return folder / "site.yaml"


def guarding(corners, name="rails"):
    return {"zones": {name: corners}, "rules": [{"kind": "intrusion", "zone": name}]}


class Service:
    def __init__(self, folder, *arguments, port=0, token=TOKEN):
        self.log = folder / f"service-{time.monotonic_ns()}.log"
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                [COMMAND, *arguments, "--port", str(port)],
                stdout=log,
                stderr=log,
                env=os.environ | {"DUSKWATCH_TOKEN": token},
            )
        self.link, port = wait_for(self._announced).group(0, 1)
        self.port, self.address = int(port), f"http://127.0.0.1:{port}"
        self._headers = {"Authorization": f"Bearer {TOKEN}"}
        self.api = httpx.Client(
            base_url=f"{self.address}/api/v1", headers=self._headers, timeout=30
        )

    def _announced(self):
        assert self.process.poll() is None, self.log.read_text()
        return re.search(r"http://127\.0\.0\.1:(\d+)\S*(?=\n)", self.log.read_text())

    def alarms(self, kind=None):
        items = self.api.get("/alarms").json()["items"]
        return [alarm for alarm in items if kind in (None, alarm["kind"])]

    def camera(self):
        return self.api.get("/status").json()["cameras"][0]

    def events(self, query="?after=0", headers=None):
        address = f"ws://127.0.0.1:{self.port}/api/v1/events{query}"
        headers = self._headers if headers is None else headers
        return connect(address, additional_headers=headers, open_timeout=30, proxy=None)

    def stop(self):
        self.api.close()
        self.process.terminate()
        return self.process.wait(20)


@contextmanager
def background(*command):
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def rtsp_server(mediamtx, ffmpeg, folder, clip, password, port=None):
    """MediaMTX, looping a clip's two sensors for the user `viewer`. Gives each one's address."""
    port = port or free_port()
    settings = dict.fromkeys(("rtmp", "hls", "webrtc", "srt"), False) | {
        "rtspAddress": f"127.0.0.1:{port}",
        "rtspTransports": ["tcp"],
        "authInternalUsers": [
            {"user": "camera", "pass": "feed", "permissions": [{"action": "publish"}]},
            {"user": "viewer", "pass": password, "permissions": [{"action": "read"}]},
        ],
        "paths": {"all_others": {}},
    }
    (folder / "mediamtx.yml").write_text(json.dumps(settings))
    feed, sensors = [ffmpeg, "-nostdin", "-v", "fatal"], ("rgb", "thermal")
    for sensor in sensors:
        feed += ["-re", "-stream_loop", "-1", "-i", clip / f"{sensor}.mp4"]
    for index, sensor in enumerate(sensors):
        feed += ["-map", f"{index}:v", "-c", "copy", "-f", "rtsp", "-rtsp_transport", "tcp"]
        feed += [f"rtsp://camera:feed@127.0.0.1:{port}/{sensor}"]
    with ExitStack() as running:
        running.enter_context(background(mediamtx, folder / "mediamtx.yml"))
        wait_for(lambda: _listens(port))
        running.enter_context(background(*feed))
        yield {sensor: f"rtsp://127.0.0.1:{port}/{sensor}" for sensor in sensors}


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
