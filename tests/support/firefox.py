"""Drives Firefox. Playwright needs a build of its own, so this speaks WebDriver BiDi."""

import json
import re
import shutil
import subprocess
from itertools import count

import pytest
from websockets.sync.client import connect

OFFLINE = 'user_pref("network.dns.disabled", true);\nuser_pref("network.proxy.type", 0);\n'


class Firefox:
    def __init__(self, socket):
        self._socket, self._ids = socket, count()
        self._has_page = False
        self.send("session.new", capabilities={})
        self.context = self.send("browsingContext.getTree")["contexts"][0]["context"]

    def send(self, method, **params):
        self._socket.send(json.dumps({"id": next(self._ids), "method": method, "params": params}))
        reply = json.loads(self._socket.recv(120))
        assert reply["type"] == "success", reply
        return reply["result"]

    def evaluate(self, expression):
        expression = f"(async () => JSON.stringify(await ({expression}) ?? null))()"
        target = {"context": self.context}
        done = self.send("script.evaluate", expression=expression, target=target, awaitPromise=True)
        assert done["type"] == "success", done
        return json.loads(done["result"]["value"])

    def open(self, url):
        if self._has_page:
            # A review writes its address after 100 ms, which Firefox would take for the next page's
            # arrival. Timers of one length fire in order.
            self.evaluate("new Promise(done => setTimeout(done, 100))")
        self._has_page = True
        self.send("browsingContext.navigate", context=self.context, url=url, wait="complete")

    def wait_for(self, selector):
        found = f"document.querySelector({selector!r})"
        self.evaluate(f"new Promise(done => setInterval(() => {found} && done(), 20))")

    def text(self, selector):
        return self.evaluate(f"document.querySelector({selector!r})?.innerText")

    def click(self, selector):
        x, y = self.evaluate(
            f"(box => [box.x + box.width / 2, box.y + box.height / 2].map(Math.round))"
            f"(document.querySelector({selector!r}).getBoundingClientRect())"
        )
        presses = [{"type": each, "button": 0} for each in ("pointerDown", "pointerUp")]
        self._act("pointer", [{"type": "pointerMove", "x": x, "y": y}, *presses])

    def press(self, key):
        self._act("key", [{"type": each, "value": key} for each in ("keyDown", "keyUp")])

    def _act(self, device, actions):
        source = {"type": device, "id": device, "actions": actions}
        self.send("input.performActions", context=self.context, actions=[source])


@pytest.fixture
def firefox(tmp_path):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    if not program:
        pytest.skip("firefox is not on PATH")
    (tmp_path / "user.js").write_text(OFFLINE)
    command = [program, "--headless", "--profile", tmp_path, "--remote-debugging-port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            found = next(filter(None, (re.search(r"ws://\S+", line) for line in process.stderr)))
            with connect(
                f"{found[0]}/session", proxy=None, open_timeout=120, max_size=None
            ) as link:
                yield Firefox(link)
        finally:
            process.kill()
