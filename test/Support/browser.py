"""Drives a headless Chromium over a pipe, with no network."""

import base64
import contextlib
import json
import os
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

FLAGS = [
    "--headless",
    "--no-sandbox",
    "--no-first-run",
    "--disable-gpu",
    "--disable-background-networking",
    "--disable-component-update",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--remote-debugging-pipe",
    "--window-size=1300,1000",
]


class Browser:
    def __init__(self, commands: IO[bytes], replies: IO[bytes]) -> None:
        self._commands, self._replies = commands, replies
        self._buffer = b""
        self._count = 0
        self._session: dict[str, str] = {}
        target = self.call("Target.createTarget", url="about:blank")
        self._session = self.call("Target.attachToTarget", **target, flatten=True)
        self.call("Page.enable")

    def _receive(self) -> Any:
        while b"\0" not in self._buffer:
            chunk = os.read(self._replies.fileno(), 1 << 20)
            assert chunk, "Chromium has exited"
            self._buffer += chunk
        message, _, self._buffer = self._buffer.partition(b"\0")
        return json.loads(message)

    def _send(self, method: str, params: dict[str, Any]) -> None:
        self._count += 1
        message = {"id": self._count, "method": method, "params": params}
        self._commands.write(json.dumps(message | self._session).encode() + b"\0")
        self._commands.flush()

    def call(self, method: str, **params: Any) -> Any:
        self._send(method, params)
        while (reply := self._receive()).get("id") != self._count:
            pass
        assert "error" not in reply, reply
        return reply["result"]

    def load(self, page: Path) -> None:
        self._send("Page.navigate", {"url": page.resolve().as_uri()})
        while self._receive().get("method") != "Page.loadEventFired":
            pass

    def evaluate(self, script: str) -> Any:
        reply = self.call("Runtime.evaluate", expression=script, returnByValue=True)
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")

    def set_theme(self, theme: str) -> None:
        feature = {"name": "prefers-color-scheme", "value": theme}
        self.call("Emulation.setEmulatedMedia", features=[feature])

    def save_screenshot(self, path: Path) -> None:
        path.write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))


@contextlib.contextmanager
def open_browser() -> Iterator[Browser]:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        # Chromium reads descriptor 3 and writes descriptor 4.
        shell = ["sh", "-c", 'exec chromium "$@" 3<&0 4>&1 <&- >&2', "sh"]
        with subprocess.Popen(
            [*shell, *FLAGS, f"--user-data-dir={home}"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            # It hangs with the runtime that a sanitized build preloads.
            env={**os.environ, "HOME": home, "LD_PRELOAD": ""},
        ) as process:
            assert process.stdin and process.stdout
            try:
                yield Browser(process.stdin, process.stdout)
            finally:
                process.terminate()
