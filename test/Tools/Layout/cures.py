# RUN: %python %s
"""A cp.async that collides on either side is diagnosed, and its cures hold."""

from typing import Any

from layout_tool import ask

NARROW, WIDE = "(64,4):(4,1)", "(32,8):(8,1)"
SQUARE, FLAT = "Sw<3,3,3> o (32,32):(32,1)", "Sw<3,3,3> o (8,64):(64,1)"
TILE = ["--values", "1x8", "--shape", "64x64", "--dtype", "bf16"]


def count(threads: str, buffer: str, pitch: int = 4096, cache: str = "ca") -> Any:
    options = ["--instr", f"cp.async.{cache}", "--pitch", pitch]
    return ask("wavefronts", threads, buffer, *TILE, *options)


def check(threads: str, buffer: str, wavefronts: int, side: str) -> Any:
    answer = count(threads, buffer)
    assert (answer["wavefronts"], answer["ideal_wavefronts"]) == (wavefronts, 4)
    assert answer["side"] == side
    for cure in answer["cures"]:
        after = count(
            cure["threads"] or threads,
            cure["buffer"] or buffer,
            cure["pitch"] or 4096,
            "cg" if cure["changes"] == ["cache"] else "ca",
        )
        assert after["total_wavefronts"] == cure["total_wavefronts"], cure

    atom = ["--atom", "SM80_CP_ASYNC_CACHEALWAYS<uint128_t>", "--pitch", "4096"]
    cost = ask("copy", *atom, "--threads", threads, "--shared", buffer, *TILE)["cost"]
    assert cost.items() <= answer.items()
    return answer["cures"]


# The counts are an H100's.
both, pitch, cache = check(NARROW, SQUARE, 8, "global")
assert both["changes"] == ["threads", "swizzle"] and both["total_wavefronts"] == 8
assert WIDE in both["advice"] and FLAT in both["advice"]
assert (pitch["pitch"], pitch["wavefronts"]) == (4160, 4)
assert cache["changes"] == ["cache"]

assert check(WIDE, SQUARE, 8, "shared")[0]["changes"] == ["swizzle"]
assert check(NARROW, FLAT, 8, "both")[0]["changes"] == ["threads"]
assert not check(WIDE, FLAT, 4, "none")
