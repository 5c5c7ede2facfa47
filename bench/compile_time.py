"""Times tile-compile on kernels of growing length, in seconds of CPU.

Each kernel repeats one group of ops that has no layout written. The time is
the least of three whole processes, from text to PTX.
"""

import argparse
import resource
import subprocess
from pathlib import Path

COMPILE = Path(__file__).resolve().parents[1] / "build" / "bin" / "tile-compile"

# Group {i} turns %t{i} into %t{j}, and may use the row %r{i}.
GROUPS = {
    "copy": """
      %u{i} = tile.load %in[%r{i}, %c0] : !array -> !tile
      %t{j} = arith.addf %t{i}, %u{i} : !tile
      tile.store %t{j}, %out[%r{i}, %c0] : !tile -> !array""",
    "transpose": """
      %u{i} = tile.transpose %t{i} : !tile -> !tile
      %t{j} = arith.addf %t{i}, %u{i} : !tile""",
    "dot": """
      %b{i} = tile.alloc : !buffer
      %k{i} = tile.async_copy %in[%r{i}, %c0], %b{i} : !array -> !buffer
      tile.async_wait %k{i}
      %t{j} = tile.dot %t{i}, %b{i}, %t{i} : !tile, !buffer -> !tile""",
}


def write_kernel(group: str, count: int) -> str:
    step = "\n      %r{i} = arith.constant {row} : index" + group
    body = "".join(step.format(i=i, j=i + 1, row=32 * i + 32) for i in range(count))
    return f"""
    !array = memref<?x?xf16>
    !tile = tensor<32x32xf16>
    !buffer = !tile.shared<32x32xf16>
    gpu.module @kernels {{
      gpu.func @long(%in: !array {{tile.align = 16}}, %out: !array {{tile.align = 16}})
          kernel {{
        %c0 = arith.constant 0 : index
        %t0 = tile.load %in[%c0, %c0] : !array -> !tile
        {body}
        tile.store %t{count}, %out[%c0, %c0] : !tile -> !array
        gpu.return
      }}
    }}"""


def measure(source: str) -> float:
    def get_seconds() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    start = get_seconds()
    command = [str(COMPILE), "-", "--target", "sm_90a", "--no-remarks"]
    subprocess.run(command, input=source.encode(), capture_output=True, check=True)
    return get_seconds() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--groups", type=int, default=30, help="in the short kernel")
    count = parser.parse_args().groups
    print(f"| Group | {count} groups | {10 * count} groups | Ratio |")
    print("|---|---|---|---|")
    for name, group in GROUPS.items():
        sources = (write_kernel(group, n) for n in (count, 10 * count))
        short, long = (min(map(measure, [source] * 3)) for source in sources)
        print(f"| {name} | {short:.2f} | {long:.2f} | {long / short:.1f} |")


if __name__ == "__main__":
    main()
