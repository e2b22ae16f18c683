"""Driving the page in a real browser."""

import os
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect


def program(name):
    if not (path := shutil.which(name)):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {name} on the PATH")
    return path


@contextmanager
def watched_page(browser, url):
    """Fails the test on a script's error in any tab, or on a request to anywhere else."""
    faults = []
    with browser.new_context() as context:
        context.on("weberror", lambda fault: faults.append(fault.error))
        context.on("request", lambda one: one.url.startswith("http://127.0.0.1:") or faults.append(one.url))
        page = context.new_page()
        page.goto(url)
        expect(page.locator("#example")).to_be_visible()
        yield page
    assert not faults


def add_entry(page, source, target):
    form = page.get_by_role("form", name="New entry")
    form.get_by_label("Term").fill(source)
    form.get_by_label("Translate as").fill(target)
    page.keyboard.press("Enter")
    expect(form.get_by_label("Term")).to_have_value("")
