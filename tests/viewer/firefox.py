"""Drives the system's Firefox through Marionette, its own protocol, which Playwright lacks."""

import base64
import contextlib
import json
import socket
import subprocess
import time

# It picks its own port, and looks nothing up.
PREFERENCES = {"marionette.port": 0, "network.dns.disabled": True, "fission.autostart": False}
PATIENCE = 300  # Seconds. A busy machine is no failure.


class Firefox:
    """Each message is a length, a colon and that much JSON."""

    def __init__(self, stream):
        self._stream = stream
        self._read()  # Its greeting.
        self.call("NewSession", capabilities={}, timeouts={"script": PATIENCE * 1000})
        self.call("SetWindowRect", width=1440, height=986)

    def _read(self):
        length = b""
        while (byte := self._stream.read(1)) != b":":
            if not byte:
                raise ConnectionError("Firefox has gone")
            length += byte
        return json.loads(self._stream.read(int(length)))

    def call(self, command, **parameters):
        message = json.dumps([0, 0, f"WebDriver:{command}", parameters]).encode()
        self._stream.write(b"%d:%s" % (len(message), message))
        self._stream.flush()
        _, _, error, result = self._read()
        if error:
            raise RuntimeError(f"{error['message']}\n{error['stacktrace']}")
        return result

    def evaluate(self, function):
        """Calls a function as a script of the page, which sees its names, and waits for it."""
        script = """const script = document.createElement("script");
          script.textContent = `window.outcome = (async () => (${arguments[0]})())()`;
          document.head.appendChild(script).remove();
          return window.outcome;"""
        return self.call("ExecuteScript", script=script, args=[function])["value"]

    def open(self, address):
        self.call("Navigate", url=address)
        self.evaluate("() => opening")

    def screenshot(self):
        return base64.b64decode(self.call("TakeScreenshot", full=False)["value"])


@contextlib.contextmanager
def running(program, profile):
    lines = [f"user_pref({json.dumps(k)}, {json.dumps(v)});\n" for k, v in PREFERENCES.items()]
    (profile / "user.js").write_text("".join(lines))
    port = profile / "MarionetteActivePort"
    command = [program, "--headless", "--offline", "--marionette", "--profile", profile]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        deadline = time.monotonic() + PATIENCE
        while not (port.exists() and port.read_text()):
            assert process.poll() is None and time.monotonic() < deadline, "Firefox did not start"
            time.sleep(0.1)
        address = ("127.0.0.1", int(port.read_text()))
        with socket.create_connection(address, PATIENCE) as line, line.makefile("rwb") as stream:
            yield Firefox(stream)
    finally:
        process.terminate()
        process.wait()
