# RUN: %python %s
"""The package takes text and types as the tools do."""

import numpy as np
from by_value import assert_equal, get_example, make_random
from saved_text import get_saved_forms

import tilelayout as tl

LAYOUT = """#b = #triton_gpu.blocked<{order = [1, 0], CTAsPerCGA = [1, 1],
    sizePerThread = [1, 4], threadsPerWarp = [8, 4], warpsPerCTA = [2, 1]}>
"""
KERNEL = get_example("transpose").read_text()

rows = tl.Layout(LAYOUT, (16, 16))
src = make_random((5, 7), np.float32)
for name, content in get_saved_forms(LAYOUT).items():
    if "UTF-16" not in name:
        assert tl.Layout(content.decode(), (16, 16)) == rows, name

forms = get_saved_forms(KERNEL)
for source in forms["a byte-order mark and CRLF"].decode(), forms["UTF-16, big-endian"]:
    dst = np.zeros((7, 5), np.float32)
    tl.compile(source).launch(src, dst, grid=(1,))
    assert_equal(dst, src.T)

expected = rows.convert_to(rows.transpose(), tl.f32)
assert expected != rows.convert_to(rows.transpose())
for dtype in "fp32", "float", np.float32, src.dtype:
    assert rows.convert_to(rows.transpose(), dtype) == expected, dtype
