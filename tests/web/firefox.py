"""The system's Firefox over WebDriver BiDi. Playwright drives only builds of its own, or newer ones."""

import json
import os
import re
import subprocess
from contextlib import contextmanager, suppress
from itertools import count

from websockets.sync.client import connect

from tests.drivers import PATIENCE
from tests.web.support import eventually

ENTER, ESCAPE = "\ue006", "\ue00c"
_PREFERENCES = {
    "network.dns.disabled": True,  # It reaches nothing but the loopback address.
    "ui.primaryPointerCapabilities": 6,  # A mouse, which a headless one otherwise lacks.
    "browser.startup.page": 0,  # With the next three, no process is started for a page that is never used.
    "browser.newtabpage.enabled": False,
    "browser.newtab.preload": False,
    "dom.ipc.processPrelaunch.enabled": False,
    "intl.accept_languages": "en-US",
}
# The page may scroll to a growing answer's end in the same frame, so look again once that has been drawn.
_BRING_UP = """async (node) => {
  node.scrollIntoView({ block: "nearest" });
  for (const _ of [1, 2]) await new Promise(requestAnimationFrame);
  const { x, y, width, height } = node.getBoundingClientRect();
  return node.contains(document.elementFromPoint(x + width / 2, y + height / 2));
}"""


@contextmanager
def open_firefox(program, profile):
    lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});" for name, value in _PREFERENCES.items())
    (profile / "user.js").write_text("\n".join(lines))
    command = [program, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0"]
    env, log = {"PATH": os.environ["PATH"], "HOME": str(profile)}, profile / "log"
    with log.open("w") as out, subprocess.Popen(command, env=env, stdout=out, stderr=out) as process:
        try:
            address = eventually(lambda: re.search(r"(ws://\S+)\n", log.read_text()))[1]
            with connect(f"{address}/session", proxy=None, open_timeout=PATIENCE, max_size=None) as socket:
                yield Firefox(socket)
        finally:
            process.kill()


class Firefox:
    def __init__(self, socket):
        self.faults = []  # Script errors, and violations of the CSP.
        self._socket, self._numbers = socket, count(1)
        self.call("session.new", capabilities={})
        self.call("session.subscribe", events=["log.entryAdded"])
        report = (
            "() => addEventListener('securitypolicyviolation', (e) => console.error(e.violatedDirective))"
        )
        self.call("script.addPreloadScript", functionDeclaration=report)
        self.tab = self.call("browsingContext.create", type="tab")["context"]

    def call(self, method, **params):
        number = next(self._numbers)
        self._socket.send(json.dumps({"id": number, "method": method, "params": params}))
        while (reply := json.loads(self._socket.recv(PATIENCE))).get("id") != number:
            if reply["params"]["level"] == "error":
                self.faults.append(reply["params"]["text"])
        assert reply["type"] == "success", reply
        return reply["result"]

    def visit(self, url):
        self.call("browsingContext.navigate", context=self.tab, url=url, wait="complete")

    def reload(self):
        self.call("browsingContext.reload", context=self.tab, wait="complete")

    def expect(self, selector, texts):
        def shown():
            return [each["value"] for each in self._each(selector, "node.textContent.trim()")]

        with suppress(AssertionError):
            eventually(lambda: shown() == texts)
            return
        raise AssertionError(f"{selector} has {shown()}, not {texts}")

    def click(self, selector):
        """The last of the visible matches, with the mouse. BiDi does not scroll to it, and would click what covers it."""

        def reachable():
            found = self._each(selector, "node")
            return found and self._call_on(found[-1], _BRING_UP) and found[-1]

        target = eventually(reachable)
        origin = {"type": "element", "element": target}
        presses = [{"type": "pointerDown", "button": 0}, {"type": "pointerUp", "button": 0}]
        self._perform("pointer", [{"type": "pointerMove", "x": 0, "y": 0, "origin": origin}, *presses])

    def type(self, keys):
        self._perform("key", [{"type": kind, "value": key} for key in keys for kind in ("keyDown", "keyUp")])

    def attach(self, path):
        picker = self._evaluate("document.getElementById('picker')")
        self.call("input.setFiles", context=self.tab, element=picker, files=[str(path)])

    def _each(self, selector, value):
        found = f"[...document.querySelectorAll({json.dumps(selector)})]"
        return self._evaluate(f"{found}.filter((node) => node.checkVisibility()).map((node) => {value})")[
            "value"
        ]

    def _evaluate(self, expression):
        target = {"context": self.tab}
        return self.call("script.evaluate", expression=expression, target=target, awaitPromise=False)[
            "result"
        ]

    def _call_on(self, node, function):
        return self.call(
            "script.callFunction",
            functionDeclaration=function,
            arguments=[{"sharedId": node["sharedId"]}],
            target={"context": self.tab},
            awaitPromise=True,
        )["result"]["value"]

    def _perform(self, device, actions):
        source = {"type": device, "id": device, "actions": actions}
        self.call("input.performActions", context=self.tab, actions=[source])
