# RUN: %python %s
"""Converted vector ops against NumPy. The maps are seeded random ones."""

import random

import numpy as np
from by_value import assert_equal, get_window, make_random
from layout_text import shaped
from upstream_kernels import LOOPS, format_map, read, run, write

generator = random.Random(0)


def make(shape, dtype):
    """Small integers, whose sums are exact in any order."""
    return (make_random(shape, np.int8) >> 5).astype(dtype)


def check_transfers(is_masked):
    """Reads a permuted and broadcast window that overhangs, and writes one."""
    array = make((3, 9, 20), np.float32)
    start = [generator.randrange(extent) for extent in array.shape]
    dims = generator.sample(range(3), generator.randint(1, 3))
    window = [generator.choice([2, 6, 16]) if d in dims else 1 for d in range(3)]
    ends = [generator.randint(1, extent) for extent in window]
    shape = [window[d] for d in dims]
    mask_type = shaped("vector", [window[d] for d in sorted(dims)], "i1")
    place = generator.randint(0, len(dims))
    wide = [*shape[:place], 4, *shape[place:]]
    results = [f"d{d}" for d in dims]
    in_bounds = ["true" if i == place else "false" for i in range(len(wide))]
    where = "[%i0, %i1, %i2]" + (", %pad, %mask" if is_masked else ", %pad")
    body = "".join(
        f"%i{d} = arith.constant {start[d]} : index\n"
        f"%end{d} = arith.constant {ends[d]} : index\n"
        for d in range(3)
    )
    body += f"""
      %pad = arith.constant 9.0 : f32
      %mask = vector.create_mask {", ".join(f"%end{d}" for d in sorted(dims))} : {mask_type}
      %wide = vector.transfer_read %arg0{where} {{
        in_bounds = [{", ".join(in_bounds)}],
        permutation_map = affine_map<(d0, d1, d2) ->
          ({", ".join([*results[:place], "0", *results[place:]])})>
      }} : !arg0, {shaped("vector", wide, "f32")}
      {write("%wide", 1, wide)}
      {read("%new", 2, shape)}
      vector.transfer_write %new, %arg3{where.replace(", %pad", "")} {{
        permutation_map = affine_map<(d0, d1, d2) -> ({", ".join(results)})>
      }} : !new, !arg3"""
    new = make(shape, np.float32)
    _, out, _, changed = run(body, array, np.zeros(wide, np.float32), new, array)

    inside = get_window(np.ones(array.shape, bool), start, window)
    if is_masked:
        inside &= get_window(np.ones(ends, bool), [0] * 3, window)
    order = dims + [d for d in range(3) if d not in dims]
    seen = np.where(inside, get_window(array, start, window), np.float32(9))
    seen = np.expand_dims(seen.transpose(order).reshape(shape), place)
    assert_equal(out, np.broadcast_to(seen, wide))
    written = new.reshape([window[d] for d in order]).transpose(np.argsort(order))
    expected = array.copy()
    expected[tuple((np.argwhere(inside) + start).T)] = written[inside]
    assert_equal(changed, expected)


def check_contraction(left, right, result, narrow, wide):
    """The letters of each operand come in a random order."""
    words = ["".join(generator.sample(w, len(w))) for w in (left, right, result)]
    loops = sorted({*left, *right})
    arrays = [
        make([LOOPS[letter] for letter in word], dtype)
        for word, dtype in zip(words, [narrow, narrow, wide], strict=True)
    ]
    kinds = ['"parallel"' if loop in result else '"reduction"' for loop in loops]
    body = f"""
      {read("%a", 0, arrays[0].shape, narrow)}
      {read("%b", 1, arrays[1].shape, narrow)}
      {read("%c", 2, arrays[2].shape, wide)}
      %d = vector.contract {{
        indexing_maps = [{", ".join(format_map(loops, word) for word in words)}],
        iterator_types = [{", ".join(kinds)}]
      }} %a, %b, %c : !a, !b into !c
      {write("%d", 2, arrays[2].shape, wide)}"""
    a, b, c = (array.astype(wide) for array in arrays)
    expected = c + np.einsum("{},{}->{}".format(*words), a, b)
    assert_equal(run(body, *arrays)[2], expected)


for trial in range(6):
    check_transfers(is_masked=trial % 2)

check_contraction("mk", "nk", "mn", np.float16, np.float32)
check_contraction("mk", "nk", "mn", np.int8, np.int32)
check_contraction("bmk", "bnk", "bmn", np.float16, np.float32)
check_contraction("mpkq", "nkq", "mpn", np.float16, np.float32)
check_contraction("mk", "k", "m", np.float32, np.float32)

# Loops and branches carry vectors, and the ops that go with them.
x = make((6, 40), np.float32)
_, out = run(
    f"""
    %pad = ub.poison : f32
    {read("%x", 0, x.shape)}
    %ones = arith.constant dense<1.0> : !x
    %y = affine.for %i = 0 to 3 iter_args(%sum = %ones) -> !x {{
      %is_second = arith.cmpi eq, %i, %c1 : index
      %next = scf.if %is_second -> !x {{
        %fused = vector.fma %sum, %x, %ones : !x
        scf.yield %fused : !x
      }} else {{
        %size = math.absf %x : !x
        %both = arith.addf %sum, %size : !x
        scf.yield %both : !x
      }}
      affine.yield %next : !x
    }}
    %floor = arith.constant dense<[0.0, 0.0, 99.0, 0.0, 0.0, 0.0]> : vector<6xf32>
    %max = vector.multi_reduction <maximumf>, %y, %floor [1] : !x to vector<6xf32>
    %wide = vector.broadcast %max : vector<6xf32> to vector<40x6xf32>
    %maxes = vector.transpose %wide, [1, 0] : vector<40x6xf32> to !x
    %row = vector.extract %x[4] : vector<40xf32> from !x
    %four = vector.load %arg0[%c1, %c3] : !arg0, vector<4xf32>
    vector.store %four, %arg1[%c140] : !arg1, vector<4xf32>
    %total = vector.reduction <add>, %row : vector<40xf32> into f32
    %one = vector.extract %x[2, 33] : f32 from !x
    %scalar = arith.addf %total, %one : f32
    %scalars = vector.broadcast %scalar : f32 to !x
    %corner = vector.constant_mask [5, 7] : vector<6x40xi1>
    %chosen = arith.select %corner, %scalars, %maxes : vector<6x40xi1>, !x
    %z = arith.subf %y, %chosen : !x
    %part = vector.extract_strided_slice %z
      {{offsets = [1, 3], sizes = [4, 36], strides = [1, 1]}} : !x to vector<4x36xf32>
    %flat = vector.shape_cast %part : vector<4x36xf32> to vector<144xf32>
    %steps = vector.step : vector<144xindex>
    %numbers = arith.index_cast %steps : vector<144xindex> to vector<144xi32>
    %floats = arith.sitofp %numbers : vector<144xi32> to vector<144xf32>
    %result = arith.addf %flat, %floats : vector<144xf32>
    %most = vector.constant_mask [140] : vector<144xi1>
    vector.mask %most {{
      vector.transfer_write %result, %arg1[%c0] : vector<144xf32>, !arg1
    }} : vector<144xi1>""",
    x,
    np.zeros(144, np.float32),
)
y = (1 + abs(x)) * x + 1 + abs(x)
chosen = np.maximum(y.max(1), np.float32([0, 0, 99, 0, 0, 0]))[:, None].repeat(40, 1)
chosen[:5, :7] = x[4].sum() + x[2, 33]
expected = (y - chosen)[1:5, 3:39].flatten() + np.arange(144, dtype=np.float32)
expected[140:] = x[1, 3:7]
assert_equal(out, expected)
