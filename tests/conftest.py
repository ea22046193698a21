import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
SHARED = ROOT.parent / "shared"


def shared(path):
    if not (SHARED / path).exists():
        pytest.skip(f"../shared/{path} is not beside this checkout")
    return SHARED / path


@pytest.fixture(scope="session")
def seeing_sound_data():
    return shared("data/seeing-sound")


@pytest.fixture(scope="session")
def office_sounds():
    return shared("data/office-sounds")


def clean_environment():
    """Without the test process's settings and database."""
    dropped = {"DJANGO_SETTINGS_MODULE", "DJANGO_ALLOW_ASYNC_UNSAFE", "EARMARK_DATABASE_URL"}
    dropped.add("PYTHONDONTWRITEBYTECODE")  # Compiling anew is a third of a short command.
    return {name: value for name, value in os.environ.items() if name not in dropped}


def run_earmark(*args, home=None, check=True, env=None, **options):
    """Run the real command in a process of its own."""
    environment = clean_environment() | ({"EARMARK_HOME": str(home)} if home else {})
    done = subprocess.run(
        [sys.executable, "-m", "earmark.cli", *map(str, args)],
        env=environment | (env or {}),
        capture_output=True,
        text=True,
        **options,
    )
    assert "Traceback" not in done.stderr, done.stderr
    assert not check or done.returncode == 0, done.stderr
    return done


@pytest.fixture(scope="session")
def chromium():
    """A Playwright browser."""
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        pytest.skip("Chromium is not on PATH")
    from playwright.sync_api import sync_playwright

    # Playwright's event loop would make Django refuse database calls in later tests.
    os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=["--disable-quic"])
        yield browser
        browser.close()


def build_front_end():
    subprocess.run(["node", "build.js"], cwd=ROOT / "frontend", check=True)


def pytest_xdist_setupnodes():
    """Before any worker starts, or one would serve the files that another is rewriting."""
    build_front_end()


def pytest_collection_modifyitems(items):
    """Files that start browsers, servers or commands go first, so that workers end together."""

    def is_slow(item):
        return "chromium" in item.fixturenames or {"Site", "run_earmark"} & vars(item.module).keys()

    slow = {item.path for item in items if is_slow(item)}
    items.sort(key=lambda item: (item.path not in slow, item.path))


def pytest_sessionfinish(session):
    skipped = session.config.pluginmanager.get_plugin("terminalreporter").stats.get("skipped")
    if skipped and os.environ.get("CI"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
