# RUN: %python %s
"""Each op of the builder against NumPy, in the simulator."""

import contextlib
import io
import itertools
import unittest
from collections.abc import Callable
from typing import Annotated, Any

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

import tilelayout as tl

rng = np.random.default_rng(0)
X = rng.integers(-9, 9, (8, 16)).astype("f4")
WIDE = """#tile.blocked<{sizePerThread = [1, 4], threadsPerWarp = [8, 4],
                        warpsPerCTA = [1, 1], order = [1, 0]}>"""


def run(body: Callable[..., Any], like: Any, *inputs: Any, **options: Any) -> Any:
    """Stores what `body` makes of the whole inputs into an array like `like`."""

    @tl.kernel(num_warps=1)
    def whole(out: tl.Array, *arrays: tl.Array) -> None:
        pairs = zip(arrays, inputs, strict=True)
        tiles = [tl.load(array, [0] * x.ndim, x.shape) for array, x in pairs]
        tl.store(out, [0] * out_rank, body(*tiles))

    out = np.zeros_like(np.atleast_1d(like))
    out_rank = out.ndim
    whole.launch(out, *inputs, **options)
    return out


class TileTest(unittest.TestCase):
    def check(self, body: Callable[..., Any], expected: Any, *inputs: Any) -> None:
        assert_array_equal(run(body, expected, *inputs), expected)

    def test_means_what_numpy_means(self) -> None:
        for body in [
            lambda x: x[1:7:2, 4:].T + x[0, :3] * x[-1, -1],
            lambda x: x[:, None, :2] - x[None, :4, :2] / 4,
            lambda x: x.reshape(2, 4, 16).transpose(1, 0, 2)[..., 3],
            lambda x: x - x.max(1, keepdims=True) + x.min(0) + x.sum() + x**0,
            lambda x: ((x > 0) & (x != 3) | ~(x <= -5)).sum(0) + abs(-x) ** 2 % -4,
        ]:
            self.check(body, body(X), X)

    def test_integers_follow_their_sign(self) -> None:
        for dtype in ("u1", "i1", "u4"):
            x = rng.integers(0, 256, 32).astype(dtype)
            for body in [lambda x: x // 3 + x % 5 + (x >> 2) + ~x, lambda x: x > 100]:
                self.check(body, body(x), x)

    def test_cdiv_does_not_overflow(self) -> None:
        x = np.array([-128, -5, 0, 1, 124, 127], "i1")
        self.check(lambda x: tl.cdiv(x, 4), np.ceil(x / 4), x)

    def test_converts_between_all_types(self) -> None:
        names = ["i1", "i8", "u8", "i32", "u64", "index", "f16", "bf16", "f32", "f64"]
        pairs = list(itertools.product([getattr(tl, name) for name in names], repeat=2))
        x = np.array([0, 1, 2, 100], "f4")
        expected = [x != 0 if tl.i1 in pair else x for pair in pairs]

        def convert(x: tl.Value) -> tl.Value:
            return tl.concat([x.to(a).to(b).to(tl.f32)[None] for a, b in pairs])

        self.check(convert, np.array(expected, "f4"), x)

    def test_shapes(self) -> None:
        self.check(
            lambda x: tl.join(*tl.split(x.reshape(64, 2))[::-1]),
            X.reshape(64, 2)[:, ::-1],
            X,
        )
        self.check(lambda x: tl.concat([x, x[:, :4]], 1), np.hstack([X, X[:, :4]]), X)
        self.check(lambda x: x[:1].broadcast_to(3, 16), X[[0, 0, 0]], X)
        self.check(
            lambda: tl.iota((4, 8), 0) * 8 + tl.iota(8), np.arange(32).reshape(4, 8)
        )
        self.check(lambda: tl.iota(4, dtype=tl.f16) / 2, np.arange(4) / 2)

    def test_selects_and_math(self) -> None:
        inf = float("inf")
        self.check(
            lambda x: tl.where(x[0] > 0, x, -inf), np.where(X[0] > 0, X, -inf), X
        )
        self.check(
            lambda x: tl.maximum(tl.minimum(x, 3), x[0]),
            np.maximum(np.minimum(X, 3), X[0]),
            X,
        )
        self.check(lambda x: tl.math.isnan(x / x), X == 0, X)
        self.check(
            lambda x: tl.math.fma(x, 2, tl.math.round(x / 2)),
            2 * X + np.round(X / 2),
            X,
        )
        assert_allclose(
            run(lambda x: tl.math.exp(x) + 2.0**x, X, X), np.exp(X) + 2**X, 1e-5
        )

    def test_reduces_and_scans(self) -> None:
        def find_largest(x: tl.Value) -> tl.Value:
            @tl.kernel
            def keep(a: Any, b: Any) -> Any:
                wins = (a[0] > b[0]) | (a[0] == b[0]) & (a[1] < b[1])
                return tl.where(wins, a[0], b[0]), tl.where(wins, a[1], b[1])

            return tl.reduce(keep, (x, tl.iota(x.shape, dtype=tl.i32)))[1]

        self.check(find_largest, X.argmax(1), X)
        self.check(lambda x: tl.scan(lambda a, b: a + b, x, 0), X.cumsum(0), X)

    def test_dots(self) -> None:
        for left, right, total in [("f2", "f2", "f4"), ("u1", "i1", "i4")]:
            a = rng.integers(0, 200 if total == "i4" else 9, (16, 32)).astype(left)
            b = rng.integers(-9, 9, (32, 8)).astype(right)
            self.check(lambda a, b: a @ b, a.astype(total) @ b.astype(total), a, b)

    def test_bitcasts_and_dequantizes(self) -> None:
        self.check(lambda x: x.bitcast(tl.i32), X.view("i4"), X)
        self.check(lambda x: x.bitcast(tl.u8), X.view("u1"), X)
        packed = rng.integers(0, 256, (8, 16), "u1")
        nibbles = np.stack([packed & 15, packed >> 4], -1).reshape(8, 32)
        scales = X[:, :2].astype("f2")
        self.check(
            lambda q, s: tl.dequantize(q.bitcast(tl.u4), s, tl.f16),
            nibbles * scales.repeat(16, 1),
            packed,
            scales,
        )

    def test_prints(self) -> None:
        def show(x: tl.Value) -> tl.Value:
            tl.print(x[0, :2], 'the "first" %d')
            tl.print(tl.grid_dim() + 41)
            tl.local_store(buffer := tl.alloc(2, tl.u4), 15)
            tl.print(buffer)
            tl.print(tl.full(1, 200, tl.u8))
            return x

        with contextlib.redirect_stdout(io.StringIO()) as output:
            run(show, X, X)
        self.assertRegex(output.getvalue(), r'(?s)the "first" %d.*42.* 15 +15.* 200')


class MemoryTest(unittest.TestCase):
    def test_strided_arrays_and_views(self) -> None:
        @tl.kernel
        def copy(src: tl.Array, dst: tl.Array, row: tl.Value) -> None:
            tl.store(
                dst[:, 1:-1],
                (0, 0),
                tl.load(src[row, -4:5, ::2], (0, 0), (4, 8), fill=-1),
            )

        base = np.arange(3 * 6 * 10, dtype="i4").reshape(3, 6, 10)
        for src, row in [
            (base, 1),
            (base[:, ::-1], 2),
            (np.asfortranarray(base), 0),
            (base, 3),
            (base, -1),
            (base, -2),
        ]:
            dst, expected = np.zeros((2, 4, 8), "i4")
            expected[:, 1:-1] = -1
            expected[:3, 1:6] = src[row, -4:5, ::2] if 0 <= row < 3 else -1
            copy.launch(src, dst, row)
            assert_array_equal(dst, expected)

    def test_bounds_known_at_run_time_slice_as_in_numpy(self) -> None:
        @tl.kernel(num_warps=1)
        def cut(src: tl.Array, bounds: tl.Array, dst: tl.Array) -> None:
            i = tl.block_id()
            view = src[bounds[i, 0] : bounds[i, 1]]
            tl.store(dst, (i, 0), tl.load(view, 0, 8, fill=-1))

        bounds = list(itertools.product([-9, -6, -1, 0, 2, 6, 9], repeat=2))
        src, dst = np.arange(6), np.zeros((len(bounds), 8), "i8")
        cut.launch(src, np.array(bounds), dst, grid=len(bounds))
        for row, (start, stop) in zip(dst, bounds, strict=True):
            assert_array_equal(row[row >= 0], src[start:stop])

    def test_such_a_view_is_copied_by_tma(self) -> None:
        @tl.kernel(target="sm_90a")
        def last_rows(src: tl.Array, dst: tl.Array, count: tl.Value) -> None:
            buffer = tl.alloc(X.shape, tl.f32)
            tl.async_wait(tl.async_copy(src[-count:], (0, 0), buffer, via="tma"))
            tl.store(dst, (0, 0), tl.local_load(buffer))

        dst = np.ones_like(X)
        last_rows.launch(X, dst, 3)
        assert_array_equal(dst, np.vstack([X[-3:], 0 * X[3:]]))

    def test_a_scalar_is_stored_wherever_a_mask_holds(self) -> None:
        dst = np.zeros(4, "i4")
        tl.kernel(lambda a: tl.store(a, 0, 7, mask=tl.iota(4) % 2)).launch(dst)
        self.assertEqual(dst.tolist(), [0, 7, 0, 7])

    def test_an_array_of_rank_0(self) -> None:
        count = np.array(41, "i4")
        tl.kernel(lambda a: tl.store(a, (), a[()] + 1)).launch(count)
        self.assertEqual(count, 42)

    def test_masks_rows_and_atomics(self) -> None:
        @tl.kernel
        def steer(
            src: tl.Array, order: tl.Array, dst: tl.Array, totals: tl.Array
        ) -> None:
            rows, is_left = tl.load(order, 0, 8), tl.iota(16) < 5
            tile = tl.load(src, (0, 0), (8, 16), rows=rows, mask=is_left, fill=2)
            if tl.block_id() == 0:
                tl.store(dst, (0, 0, 0), tile, mask=~is_left[None] | (tile > 0))
                tl.store(
                    dst,
                    (1, 0, 0),
                    tl.load(src, (0, 0), (8, 16), mask=is_left),
                    rows=rows,
                )
            tl.store(totals, (0, 0), tile.sum(0), reduce="add")
            tl.store(totals, (1, 0), tile[0] * tl.block_id(), reduce="max")

        order = rng.permutation(8).astype("u1")
        dst, totals = np.zeros((2, 8, 16), "f4"), np.zeros((2, 16), "f4")
        steer.launch(X, order, dst, totals, grid=3)
        is_left = np.arange(16) < 5
        tile = np.where(is_left, X[order], 2)
        assert_array_equal(dst[0], np.maximum(tile, 0))
        assert_array_equal(dst[1][order], X * is_left)
        assert_array_equal(totals, [3 * tile.sum(0), np.maximum(2 * tile[0], 0)])

    def test_a_ring_of_buffers(self) -> None:
        @tl.kernel(num_warps=1)
        def add_tiles(src: tl.Array, dst: tl.Array, *, via: Any) -> None:
            ring = tl.alloc((2, 8, 16), tl.f32, tl.CuteLayout((8, 16), (16, 1)))
            count = src.shape[0] // 8
            token = tl.async_copy(src, (0, 0), ring[0], via=via)
            total = tl.zeros((8, 16), tl.f32, WIDE)
            for i in range(count):
                tl.async_wait(token)
                token = tl.async_copy(
                    src, (8 * i + 8, 0), ring[(i + 1) % 2], when=i + 1 < count
                )
                total += tl.local_load(ring[i % 2])
            tl.async_wait(token, tl.no_token())
            out = tl.alloc((16, 8), tl.f32)
            tl.local_store(out.T, tl.convert_layout(total, None))
            stored = tl.async_store(dst, (0, 0), out[8:], reduce="add")
            tl.async_wait(
                stored, tl.async_store(dst, (8, 0), out.window((count, 0), (8, 8)))
            )

        src = np.vstack([X, 2 * X, 4 * X])
        for via in ("cp_async", None):
            dst = np.ones((16, 8), "f4")
            add_tiles.launch(src, dst, via=via)
            assert_array_equal(dst, np.vstack([7 * X.T[8:] + 1, 7 * X.T[3:11]]))

    def test_annotations_give_types(self) -> None:
        @tl.kernel
        def widen(
            packed: Annotated[tl.Array, tl.i4],
            halves: Annotated[tl.Array, tl.bf16],
            out: tl.Array,
            scale: Annotated[tl.Value, tl.f64],
        ) -> None:
            total = tl.load(packed, (0, 0), (8, 16)) + tl.load(halves, (0, 0), (8, 16))
            tl.store(out, (0, 0), total * scale)

        x = X.clip(-8, 7).astype("i1")
        packed = (x[:, ::2] & 15 | x[:, 1::2] << 4).view("u1")
        out = np.zeros((8, 16))
        widen.launch(packed, (X.view("u4") >> 16).astype("u2"), out, 0.1)
        assert_array_equal(out, (x + X).astype("f8") * 0.1)

    def test_options_reach_the_ir(self) -> None:
        @tl.kernel(num_warps=2, cluster=2, specialize_warps=False, target="sm_90a")
        def mark(dst: tl.Array) -> None:
            tl.store(dst, tl.block_id(), tl.block_id() + 1)

        dst = np.zeros(4, "i4")
        ir = mark.specialize(dst, num_warps=1, warp_size=64).ir
        for text in ["array<i32: 2, 1, 1>", "warps = 1", "size = 64", "warps = false"]:
            self.assertIn(text, ir)
        mark.launch(dst, grid=4)
        self.assertEqual(dst.tolist(), [1, 2, 3, 4])
        with self.assertRaisesRegex(tl.LaunchError, "multiple of the cluster"):
            mark.launch(dst, grid=3)


unittest.main()
