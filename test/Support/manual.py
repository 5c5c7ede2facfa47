"""Reads the manual: README.md and the pages under docs/."""

import re
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

_FENCE = re.compile(r"^( *)```(.*)\n((?s:.*?))^\1```$", re.MULTILINE)
_LINK = re.compile(r"\]\(([^)\s]+)\)")


@dataclass(frozen=True)
class Block:
    line: int
    language: str
    text: str


@dataclass(frozen=True)
class Page:
    path: Path
    blocks: list[Block]
    # All that is not in a block.
    prose: str

    @classmethod
    def read(cls, path: Path) -> "Page":
        text = path.read_text(encoding="utf-8")
        blocks = [
            Block(
                text.count("\n", 0, fence.start()) + 1,
                fence[2],
                re.sub(f"(?m)^{fence[1]}", "", fence[3]),
            )
            for fence in _FENCE.finditer(text)
        ]
        prose = _FENCE.sub("", text)
        assert "```" not in prose, f"{path}: a block is not closed"
        return cls(path, blocks, prose)

    def __str__(self) -> str:
        return str(self.path.relative_to(ROOT))

    @property
    def is_generated(self) -> bool:
        return self.path.parent.name == "reference"

    def get_links(self) -> list[str]:
        return _LINK.findall(re.sub(r"`[^`]*`", "", self.prose))


def get_pages() -> list[Page]:
    paths = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
    return [Page.read(path) for path in paths]


def read_files(*folders: str) -> dict[Path, str]:
    """The text of each file below `folders`, which are relative to the root."""
    return {
        path: path.read_text(encoding="utf-8", errors="replace")
        for folder in folders
        for path in sorted((ROOT / folder).rglob("*"))
        if path.is_file()
    }
