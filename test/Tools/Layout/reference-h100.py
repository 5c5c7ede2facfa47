# REQUIRES: reference
# RUN: %python %s
"""Listed accesses cost what an H100 counted, and each excess has its lanes."""

import json

from layout_tool import get_reference, read_cases, run

NAME = "h100_wavefronts.jsonl"

lines = run("wavefronts", get_reference(NAME), "--format", "json").splitlines()
for case, answer in zip(read_cases(NAME), map(json.loads, lines), strict=True):
    assert answer["id"] == case["id"]
    if answer["estimate"]:
        continue
    assert answer["wavefronts"] == case["wavefronts"], case["id"]
    assert (answer["side"] == "none") == (
        answer["wavefronts"] == answer["ideal_wavefronts"]
    )
    assert answer["side"] not in ("shared", "global") or len(answer["lanes"]) > 1
