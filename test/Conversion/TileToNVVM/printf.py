# RUN: %python %s
"""gpu.printf prints a number of any type, whatever length its conversion names."""

import tempfile

from by_value import get_devices
from inline_kernel import compile_kernel, write_kernel

# The conversion, the value, and what is printed. Neighbours of other widths show
# a value that is read from the wrong bytes.
VALUES = [
    ("%d", "1 : i1", "1"),
    ("%d", "-3 : i4", "-3"),
    ("%x", "-3 : i4", "d"),
    ("%hhd", "-2 : i8", "-2"),
    ("%u", "-2 : i8", "254"),
    ("%c", "65 : i8", "A"),
    ("%d", "-5000000000 : i64", "-5000000000"),
    ("%+5d", "300 : i16", " +300"),
    ("%lld", "-7 : i32", "-7"),
    ("%c", "66 : i64", "B"),
    ("%zu", "5000000000 : index", "5000000000"),
    ("%.2f%%", "1.5 : f8E4M3FN", "1.50%"),
    ("%g", "-6.0 : f4E2M1FN", "-6"),
    ("%g", "0.25 : bf16", "0.25"),
    ("%lf", "0.5 : f16", "0.500000"),
    ("%.10f", "0.1 : f64", "0.1000000000"),
]


def write_print(conversions, values):
    lines = [f"%v{i} = arith.constant {value}" for i, value in enumerate(values)]
    names = ", ".join(f"%v{i}" for i in range(len(values)))
    types = ", ".join(value.split(" : ")[1] for value in values)
    return write_kernel(
        "",
        "\n".join(lines)
        + f"""
        %thread = gpu.thread_id x
        %is_first = arith.cmpi eq, %thread, %c0 : index
        scf.if %is_first {{
          gpu.printf "{"|".join(conversions)}\\n", {names} : {types}
        }}""",
        "tile.num_warps = 1",
    )


conversions, values, texts = zip(*VALUES, strict=True)
kernel = write_print(conversions, values)
assert "vprintf" in compile_kernel(kernel).stdout
for device in get_devices():
    if device.name == "ref":
        continue
    with tempfile.TemporaryFile("w+") as output:
        device.run(kernel, output=output)
        output.seek(0)
        assert (printed := output.read()) == "|".join(texts) + "\n", printed

for conversions, value, message in [
    (["%d"], "1.0 : f32", "'d', cannot print 'f32'"),
    (["%f"], "1 : i32", "'f', cannot print 'i32'"),
    (["%d", "%d"], "1 : i32", "conversion 1 of the format has no value"),
    (["%5-d"], "1 : i32", "cannot print conversion 0"),
    (["%s"], "1 : i64", "cannot print conversion 0"),
    (["%d", "%"], "1 : i32", "cannot print conversion 1"),
]:
    result = compile_kernel(write_print(conversions, [value]))
    assert result.returncode == 1 and message in result.stderr, result.stderr
