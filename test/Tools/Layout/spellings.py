# RUN: %python %s
"""Each way to write a layout, a type or a shape gives the same answer."""

from layout_tool import ask
from refusals import assert_refused

ONE_BLOCK = "CTAsPerCGA = [1, 1], CTASplitNum = [1, 1], CTAOrder = [1, 0]"
BOXES = "sizePerThread = [1, 4], threadsPerWarp = [8, 4], warpsPerCTA = [4, 1]"
BLOCKED = f"#tile.blocked<{{{BOXES}, order = [1, 0]}}>"
WGMMA = "nvidia_mma<{versionMajor = 3, versionMinor = 0, warpsPerCTA = [4, 1], instrShape = [16, 64, 16]}>"
SWIZZLE = "vec = 8, perPhase = 2, maxPhase = 4"
NVMMA = "swizzlingByteWidth = 64, elementBitWidth = 16"

# Today's spelling, and the others.
LAYOUTS = {
    BLOCKED: [
        f"#ttg.blocked<{{order = [1, 0], {BOXES},}}>",
        f"#blocked1 = #triton_gpu.blocked<{{{BOXES}, order = [1, 0], {ONE_BLOCK}}}>",
        f"#ttg.blocked<{{{BOXES}, order = [1, 0], CGALayout = []}}>",
        f'#loc = loc("k.py":1:0)\n#b = {BLOCKED}\n#smem = #ttg.shared_memory',
        f"#b = {BLOCKED}\ntensor<64x64xf16, #b>",
        f"#b-1 = {BLOCKED}\ntensor<64x64xf16, #b-1>",
        "((4,32),(4,4,2)):((256,1),(64,1024,32)) --tv",
    ],
    f"#tile.dot_op<{{opIdx = 0, parent = #tile.{WGMMA}, kWidth = 2}}>": [
        f"#mma = #triton_gpu.{WGMMA}\n#triton_gpu.dot_op<{{parent = #mma, opIdx = 0}}>",
        f"tensor<64x64xf16, #triton_gpu.dot_op<{{opIdx = 0, parent = #triton_gpu.{WGMMA}}}>>",
    ],
    f"#tile.swizzled_shared<{{{SWIZZLE}, order = [1, 0]}}>": [
        f"#ttg.shared<{{{SWIZZLE}, order = [1, 0]}}>",
        f"#triton_gpu.shared<{{{SWIZZLE}, order = [1, 0], {ONE_BLOCK}, hasLeadingOffset = false}}>",
        f"!tt.memdesc<64x64xf16, #triton_gpu.shared<{{{SWIZZLE}, order = [1, 0]}}>, #triton_gpu.shared_memory, mutable>",
    ],
    f"#tile.nvmma_shared<{{{NVMMA}, transposed = true}}>": [
        f"#ttg.shared<{{hasLeadingOffset = true, {SWIZZLE}, order = [0, 1]}}>",
        f"#ttg.nvmma_shared<{{transposed = true, fp4Padded = false, {NVMMA}, {ONE_BLOCK}}}>",
    ],
    '#tile.cute<"Sw<3,3,3> o (8,64):(64,1)">': [
        "Sw<3,3,3> o _0 o (_8,_64):(_64,_1)",
        "using Atom = decltype(composition(Swizzle<3,3,3>{}, Layout<Shape<_8,_64>, Stride<_64,_1>>{}));",
        "constexpr auto atom = composition(Swizzle<3,3,3>{}, make_layout(Shape<_8,Int<64>>{}, LayoutRight{}));",
        "self.atom = cute.make_composed_layout(cute.make_swizzle(3, 3, 3), 0, cute.make_layout((8, 64), stride=(64, 1)))",
        '!cute.composed_layout<"S<3,3,3> o 0 o (8,64):(64,1)">',
    ],
}

DTYPES = {
    "f16": ["fp16", "float16", "half", "torch.float16", "cutlass::half_t", "FP16"],
    "bf16": ["tl.bfloat16", "__nv_bfloat16"],
    "f32": ["fp32", "float"],
    "f8E4M3FN": ["float8_e4m3fn", "fp8e4nv", "cutlass::float_e4m3_t"],
    "i8": ["uint8_t", "s8"],
    "i4": ["int4b_t"],
}


def show(layout: str, shape: str = "64x64", dtype: str = "f16") -> dict[str, object]:
    operands = [layout.removesuffix(" --tv"), *["--tv"] * layout.endswith("--tv")]
    return ask("show", *operands, "--shape", shape, "--dtype", dtype)


def refuse(arguments: list[str], *causes: str) -> None:
    assert_refused(["tile-layout", *arguments], "", *causes)


def test_layouts() -> None:
    for usual, others in LAYOUTS.items():
        expected = show(usual)["bases"]
        for other in others:
            assert show(other)["bases"] == expected, other
    cluster = BLOCKED.replace("{", "{CTAsPerCGA = [2, 1], ")
    refuse(["show", cluster, "--shape=64x64"], "CTAsPerCGA", "multi-CTA")
    operand = f"#ttg.dot_op<{{opIdx = 0, parent = #ttg.{WGMMA}}}>"
    refuse(["show", operand, "--shape=64x64"], "kWidth")
    refuse(["show", "#ttg.slice<{dim = 0, parent = #b}>"], "unknown alias '#b'")
    mixed = f"#ttg.shared<{{hasLeadingOffset = true, {SWIZZLE}, order = [1, 2, 0]}}>"
    refuse(["show", mixed, "--shape=2x64x64"], "a rising or a falling order")
    nvmma = f"#tile.nvmma_shared<{{{NVMMA}, transposed = false}}>"
    refuse(["show", nvmma, "--shape=64x64", "--dtype=i8"], "elementBitWidth = 8")
    for dtype in "float4", "np.float_":
        refuse(["show", BLOCKED, "--shape=64x64", "--dtype", dtype], "ambiguous")


def test_types_and_shapes() -> None:
    for usual, others in DTYPES.items():
        for other in others:
            assert show(BLOCKED, dtype=other)["dtype"] == usual, other
    for shape in "256x128", "256,128", "[256, 128]", "(_256,_128)", " 256 × 128\r":
        assert show(BLOCKED, shape)["shape"] == [256, 128], shape
        tiled = ask("cute", "tile_to_shape", "(8,64):(64,1)", shape)
        assert tiled["result"] == "((8,32),(64,2)):((64,512),(1,16384))", shape
    refuse(["show", BLOCKED, "--shape=1,024"], "write 1024")

    # Either layout may name the type.
    other = BLOCKED.replace("[1, 0]", "[0, 1]")
    wide = f"tensor<64x64xf64, {other}>"
    expected = ask("convert", BLOCKED, other, "--shape=64x64", "--dtype=f64")
    assert ask("convert", BLOCKED, wide, "--shape=64x64") == expected
    refuse(["convert", f"tensor<64x64xf16, {BLOCKED}>", wide], "16 and 64 bits")


def test_dumps() -> None:
    noted = BLOCKED.replace("{", "{ // a > b\n")
    (entry,) = ask("show", "-i", "-", stdin=f"#b = {noted} tensor <64 x 64 x f16, #b>")
    assert entry["bases"] == show(BLOCKED)["bases"]


def test_rings() -> None:
    for layout in list(LAYOUTS)[2:]:
        stage = show(layout)["bases"]
        assert show(layout, "3x64x64")["bases"] == stage, layout
        (entry,) = ask("show", "-i", "-", stdin=f"!tile.shared<3x64x64xf16, {layout}>")
        assert entry["bases"] == stage, layout


def test_atoms() -> None:
    copy = ["copy", "--threads=(8,4):(4,1)", "--values=1x8", "--atom"]
    for atom, size in {
        "UniversalCopy<cute::uint128_t, cute::uint128_t>": 16,
        "Copy_Atom<UniversalCopy<float>, half_t>": 4,
        "SM80_CP_ASYNC_CACHEALWAYS<double>": 8,
    }.items():
        assert ask(*copy, atom)["bytes_per_access"] == size, atom
    refuse([*copy, "UniversalCopy<uint4>"], "unknown type 'uint4'")


def test_wide_warps() -> None:
    """They are priced as the layouts that the compiler gives them."""

    def spell(lanes: str, warps: str) -> str:
        fields = f"threadsPerWarp = [{lanes}], warpsPerCTA = [{warps}], order = [1, 0]"
        return f"#ttg.blocked<{{sizePerThread = [1, 1], {fields}}}>"

    wide = [spell("8, 8", "1, 2"), spell("2, 32", "1, 2")]
    narrow = [spell("4, 8", "2, 2"), spell("1, 32", "2, 2")]
    assert ask("convert", *wide, "--shape=8x64") == ask(
        "convert", *narrow, "--shape=8x64"
    )
    assert ask("convert", wide[0], narrow[0], "--shape=8x64")["strategy"] == "none"


test_layouts()
test_types_and_shapes()
test_dumps()
test_rings()
test_atoms()
test_wide_warps()
