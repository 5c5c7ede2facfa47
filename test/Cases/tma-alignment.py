# RUN: %python %s
"""What TMA cannot address falls back with a remark, or is refused if forced."""

import numpy as np
from by_value import assert_equal, get_devices, get_window, make_random
from inline_kernel import compile_kernel, write_kernel

for columns, first, cause in [
    (511, 0, "the stride of dimension 0 is 1022 bytes"),
    (512, 130, "the offset along dimension 1 is 260 bytes"),
]:
    for via in "", '{via = "tma"}':
        kernel = write_kernel(
            f"%src: !array {{{'tile.align = 16' if columns == 512 else ''}}}, "
            "%dst: memref<32x64xbf16>",
            f"""
            %buffer = tile.alloc : !buffer
            %in = tile.async_copy %src[%c0, %c{first}], %buffer {via} : !array -> !buffer
            tile.async_wait %in
            %tile = tile.local_load %buffer : !buffer -> tensor<32x64xbf16>
            tile.store %tile, %dst[%c0, %c0] : tensor<32x64xbf16> -> memref<32x64xbf16>
            """,
            array=f"memref<32x{columns}xbf16>",
            buffer="!tile.shared<32x64xbf16>",
        )
        result = compile_kernel(kernel)
        verdict = "error: cannot copy with" if via else "remark: this copy does not use"
        assert f"{verdict} TMA: {cause}" in result.stderr, result.stderr
        assert result.returncode == bool(via)
        if via:
            continue
        src = make_random((32, columns), np.uint16) & 0x3FFF
        for device in get_devices(["sm_90a"]):
            _, dst = device.run(kernel, src, np.zeros((32, 64), np.uint16))
            assert_equal(dst, get_window(src, (0, first), (32, 64)))
