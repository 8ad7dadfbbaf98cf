import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings
from playwright.sync_api import sync_playwright

from service.weights import load_detector
from tests.footage import CLIP_STARTS_S, write_platform_clip
from tests.running import Service

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI installs everything, so there a skip is a failure."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"Skipped in CI: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def data():
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("needs the research footage in ../shared/data")
    return folder


@pytest.fixture(scope="session")
def program():
    return lambda name: shutil.which(name) or pytest.skip(f"needs {name} on the PATH")


@pytest.fixture(scope="session")
def detector():
    return load_detector()


@pytest.fixture(scope="session")
def clip(tmp_path_factory):
    """Six simulated seconds, in which someone climbs down on to the rails."""
    return write_platform_clip(tmp_path_factory.mktemp("clip"), CLIP_STARTS_S, duration_s=6)


@pytest.fixture
def page(program):
    chromium = program("chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        page, errors = browser.new_page(), []
        page.on("pageerror", lambda error: errors.append(error))
        yield page
        browser.close()
    assert errors == []


@pytest.fixture
def start_service(tmp_path):
    started = []

    def start(*arguments, **options):
        started.append(Service(tmp_path, *arguments, **options))
        return started[-1]

    yield start
    for service in started:
        service.stop()
