//===- InstructionTest.cpp - What each instruction computes ---------------===//

#include "SimTest.h"

#include "llvm/ADT/APFloat.h"

using namespace tile;

namespace {
class Instructions : public SimTest {
protected:
  /// Runs `body`, and expects each thread's i32 `%result` to be `expected`.
  void check(const Twine &body, function_ref<uint32_t(uint32_t)> expected) {
    ASSERT_EQ(run(body + "\nllvm.store %result, %myOut : i32, !global"), "");
    for (unsigned thread = 0; thread < manifest.numThreads; ++thread)
      ASSERT_EQ(out[thread], expected(thread)) << "thread " << thread;
  }

  void checkMma(StringRef input, unsigned width, unsigned k, StringRef output);
};
} // namespace

TEST_F(Instructions, DivergedLanesLoopAndMeetAgain) {
  // The swap of %a and %b needs a parallel move, the shuffle every lane.
  manifest.numThreads = 64;
  check(R"(
    llvm.br ^loop(%c0, %c0, %c1 : i32, i32, i32)
  ^exit:
    %result = nvvm.shfl.sync bfly %c-1, %a, %c1, %c31 : i32 -> i32
    llvm.br ^end
  ^loop(%i: i32, %b: i32, %a: i32):
    %isDone = llvm.icmp "eq" %i, %tid : i32
    llvm.cond_br %isDone, ^exit, ^body
  ^body:
    %j = llvm.add %i, %c1 : i32
    %sum = llvm.add %a, %b : i32
    llvm.br ^loop(%j, %a, %sum : i32, i32, i32)
  ^end:)",
        [](uint32_t thread) {
          uint32_t a = 1, b = 0;
          for (uint32_t step = 0; step < (thread ^ 1); ++step)
            a += std::exchange(b, a);
          return a;
        });
}

TEST_F(Instructions, ValuesOutliveTheLoopsThatUseThem) {
  check(R"(
    %kept = llvm.mul %tid, %c3 : i32
    llvm.br ^loop(%c0, %c0 : i32, i32)
  ^loop(%i: i32, %sum: i32):
    %result = llvm.add %sum, %kept : i32
    %j = llvm.add %i, %c1 : i32
    %k = llvm.add %j, %c1 : i32
    %l = llvm.add %k, %j : i32
    %goesOn = llvm.icmp "ult" %l, %c11 : i32
    llvm.cond_br %goesOn, ^loop(%j, %result : i32, i32), ^end
  ^end:)",
        [](uint32_t thread) { return 15 * thread; });
}

TEST_F(Instructions, Switch) {
  check(R"(
    llvm.switch %tid : i32, ^end(%c7 : i32) [1: ^end(%c8 : i32),
                                             5: ^end(%c9 : i32)]
  ^end(%result: i32):)",
        [](uint32_t thread) { return thread == 1   ? 8
                                     : thread == 5 ? 9
                                                   : 7; });
}

TEST_F(Instructions, VectorsAndStructs) {
  check(R"(
    %word = llvm.add %tid, %c67305984 : i32
    %bytes = llvm.bitcast %word : i32 to vector<4xi8>
    %table = llvm.mlir.constant(dense<[-1, 5, 6, 7]> : vector<4xi8>)
        : vector<4xi8>
    %mixed = llvm.shufflevector %bytes, %table [3, 0, 4, 1] : vector<4xi8>
    %place = llvm.and %tid, %c3 : i32
    %picked = llvm.extractelement %table[%place : i32] : vector<4xi8>
    %put = llvm.insertelement %picked, %mixed[%c3 : i32] : vector<4xi8>
    %doubled = llvm.add %put, %put : vector<4xi8>
    %empty = llvm.mlir.poison : !llvm.struct<(f32, array<2 x vector<4xi8>>)>
    %full = llvm.insertvalue %doubled, %empty[1, 1]
        : !llvm.struct<(f32, array<2 x vector<4xi8>>)>
    %back = llvm.extractvalue %full[1, 1]
        : !llvm.struct<(f32, array<2 x vector<4xi8>>)>
    %result = llvm.bitcast %back : vector<4xi8> to i32)",
        [](uint32_t thread) {
          uint32_t picked[] = {0xfe, 10, 12, 14};
          return 8 | 2 * thread << 8 | 0xfe << 16 | picked[thread % 4] << 24;
        });
}

TEST_F(Instructions, HighHalfOfAWideProduct) {
  check(R"(
    %big = llvm.mlir.constant(-4611686018427387904 : i64) : i64
    %shift = llvm.mlir.constant(64 : i128) : i128
    %a = llvm.sext %big : i64 to i128
    %b = llvm.zext %tid : i32 to i128
    %product = llvm.mul %a, %b : i128
    %high = llvm.lshr %product, %shift : i128
    %result = llvm.trunc %high : i128 to i32)",
        [](uint32_t thread) { return -((thread + 3) / 4); });
}

TEST_F(Instructions, ConstantArrays) {
  globals = "llvm.mlir.global constant @table(dense<[3, 1, 4, -1]> : "
            "tensor<4xi16>) : !llvm.array<4 x i16>";
  check(R"(
    %table = llvm.mlir.addressof @table : !llvm.ptr
    %index = llvm.and %tid, %c3 : i32
    %entry = llvm.getelementptr %table[0, %index]
        : (!llvm.ptr, i32) -> !llvm.ptr, !llvm.array<4 x i16>
    %value = llvm.load %entry : !llvm.ptr -> i16
    %result = llvm.sext %value : i16 to i32)",
        [](uint32_t thread) { return std::array{3, 1, 4, -1}[thread % 4]; });
}

TEST_F(Instructions, AccessesAreCutToTheirAlignment) {
  check(R"(
    %bytes = llvm.getelementptr %myIn[2] : (!global) -> !global, i8
    %result = llvm.load %bytes {alignment = 2} : !global -> i32)",
        [](uint32_t thread) { return (thread + 1) << 16; });
  EXPECT_EQ((statistics.total[{"ld.global", 2}].instructions), 2);
}

TEST_F(Instructions, PredicatedLanesKeepTheirTiedInputs) {
  setShape(1, 32, 32);
  check(R"(
    %isOn = llvm.icmp "ult" %tid, %c16 : i32
    %address = llvm.getelementptr %in[%tid] : (!global, i32) -> !global, i64
    %pair = llvm.inline_asm "@$5 ld.global.v2.b32 {$0, $1}, [$4];",
        "=r,=r,0,1,l,b" %c8, %c9, %address, %isOn
        : (i32, i32, !global, i1) -> !llvm.struct<(i32, i32)>
    %second = llvm.extractvalue %pair[1] : !llvm.struct<(i32, i32)>
    llvm.store %second, %myShared : i32, !shared
    %byte = llvm.mlir.constant(511 : i16) : i16
    llvm.inline_asm "@$2 st.shared.b8 [$0], {$1};", "r,h,b"
        %myShared, %byte, %isFirst : (!shared, i16, i1) -> ()
    %result = llvm.load %myShared : !shared -> i32)",
        [](uint32_t thread) {
          return thread == 0 ? 255 : thread < 16 ? 2 * thread + 1 : 9;
        });
  EXPECT_EQ((statistics.total[{"ld.global", 8}].globalBytesRead), 128);
}

TEST_F(Instructions, Shuffles) {
  // Segments of eight lanes, as CUDA's `width` makes them.
  check("%result = nvvm.shfl.sync idx %c-1, %tid, %c11, %c6175 : i32 -> i32",
        [](uint32_t lane) { return lane / 8 * 8 + 3; });
  check("%result = nvvm.shfl.sync up %c-1, %tid, %c2, %c6144 : i32 -> i32",
        [](uint32_t lane) { return lane % 8 < 2 ? lane : lane - 2; });
  check("%result = nvvm.shfl.sync down %c-1, %tid, %c2, %c6175 : i32 -> i32",
        [](uint32_t lane) { return lane % 8 > 5 ? lane : lane + 2; });
  EXPECT_FAULT(
      run(onlyIf("%isFirst",
                 "%x = nvvm.shfl.sync bfly %c1, %tid, %c1, %c31 : i32 -> i32")),
      "thread 0 shuffles from thread 1, which takes no part");
}

TEST_F(Instructions, ElectAndPermute) {
  manifest.numThreads = 64;
  check("%is = nvvm.elect.sync -> i1 %result = llvm.zext %is : i1 to i32",
        [](uint32_t thread) { return thread % 32 == 0; });
  check("%result = nvvm.prmt #nvvm.permute_mode<default> %c19520, %tid, %c129 "
        ": i32",
        [](uint32_t thread) { return 0x81ff8100 | thread; });
}

TEST_F(Instructions, MatrixLoadsAndStores) {
  // Each 16-bit element of shared memory holds its own index.
  for (unsigned word = 0; word < 128; ++word)
    in[word] = (2 * word + 1) << 16 | 2 * word;
  std::string fill = R"(
    %source = llvm.getelementptr %in[%tid] : (!global, i32) -> !global, i128
    %row = llvm.getelementptr %shared[%tid] : (!shared, i32) -> !shared, i128
    %data = llvm.load %source : !global -> vector<4xi32>
    llvm.store %data, %row : vector<4xi32>, !shared
    nvvm.barrier0)";
  auto form = [](StringRef layout) {
    return "layout = #nvvm.mma_layout<" + layout.str() +
           ">, shape = #nvvm.ld_st_matrix_shape<m = 8, n = 8>, "
           "eltType = #nvvm.ld_st_matrix_elt_type<b16>}";
  };
  auto load = [&](StringRef layout) {
    return fill + " %all = nvvm.ldmatrix %row {num = 4 : i32, " + form(layout) +
           " : (!shared) -> !llvm.struct<(i32, i32, i32, i32)> %result = "
           "llvm.extractvalue %all[2] : !llvm.struct<(i32, i32, i32, i32)>";
  };
  auto transposed = [](uint32_t lane) {
    uint32_t first = 128 + lane % 4 * 16 + lane / 4;
    return (first + 8) << 16 | first;
  };
  check(load("row"), [&](uint32_t lane) { return in[64 + lane]; });
  check(load("col"), transposed);
  EXPECT_EQ((statistics.total[{"ldmatrix", 16}].wavefronts), 4);

  check(R"(
    %row = llvm.getelementptr %shared[%tid] : (!shared, i32) -> !shared, i128
    %source = llvm.getelementptr %myIn[64] : (!global) -> !global, i32
    %word = llvm.load %source : !global -> i32
    nvvm.stmatrix %row, %word {)" +
            form("col") + R"( : !shared, i32
    nvvm.bar.warp.sync %c-1 : i32
    %result = llvm.load %myShared : !shared -> i32)",
        transposed);
}

/// Multiplies small integers, placed as the figures of the PTX manual show.
void Instructions::checkMma(StringRef input, unsigned width, unsigned k,
                            StringRef output) {
  bool isInteger = output == "i32";
  auto a = [&](int row, int col) { return (row * 7 + col * 3) % 11 - 5; };
  auto b = [&](int row, int col) { return (row * 5 + col * col) % 7 - 3; };
  auto encode = [&](int value) -> uint32_t {
    if (isInteger)
      return uint8_t(value);
    llvm::APFloat real(input == "f16"    ? llvm::APFloat::IEEEhalf()
                       : input == "bf16" ? llvm::APFloat::BFloat()
                                         : llvm::APFloat::IEEEsingle(),
                       std::to_string(value));
    return real.bitcastToAPInt().getZExtValue();
  };
  in = {};
  unsigned perWord = 32 / width;
  for (unsigned col = 0; col < k; ++col) {
    unsigned half = col / (k / 2), member = col % (k / 2) / perWord;
    unsigned shift = col % perWord * width;
    for (unsigned row = 0; row < 16; ++row)
      in[32 * (2 * half + row / 8) + 4 * (row % 8) + member] |=
          encode(a(row, col)) << shift;
    for (unsigned n = 0; n < 8; ++n)
      in[32 * (4 + half) + 4 * n + member] |= encode(b(col, n)) << shift;
  }

  StringRef word = input == "f16" ? "vector<2xf16>" : "i32";
  bool isPacked = output == "f16";
  StringRef sum = isPacked ? word : output;
  std::string type = formatv(isPacked ? "!llvm.struct<({0}, {0})>"
                                      : "!llvm.struct<({0}, {0}, {0}, {0})>",
                             sum);
  std::string body;
  for (unsigned index = 0; index < 6; ++index)
    body += formatv("%p{0} = llvm.getelementptr %myIn[{1}] : (!global) -> "
                    "!global, i32 %x{0} = llvm.load %p{0} : !global -> {2}\n",
                    index, 32 * index, word);
  body += formatv("%s = llvm.mlir.constant({0} : {1}) : {1}\n",
                  isPacked    ? "dense<2.0>"
                  : isInteger ? "2"
                              : "2.0",
                  sum);
  body += formatv(
      "%d = nvvm.mma.sync A[%x0, %x1, %x2, %x3] B[%x4, %x5] C[{0}] {{layoutA = "
      "#nvvm.mma_layout<row>, layoutB = #nvvm.mma_layout<col>, "
      "multiplicandAPtxType = #nvvm.mma_type<{1}>, multiplicandBPtxType = "
      "#nvvm.mma_type<{1}>, {2} shape = #nvvm.shape<m = 16, n = 8, k = {3}>} "
      ": ({4}, {4}, {5}) -> {6}\n",
      isPacked ? "%s, %s" : "%s, %s, %s, %s", input,
      isInteger ? "intOverflowBehavior = #nvvm.mma_int_overflow<wrapped>," : "",
      k, word, sum, type);
  for (unsigned index = 0; index < 4; ++index) {
    body += formatv("%d{0} = llvm.extractvalue %d[{1}] : {2}\n", index,
                    isPacked ? index / 2 : index, type);
    if (isPacked)
      body += formatv("%e{0} = llvm.extractelement %d{0}[%c{1} : i32] : {2}\n",
                      index, index % 2, word);
    if (!isInteger)
      body += formatv("%i{0} = llvm.fptosi %{1}{0} : {2} to i32\n", index,
                      isPacked ? "e" : "d", output);
    body += formatv("%q{0} = llvm.getelementptr %myOut[{1}] : (!global) -> "
                    "!global, i32 llvm.store %{2}{0}, %q{0} : i32, !global\n",
                    index, 32 * index, isInteger ? "d" : "i");
  }
  ASSERT_EQ(run(body), "");

  auto read = [&](int value) { return input == "u8" ? uint8_t(value) : value; };
  for (unsigned row = 0; row < 16; ++row) {
    for (unsigned n = 0; n < 8; ++n) {
      int expected = 2;
      for (unsigned col = 0; col < k; ++col)
        expected += read(a(row, col)) * read(b(col, n));
      ASSERT_EQ(int(out[32 * (row / 8 * 2 + n % 2) + 4 * (row % 8) + n / 2]),
                expected)
          << input.str() << " at " << row << ", " << n;
    }
  }
}

TEST_F(Instructions, Mma) {
  checkMma("f16", 16, 16, "f32");
  checkMma("f16", 16, 16, "f16");
  checkMma("bf16", 16, 16, "f32");
  checkMma("tf32", 32, 8, "f32");
  checkMma("s8", 8, 32, "i32");
  checkMma("u8", 8, 32, "i32");
}

TEST_F(Instructions, CopiesFillWithZeros) {
  check(R"(
    %size = llvm.urem %tid, %c5 : i32
    nvvm.cp.async.shared.global %myShared, %myIn, 4, cache = ca, %size
        : !shared, !global, i32
    nvvm.cp.async.commit.group
    nvvm.cp.async.wait.group 0
    %result = llvm.load %myShared : !shared -> i32)",
        [](uint32_t thread) { return thread % 5 ? thread : 0; });
}

TEST_F(Instructions, WavefrontsAreCounted) {
  grid[0] = 3;
  ASSERT_EQ(run(R"(
    %spread = llvm.getelementptr %shared[%tid] : (!shared, i32) -> !shared, i128
    llvm.store %tid, %spread : i32, !shared)"),
            "");
  SimCounts counts = statistics.total[{"st.shared", 4}];
  EXPECT_EQ(counts.instructions, 3);
  EXPECT_EQ(counts.wavefronts, 12);
  EXPECT_EQ(counts.idealWavefronts, 3);
}

TEST_F(Instructions, BlocksPrintInOrder) {
  grid[0] = 200;
  options.numThreads = 4;
  ASSERT_EQ(run(onlyIf("%isFirst", R"(
    %half = llvm.mlir.constant(0.5 : f16) : f16
    gpu.printf "%3d%% %d %.2f;", %block, %c-4, %half : i32, i32, f16)")),
            "");
  std::string expected;
  for (unsigned block = 0; block < 200; ++block)
    expected += formatv("{0,3}% -4 0.50;", block);
  EXPECT_EQ(printed, expected);
}

TEST_F(Instructions, UnknownOnesAreErrors) {
  EXPECT_FAULT(run("\n%time = nvvm.read.ptx.sreg.clock : i32"),
               "1: cannot simulate 'nvvm.read.ptx.sreg.clock'");
  EXPECT_FAULT(run(R"(llvm.inline_asm "membar.gl;", "" : () -> ())"),
               "does not know the instruction `membar.gl;`");
  EXPECT_FAULT(run(R"(llvm.inline_asm "st.global.b32 [$0], $2;", "l,r"
                      %out, %tid : (!global, i32) -> ())"),
               "do not match its constraints");
  EXPECT_FAULT(run(R"(gpu.printf "%n", %tid : i32)"), "conversion 0");
  EXPECT_FAULT(run(R"(gpu.printf "%d %d", %tid : i32)"), "needs an integer");
  EXPECT_FAULT(run(R"(gpu.printf "%lld", %tid : i32)"), "of 64 bits");
}
