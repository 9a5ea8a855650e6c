"""Fixtures for real browsers."""

import os
import shutil

import pytest


def program(*names):
    if found := next(filter(None, map(shutil.which, names)), None):
        return found
    return (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {names[0]} on the PATH")


@pytest.fixture(scope="module")
def playwright():
    """Not for the session: while it lasts, this thread has an event loop, which other tests do not expect."""
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=120_000)
    with sync_playwright() as playwright:
        yield playwright


@pytest.fixture(scope="module")
def chromium(playwright):
    path = program("chromium", "chromium-browser", "google-chrome")
    with playwright.chromium.launch(
        executable_path=path, args=["--disable-gpu", "--disable-quic"]
    ) as browser:
        yield browser


@pytest.fixture(scope="module")
def firefox(playwright):
    """An ordinary Firefox, which this channel drives by WebDriver BiDi."""
    path = program("firefox-esr", "firefox")
    with playwright.firefox.launch(channel="moz-firefox", executable_path=path) as browser:
        yield browser
