# REQUIRES: reference
# RUN: %python %s
"""CuTe's algebra and tiled copies agree with CUTLASS's own headers."""

import re
from typing import Any

from layout_tool import ask, read_cases, spell


def check_algebra(case: Any) -> None:
    answer = ask("cute", case["op"], *case["args"])
    assert answer["values"] == case["values"], case["id"]
    # CuTe simplifies less where an integer is known only at run time.
    operands = re.sub(r"Sw<.*?>", "", " ".join(case["args"]))
    if not re.search(r"(?<![_\d-])-?\d", operands):
        assert answer["result"] == case["result"], (case["id"], answer["result"])


def get_copy_options(case: Any) -> list[str]:
    options = ["--atom", case["copy_atom"], "--dtype", case["dtype"]]
    if "mma_atom" in case:
        vmnk = [int(n) for n in re.findall(r"\d+", case["mma_thr_layout_vmnk"])]
        sizes, strides = tuple(vmnk[1:4]), tuple(n // vmnk[0] for n in vmnk[5:])
        options += ["--mma", case["mma_atom"], "--operand", case["maker"][-1]]
        options += ["--mma-warps", f"{sizes}:{strides}"]
        options += ["--mma-tile", spell(case["mma_tile"])]
    else:
        options += ["--threads", case["thr_layout"], "--values", case["val_layout"]]
    if "smem_layout" in case:
        options += ["--shared", case["smem_layout"]]
        options += ["--shape", spell(case["smem_shape"])]
    return options


def check_copy(case: Any) -> None:
    answer = ask("copy", *get_copy_options(case))
    for key in ["tile", "threads", "values"]:
        assert answer[key] == case[key], (case["id"], key)
    # The lanes that address rows may have more values than are listed.
    for key in ["src_coords", "dst_coords"]:
        for ours, theirs in zip(answer[key], case[key], strict=True):
            assert ours[: len(theirs)] == theirs, (case["id"], key)
    for key in ["smem_coords", "smem_byte_addresses", "bytes_per_access"]:
        assert key not in case or answer[key] == case[key], (case["id"], key)
    for key in ["atom_src", "atom_dst", "ref_tv", "src_tv", "dst_tv"]:
        ours, theirs = (ask("cute", "coalesce", c[key]) for c in (answer, case))
        assert ours["values"] == theirs["values"], (case["id"], key)


for case in read_cases("cute_layouts.jsonl"):
    check_algebra(case)
for case in read_cases("cute_tiled_copies.jsonl"):
    check_copy(case)
