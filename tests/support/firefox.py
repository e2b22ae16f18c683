"""Firefox as Debian ships it, which Playwright can't drive, through its own protocol, Marionette."""

import json
import socket
import subprocess
from contextlib import contextmanager

from support.browsers import Tab, program
from support.serving import wait_for

_ENTER = "\ue007"  # as WebDriver spells it
_PREFERENCES = {
    "marionette.port": 0,
    "browser.shell.checkDefaultBrowser": False,
    # Fewer processes and fewer frames, for less processor time.
    "dom.ipc.processPrelaunch.enabled": False,
    "dom.ipc.keepProcessesAlive.web": 1,
    "dom.ipc.processCount": 1,
    "fission.autostart": False,
    "layout.frame_rate": 5,
    "ui.prefersReducedMotion": 1,
    "network.dns.disabled": True,  # so that it can call nobody; the tests' servers have no names
    "network.proxy.type": 0,
}


class Firefox:
    def __init__(self, stream):
        self._stream = stream
        self._receive()  # its greeting
        self.send("WebDriver:NewSession")
        self._first = self.send("WebDriver:GetWindowHandle")

    def send(self, command, **fields):
        message = json.dumps([0, 1, command, fields]).encode()
        self._stream.write(b"%d:%s" % (len(message), message))
        self._stream.flush()
        _, _, error, result = self._receive()
        assert not error, error
        return result.get("value", result) if isinstance(result, dict) else result

    def _receive(self):
        length = b""
        while (digit := self._stream.read(1)).isdigit():
            length += digit
        return json.loads(self._stream.read(int(length)))

    def block_storage(self, is_blocked):
        """As the setting "Block all cookies" does."""
        self.send("Marionette:SetContext", value="chrome")
        script = f"Services.prefs.setIntPref('network.cookie.cookieBehavior', {2 if is_blocked else 0})"
        self.send("WebDriver:ExecuteScript", script=script)
        self.send("Marionette:SetContext", value="content")

    @contextmanager
    def tab(self):
        yield FirefoxTab(self)
        for handle in set(self.send("WebDriver:GetWindowHandles")) - {self._first}:
            self.send("WebDriver:SwitchToWindow", handle=handle)
            self.send("WebDriver:CloseWindow")
        self.send("WebDriver:SwitchToWindow", handle=self._first)
        self.block_storage(False)


class FirefoxTab(Tab):
    def __init__(self, browser):
        self._browser, self._handle = browser, browser.send("WebDriver:NewWindow", type="tab")["handle"]

    def _send(self, command, **fields):
        if self._browser.send("WebDriver:GetWindowHandle") != self._handle:
            self._browser.send("WebDriver:SwitchToWindow", handle=self._handle)
        return self._browser.send(f"WebDriver:{command}", **fields)

    def go(self, url):
        self._send("Navigate", url=url)

    def reload(self):
        self._send("Refresh")

    def run(self, script):
        return self._send("ExecuteScript", script=script)

    def type(self, selector, text):
        self.run(f"const field = document.querySelector({json.dumps(selector)}); field.focus(); field.select()")
        self.upload(selector, text.replace("\n", _ENTER))

    def upload(self, selector, keys):
        """WebDriver chooses a file by typing its path."""
        [id] = self._send("FindElement", using="css selector", value=selector).values()
        self._send("ElementSendKeys", id=id, text=str(keys))

    def new_tab(self):
        return FirefoxTab(self._browser)

    def block_storage(self):
        self._browser.block_storage(True)


@contextmanager
def running_firefox(profile):
    lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in _PREFERENCES.items())
    (profile / "user.js").write_text("".join(lines))
    options = ["--headless", "--marionette", "--remote-allow-system-access", "--no-remote", "--profile", profile]
    port = profile / "MarionetteActivePort"
    with subprocess.Popen([program("firefox-esr"), *options], stderr=subprocess.DEVNULL) as process:
        try:
            wait_for(lambda: port.exists() and port.read_text())
            with socket.create_connection(("127.0.0.1", int(port.read_text())), 120) as connection:
                yield Firefox(connection.makefile("rwb"))
        finally:
            process.terminate()
