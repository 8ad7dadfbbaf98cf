"""The whole service, with a real RTSP server and a real browser."""

import json
import re

import psutil
import pytest
from playwright.sync_api import expect

from tests.footage import read_video, write_video
from tests.running import TOKEN, free_port, guarding, rtsp_server, wait_for, write_site

PASSWORD = "p#ss@w!rd"
FLOOR = [[0, 0.6], [1, 0.6], [1, 1], [0, 1]]
expect.set_options(timeout=30_000)


@pytest.fixture
def cameras(program, tmp_path):
    """Serves a clip over RTSP for as long as its context lasts."""
    programs = program("mediamtx"), program("ffmpeg")
    return lambda clip, **options: rtsp_server(*programs, tmp_path, clip, PASSWORD, **options)


def signed_in(addresses, password=PASSWORD):
    return {
        s: {"url": url, "username": "viewer", "password": password} for s, url in addresses.items()
    }


def running(processes):
    return [p for p in processes if p.is_running() and p.status() != psutil.STATUS_ZOMBIE]


def test_an_alarm_through_smoke_reaches_everyone_and_its_acknowledgement_survives_sigkill(
    data, cameras, start_service, page, tmp_path
):
    zone_name = "<b>floor</b>"
    with cameras(data / "video/m3svd-smoke") as addresses:
        site = write_site(tmp_path, yard=signed_in(addresses) | guarding(FLOOR, zone_name))
        service = start_service("serve", site)
        page.goto(service.address)
        page.get_by_label("Token").fill(TOKEN)
        page.get_by_role("button", name="Sign in").click()
        with service.events() as socket:
            while (alarm := json.loads(socket.recv(60))["data"])["kind"] != "intrusion":
                pass
        row = page.locator(f'[data-id="{alarm["id"]}"]')
        expect(row).to_contain_text(f"A person is in the zone “{zone_name}”")
        expect(row.locator("img")).to_have_js_property("naturalWidth", 1280)
        expect(page.locator("figcaption")).to_have_text(["Colour", "Thermal"])
        expect(page.locator(".facts")).to_contain_text("Behaviour: still learning")
        expect(page.locator("#simulated")).to_be_hidden()
        row.get_by_role("button", name="Acknowledge").click()
        expect(row).to_contain_text(re.compile(r"Acknowledged \d"))

        workers = psutil.Process(service.process.pid).children()
        service.process.kill()
        expect(page.locator("#banners")).to_contain_text("connection to Duskwatch is lost")
        wait_for(lambda: not running(workers))
        restarted = start_service("serve", site, port=service.port)
        assert restarted.api.get(f"/alarms/{alarm['id']}").json()["state"] == "acknowledged"
        assert restarted.api.get(restarted.address + alarm["snapshot"]).content[:2] == b"\xff\xd8"
        expect(page.locator("#banners")).to_be_empty()
        expect(page.locator(".state")).to_contain_text("Live")
        expect(row).to_contain_text(re.compile(r"Acknowledged \d"))


def test_someone_who_stays_through_a_restart_is_still_one_alarm(clip, start_service, tmp_path):
    write_video(tmp_path / "still.mp4", read_video(clip / "thermal.mp4", "gray")[45:46] * 20)
    site = write_site(tmp_path, gate={"thermal": "still.mp4", **guarding(FLOOR)})
    service = start_service("serve", site)
    (alarm,) = wait_for(service.alarms)
    acknowledged = service.api.post(f"/alarms/{alarm['id']}/acknowledge").json()
    service.process.kill()
    service.process.wait()
    restarted = start_service("serve", site)
    with restarted.events("") as socket, pytest.raises(TimeoutError):
        socket.recv(12)
    assert restarted.alarms() == [acknowledged]
    assert any(t["alarming"] for t in restarted.api.get("/cameras/gate/frame").json()["tracks"])


def test_a_camera_that_is_down_is_a_fault_that_clears_and_leaks_no_password(
    clip, cameras, start_service, tmp_path
):
    port = free_port()
    address = f"rtsp://viewer:{PASSWORD}@127.0.0.1:{port}/thermal"
    site = write_site(tmp_path, down={"thermal": address}, up={"thermal": clip / "thermal.mp4"})
    service = start_service("serve", site)
    (fault,) = wait_for(service.alarms)
    status = service.api.get("/status")
    assert fault["reason"] == "No picture from the thermal camera (Connection refused)."
    assert [(c["live"], len(c["faults"])) for c in status.json()["cameras"]] == [
        (False, 1),
        (True, 0),
    ]
    with cameras(clip, port=port):
        wait_for(lambda: service.alarms()[0]["ended_at"])
    assert len(service.alarms()) == 1
    assert not re.search("p(#|%23)ss", status.text + service.log.read_text())


def test_the_demo_opens_signed_in_and_raises_both_alarms(start_service, page):
    service = start_service("demo", token="")
    page.goto(service.link)
    expect(page.locator("#simulated")).to_contain_text("This scene is simulated")
    headings = ["Intrusion: platform-1", "Unusual behaviour: platform-1"]
    expect(page.locator(".alarm h3")).to_have_text(headings, timeout=90_000)
    expect(page.locator(".alarm").last).to_contain_text("A person ran")
    assert "code" not in page.url
