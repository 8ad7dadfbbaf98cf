from pathlib import Path

import pytest

from service.config.reading import read_site
from service.config.site import SourceSettings
from service.errors import InputError

SITE = """\
cameras:
  platform-1:
    rgb: rtsp://admin:hunter2@camera.example/Streaming/Channels/102
    thermal: {url: night.mp4}
    zones:
      rails: [[0.0, 0.6], [1.0, 0.6], [1.0, 1.0], [0.0, 1.0]]
    rules:
      - {kind: intrusion, zone: rails}
"""


def read(tmp_path, text, encoding="utf-8"):
    (tmp_path / "site.yaml").write_bytes(text.encode(encoding))
    return read_site(tmp_path / "site.yaml")


def test_files_are_found_beside_the_site_file(tmp_path):
    assert read(tmp_path, SITE).cameras["platform-1"].thermal.path == tmp_path / "night.mp4"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(tmp_path, encoding):
    assert read(tmp_path, SITE.replace("\n", "\r\n"), encoding) == read(tmp_path, SITE)


def test_names_may_be_numbers(tmp_path):
    site = read(tmp_path, SITE.replace("platform-1", "7").replace("rails", "2"))
    assert site.cameras["7"].rules[0].zone == "2"


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("cameras:", "camera:", "line 1: unknown key 'camera'; did you mean 'cameras'?"),
        ("thermal:", "termal:", "line 4: unknown key 'termal'; did you mean 'thermal'?"),
        ("rgb:", "Colour:", "line 3: unknown key 'Colour'; did you mean 'rgb'?"),
        ("{url:", "{uri:", "line 4: unknown key 'uri'; did you mean 'url'?"),
        ("zone: r", "zones: r", "line 8: unknown key 'zones'; did you mean 'zone'?"),
        ("zones:", "xyzzy:", "line 5: unknown key 'xyzzy'; the keys here are rgb, thermal"),
        ("zone: rails", "zone: rail", "there is no zone 'rail' (this camera's zones: rails)"),
        (
            "[1.0, 0.6], [1.0, 1.0]",
            "[1.0, 1.0], [1.0, 0.6]",
            "line 6: cameras.platform-1.zones.rails: the zone crosses itself",
        ),
        (
            "intrusion",
            "intruder",
            "line 8: cameras.platform-1.rules.0.kind: Input should be 'intrusion'",
        ),
        ("thermal:", "rgb:", 'line 4: found duplicate key "rgb"'),
        ("    zones", "\tzones", "line 5"),
        ("platform-1", "../up", "a camera's name is"),
        ("rtsp:", "ftp:", "line 3: cameras.platform-1.rgb.url: a source is an rtsp://"),
        (
            "    zones:",
            "    calibration: gone.json\n    zones:",
            "line 5: cameras.platform-1.calibration: cannot read",
        ),
        ("cameras:", "version: 2\ncameras:", "line 1: version"),
        pytest.param(SITE, "", "holds no settings", id="empty"),
        pytest.param(SITE, "[" * 5000, "nested too deeply", id="deep"),
        pytest.param(SITE, "#" * 2_000_000, "over 1,000,000 bytes", id="huge"),
    ],
)
def test_a_mistake_is_named_and_no_password_is(tmp_path, right, wrong, message):
    with pytest.raises(InputError) as caught:
        read(tmp_path, SITE.replace(right, wrong))
    assert message in str(caught.value)
    assert "hunter2" not in str(caught.value)


@pytest.mark.parametrize(
    "source",
    [
        "rtsp://admin:p#s@!%@camera.example/1",
        "rtsp://admin:p%23s%40%21%25@camera.example/1",
        {"url": "rtsp://camera.example/1", "username": "admin", "password": "p#s@!%"},
    ],
)
def test_a_password_is_encoded_exactly_once(source):
    settings = SourceSettings.model_validate(source)
    assert settings.address == "rtsp://admin:p%23s%40%21%25@camera.example/1"
    assert "p#s" not in repr(settings)


def test_the_reference_in_the_manual_is_a_valid_site(tmp_path):
    manual = (Path(__file__).parents[2] / "docs/configuration.md").read_text()
    site, calibration = (
        manual.split(f"```{kind}\n")[1].split("```")[0] for kind in ("yaml", "json")
    )
    (tmp_path / "platform-1.json").write_text(calibration)
    assert read(tmp_path, site).cameras["platform-1"].calibration.rgb_size == (1280, 720)
