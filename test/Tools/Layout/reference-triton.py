# REQUIRES: reference
# RUN: %python %s
"""Bases and bank conflicts agree with Triton's, and its dumps are read whole."""

import re
from pathlib import Path
from typing import Any

from layout_tool import ask, get_reference, read_cases, spell


def get_tile_options(case: Any) -> list[str]:
    return ["--shape", spell(case["shape"]), "--dtype", case["dtype"]]


def check_layout(case: Any) -> None:
    options = get_tile_options(case)
    answer = ask("show", case["attr"], *options)
    assert answer["bases"] == case["bases"], case["id"]
    if "lane" in case["bases"]:
        options += ["--tv", "--warp-size", str(2 ** len(case["bases"]["lane"]))]
    for text in filter(None, answer["notations"].values()):
        assert ask("show", text, *options)["bases"] == case["bases"], (case["id"], text)


def check_conflicts(case: Any) -> None:
    layouts = case["distributed"], case["shared"]
    answer = ask("wavefronts", *layouts, *get_tile_options(case), "--instr=st.shared")
    assert answer["triton_bank_conflicts"] == case["result"], (case["id"], answer)
    if answer["wavefronts"] > answer["ideal_wavefronts"]:
        assert answer["cures"], case["id"]
    for cure in answer["cures"]:
        cured = cure["threads"] or layouts[0], cure["buffer"] or layouts[1]
        after = ask("wavefronts", *cured, *get_tile_options(case), "--instr=st.shared")
        assert after["total_wavefronts"] < answer["total_wavefronts"], (case, cure)


def check_conversion(case: Any) -> None:
    answer = ask("convert", case["src"], case["dst"], *get_tile_options(case))
    assert (answer["strategy"] == "shared") == (answer["shared_bytes"] > 0), case["id"]
    assert answer["wavefronts"] == answer["ideal_wavefronts"], case["id"]


def check_dump(path: Path) -> None:
    entries = ask("show", "-i", path)
    text = path.read_text()
    for start in re.findall(r"(?:tensor|memdesc)<[^,<>]*(?:<\w+>)?, #[\w.]+", text):
        assert any(start in entry["type"] for entry in entries), (path.name, start)
    for entry in entries:
        assert entry["bases"] or "amd_mfma" in entry["error"], (path.name, entry)


for case in read_cases("triton_layouts.jsonl"):
    check_layout(case)
for case in read_cases("triton_conflicts.jsonl"):
    check_conflicts(case)
dumps = sorted(get_reference("ttgir").glob("*.ttgir"))
assert dumps
for dump in dumps:
    check_dump(dump)
for case in read_cases("triton_conversions.jsonl"):
    check_conversion(case)
