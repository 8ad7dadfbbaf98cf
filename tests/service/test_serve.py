"""`duskwatch serve` on a looping file, through its API."""

import json
import socket

import httpx
import psutil
import pytest
from websockets.exceptions import InvalidStatus

from service.demo.station import rails_zone
from tests.running import TOKEN, Service, duskwatch, guarding, refusal, wait_for, write_site


@pytest.fixture(scope="module")
def site(clip, tmp_path_factory):
    camera = {"rgb": clip / "rgb.mp4", "thermal": clip / "thermal.mp4", **guarding(rails_zone())}
    return write_site(tmp_path_factory.mktemp("site"), gate=camera)


@pytest.fixture(scope="module")
def service(site):
    service = Service(site.parent, "serve", site)
    try:
        wait_for(lambda: service.alarms("intrusion"))
        yield service
    finally:
        status = service.stop()
    assert status == 0
    assert "Traceback" not in service.log.read_text()


@pytest.mark.parametrize(
    "headers", [{}, {"Authorization": "Bearer wrong"}, {"Authorization": b"Bearer \xe9"}]
)
def test_every_described_route_but_two_needs_the_token(service, headers):
    with httpx.Client(base_url=service.address, headers=headers) as stranger:
        paths = stranger.get("/openapi.json").json()["paths"]
        open_paths = {
            path
            for path, methods in paths.items()
            for method in methods
            if stranger.request(method, path.format(id="x", name="gate")).status_code != 401
        }
    assert open_paths == {"/healthz", "/api/v1/session"} < set(paths)


@pytest.mark.parametrize(
    ("query", "headers", "status"),
    [("", {}, 401), ("", {"Authorization": "Bearer wrong"}, 401), ("?after=999999", None, 409)],
)
def test_a_socket_is_refused_without_the_token_or_past_the_newest_event(
    service, query, headers, status
):
    with pytest.raises(InvalidStatus) as refused, service.events(query, headers):
        pass
    assert refused.value.response.status_code == status


def test_a_cookie_works_only_from_the_dashboards_own_origin(service):
    with httpx.Client(base_url=f"{service.address}/api/v1") as browser:
        assert browser.post("/session", json={"secret": "1.guess"}).status_code == 401
        assert "HttpOnly" in browser.post("/session", json={"secret": TOKEN}).headers["set-cookie"]
        assert browser.get("/alarms", headers={"Origin": service.address}).status_code == 200
        assert browser.get("/alarms", headers={"Origin": "http://127.0.0.1:1"}).status_code == 403


def test_a_socket_resumes_with_no_gap_and_agrees_with_the_pages(service):
    alarm = service.alarms("intrusion")[-1]
    assert service.api.get("/events?after=999999").status_code == 409
    with service.events() as socket_:
        first = json.loads(socket_.recv(10))
    assert service.api.post(f"/alarms/{alarm['id']}/acknowledge").json()["state"] == "acknowledged"
    paged = service.api.get("/events").json()["items"]
    with service.events(f"?after={first['seq']}") as socket_:
        assert [first] + [json.loads(socket_.recv(10)) for _ in paged[1:]] == paged
    assert [event["seq"] for event in paged] == list(range(1, len(paged) + 1))
    assert "duskwatch.alarm.acknowledged" in [event["type"] for event in paged]


def test_a_file_plays_at_its_own_speed_in_a_loop_and_says_it_is_learning(service):
    def trespassing():
        return any(t["alarming"] for t in service.api.get("/cameras/gate/frame").json()["tracks"])

    for _ in range(2):
        wait_for(trespassing)
        wait_for(lambda: not trespassing())
    camera = service.camera()
    assert camera["fps"] <= 11
    assert (camera["alignment"], camera["behaviour"]["learning"]) == ("assumed", True)
    assert "taken as registered" in service.log.read_text()


@pytest.mark.parametrize(
    ("method", "path", "content", "status"),
    [
        ("POST", "/alarms/unknown/acknowledge", None, 404),
        ("GET", "/alarms/..%2Ftoken/snapshot", None, 404),
        ("GET", "/cameras/unknown/frame", None, 404),
        ("GET", "/alarms?cursor=" + "9" * 30, None, 422),
        ("GET", "/events?after=" + "9" * 30, None, 409),
        pytest.param("POST", "/session", b" " * 20_000, 413, id="huge"),
    ],
)
def test_a_bad_request_is_refused(service, method, path, content, status):
    assert service.api.request(method, path, content=content).status_code == status


def test_it_listens_on_loopback_alone(service):
    connections = psutil.Process(service.process.pid).net_connections()
    assert [c.laddr.ip for c in connections if c.status == "LISTEN"] == ["127.0.0.1"]


def test_a_busy_port_or_data_folder_gets_one_message(service, site):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"port {port} is already in use" in refusal(duskwatch("serve", site, "--port", port))
    assert "another Duskwatch is using" in refusal(duskwatch("serve", site, "--port", 0))


def test_a_missing_file_or_site_gets_one_message(tmp_path):
    assert "cannot read" in refusal(duskwatch("serve", tmp_path / "site.yaml"))
    site = write_site(tmp_path, gate={"rgb": "gone.mp4"})
    assert "gone.mp4 does not exist" in refusal(duskwatch("serve", site))


def test_with_no_token_given_one_is_made_and_kept_private(start_service, site, tmp_path):
    service = start_service("serve", site, "--data", tmp_path / "data", token="")
    file = tmp_path / "data/token"
    own = {"Authorization": f"Bearer {file.read_text().strip()}"}
    assert file.stat().st_mode & 0o077 == 0
    assert service.api.get("/alarms").status_code == 401
    assert service.api.get("/alarms", headers=own).status_code == 200
    assert file.read_text().strip() not in service.log.read_text()


@pytest.mark.parametrize("harm", [psutil.Process.kill, psutil.Process.suspend])
def test_a_dead_or_hung_worker_is_a_fault_and_is_replaced(start_service, site, tmp_path, harm):
    service = start_service("serve", site, "--data", tmp_path / "data")
    wait_for(lambda: service.camera()["live"])
    harm(max(psutil.Process(service.process.pid).children(), key=lambda p: p.memory_info().rss))
    assert service.api.get("/cameras/gate/frame").status_code == 404
    (fault,) = wait_for(lambda: [alarm for alarm in service.alarms("fault") if alarm["ended_at"]])
    assert "stopped" in fault["reason"]
    assert service.api.get("/cameras/gate/frame").json()["age_s"] < 2
