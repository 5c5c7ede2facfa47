# RUN: %python %s
"""Dots of narrow operands, and of dequantized ones, on numbers that sum exactly."""

import numpy as np
from layout_text import tensor
from narrow_kernels import Kernel, generator
from number_tables import decode, encode, get_table, get_width, round_to

ALL_TARGETS = ["sm_80", "sm_89", "sm_90a"]


def make_operand(shape, name):
    """Codes of halves up to 8, or of any integer of a narrow type."""
    if name == "f8E8M0FNU":
        return encode(2.0 ** generator.integers(-1, 3, shape), name)
    if name[0] in "iu" and get_width(name) <= 8 or name == "f4E2M1FN":
        return generator.integers(0, len(get_table(name)), shape, np.uint8)
    return encode(generator.integers(-4, 5, shape) / (1 + (name[0] != "i")), name)


def add_dot(kernel, a, b, product, name, options=""):
    start = generator.integers(1, 4, product.shape)
    c = kernel.load(encode(start, name), name)
    result = kernel.types[c]
    types = f"{kernel.types[a]}, {kernel.types[b]} -> {result}"
    value = kernel.add(f"tile.dot {a}, {b}, {c} {{{options}}} : {types}", result)
    kernel.expect(value, encode(product + start, name), name)


def transpose(kernel, value):
    kind, extents = kernel.types[value].split("<")
    rows, columns, element = extents.split("x")
    return kernel.apply("transpose", [value], f"{kind}<{columns}x{rows}x{element}")


def check_dot(kernel, a_type, b_type, sum_type, shape, is_shared):
    m, n, k = shape
    a, b = make_operand((m, k), a_type), make_operand((n, k), b_type)
    fetch = kernel.copy if is_shared else kernel.load
    signs = [
        f"unsigned_{x}"
        for x, t in zip("ab", (a_type, b_type), strict=False)
        if t[0] == "u"
    ]
    product = decode(a, a_type) @ decode(b, b_type).T
    right = transpose(kernel, fetch(b, b_type))
    add_dot(kernel, fetch(a, a_type), right, product, sum_type, ", ".join(signs))


def dequantize(kernel, shape, groups, source, scale, zero, result):
    """Returns the tile and its numbers."""
    codes = [make_operand(shape, source), make_operand(groups, scale)]
    codes += [make_operand(groups, zero)] if zero else []
    buffer = kernel.copy(codes[0], source)
    tiles = [kernel.apply("local_load", [buffer], tensor(shape, source))]
    names = [source, scale, zero]
    tiles += [
        kernel.load(c, name) for c, name in zip(codes[1:], names[1:], strict=False)
    ]
    numbers = [
        np.kron(decode(c, name), np.ones(np.floor_divide(shape, c.shape)))
        for c, name in zip(codes, names, strict=False)
    ]
    weights = round_to(numbers[0] - numbers[2], result) if zero else numbers[0]
    options = "{is_unsigned}" if source[0] == "u" else ""
    tile = kernel.apply("dequantize", tiles, tensor(shape, result), options)
    return tile, round_to(weights * numbers[1], result)


for cases, targets in [
    (
        [
            ("i4", "i4", "i32", (1, 16, 16), False),
            ("u4", "i8", "i32", (32, 16, 128), True),
            ("i2", "u4", "i8", (16, 8, 48), False),
            ("i4", "i4", "i4", (16, 16, 32), False),
            ("i4", "i16", "i32", (8, 8, 8), False),
            ("bf16", "i4", "f32", (16, 64, 128), True),
            ("u8", "bf16", "f32", (64, 8, 64), True),
            ("f16", "i8", "f32", (17, 24, 40), False),
            ("u4", "f32", "f32", (8, 16, 16), False),
        ],
        ["sm_80", "sm_90a"],
    ),
    (
        [
            ("f8E4M3FN", "f8E4M3FN", "f32", (32, 32, 64), True),
            ("f8E4M3FN", "f8E5M2", "f32", (20, 8, 40), False),
            ("f8E5M2", "f8E4M3FN", "f16", (16, 16, 32), False),
            ("f8E5M2", "f8E5M2", "f8E5M2", (16, 8, 32), False),
            ("f4E2M1FN", "f4E2M1FN", "f32", (64, 32, 128), True),
            ("f4E2M1FN", "f8E4M3FN", "bf16", (16, 8, 32), False),
            ("f16", "f8E8M0FNU", "f16", (8, 8, 8), False),
        ],
        ALL_TARGETS,
    ),
]:
    kernel = Kernel()
    for case in cases:
        check_dot(kernel, *case)
    kernel.run(targets)

kernel = Kernel()
for shape, groups, types, split in [
    ((64, 256), (64, 2), ("i4", "bf16", "", "bf16"), [1, 1, 4]),
    ((32, 128), (32, 4), ("u4", "f16", "u4", "f16"), [2, 1, 2]),
    ((64, 96), (64, 3), ("f4E2M1FN", "f8E8M0FNU", "", "bf16"), [1, 1, 3]),
    ((32, 96), (2, 2), ("u8", "f32", "bf16", "bf16"), [4, 2, 3]),
    ((16, 64), (1, 1), ("f8E4M3FN", "f32", "", "f16"), [1, 1, 1]),
]:
    a, weights = dequantize(kernel, shape, groups, *types)
    name = types[-1]
    b = make_operand((16, shape[1]), name)
    right = transpose(kernel, kernel.copy(b, name))
    add_dot(kernel, a, right, weights @ decode(b, name).T, "f32", f"split = {split}")
    alone, weights = dequantize(kernel, shape, groups, *types)
    kernel.expect(alone, encode(weights, name), name)
kernel.run()
