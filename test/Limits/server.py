# RUN: %python %s %t
"""tile-lsp-server marks a text that is past a limit, and goes on."""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

from by_value import find_tool
from refusals import to_bytecode

DEPTH = 100_000
URI = "file:///deep.mlir"


def frame(method: str, parameters: dict[str, Any], **more: int) -> bytes:
    text = json.dumps(
        {"jsonrpc": "2.0", "method": method, "params": parameters, **more}
    )
    return f"Content-Length: {len(text)}\r\n\r\n{text}".encode()


def edit(version: int, length: int, text: str) -> bytes:
    """Replaces the first `length` characters of the second line."""
    start, end = ({"line": 1, "character": column} for column in (0, length))
    change = {"range": {"start": start, "end": end}, "text": text}
    document = {"uri": URI, "version": version}
    return frame(
        "textDocument/didChange", {"textDocument": document, "contentChanges": [change]}
    )


file = Path(sys.argv[1])
file.write_bytes(to_bytecode("module {" * 300 + "}" * 300))
opened = {"uri": URI, "languageId": "mlir", "version": 1}
messages = [
    frame("initialize", {"capabilities": {}}, id=0),
    frame(
        "textDocument/didOpen",
        {"textDocument": {**opened, "text": f"#a =\n{'[' * DEPTH}unit\n"}},
    ),
    edit(2, DEPTH, ""),
    edit(3, 0, "[" * DEPTH),
    edit(4, DEPTH, "["),
    frame("mlir/convertFromBytecode", {"uri": file.as_uri()}, id=1),
    frame("shutdown", {}, id=2),
    frame("exit", {}),
]
printed = subprocess.check_output(
    [find_tool("tile-lsp-server")], input=b"".join(messages)
).decode()
answers = [
    json.loads(part.partition("\r\n\r\n")[2])
    for part in printed.split("Content-Length")[1:]
]
deep, mended, deep_again, unclosed = (
    answer["params"]["diagnostics"] for answer in answers if "method" in answer
)
assert deep == deep_again and len(deep) == 1, (deep, deep_again)
assert "brackets are nested more than 256 deep" in deep[0]["message"], deep
assert deep[0]["range"]["start"]["line"] == 1, deep
assert mended == [], mended
assert "expected ',' or ']'" in unclosed[0]["message"], unclosed
(converted,) = (answer for answer in answers if answer.get("id") == 1)
assert "regions are nested more than 256" in converted["error"]["message"], converted
