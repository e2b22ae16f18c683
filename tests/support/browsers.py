"""Driving the page in a real browser."""

import json
import os
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect
from support.serving import wait_for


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


class Tab:
    """The little that the tests which run in every browser need. Chromium's is below, and Firefox's in firefox.py."""

    def text(self, selector):
        script = "const one = document.querySelector(%s); return one && (one.value ?? one.innerText)"
        return self.run(script % json.dumps(selector))

    def wait(self, selector, text):
        wait_for(lambda: text in (self.text(selector) or ""))

    def click(self, selector):
        self.run(f"document.querySelector({json.dumps(selector)}).click()")


class ChromiumTab(Tab):
    def __init__(self, page):
        self._page = page
        self.go, self.reload, self.upload = page.goto, page.reload, page.set_input_files

    def run(self, script):
        return self._page.evaluate(f"() => {{ {script} }}")

    def type(self, selector, text):
        """In place of what is there."""
        self._page.locator(selector).select_text()
        self._page.keyboard.type(text)

    def new_tab(self):
        return ChromiumTab(self._page.context.new_page())

    def block_storage(self):
        self._page.add_init_script("""for (const name of ["localStorage", "sessionStorage"])
            Object.defineProperty(window, name, {get() { throw new DOMException("denied", "SecurityError") }})""")
