//===- WgmmaTest.cpp - wgmma: its operands, and the rules of its use ------===//

#include "SimTest.h"

#include "llvm/ADT/APFloat.h"

using namespace tile;

namespace {
/// One instruction, whose result and accumulator are structs.
struct Multiply {
  std::string types = "f32.f16.f16";
  unsigned n = 8, k = 16;
  /// A descriptor or a register, which stands for all four.
  std::string a = "%descA";
  std::string immediates = "1, 1, 0, 0";

  std::string getScalar() const { return types[0] == 's' ? "i32" : "f32"; }
  std::string getStruct() const {
    return "!llvm.struct<(" +
           llvm::join(std::vector(n / 2, getScalar()), ", ") + ")>";
  }

  /// One line that defines `result`, from `c` unless that is empty.
  std::string operator()(StringRef result, StringRef c = "") const {
    std::string text = "\n";
    std::vector<std::string> d, constraints(n / 2, "=r"), values, valueTypes;
    auto addInput = [&](const Twine &value, StringRef type,
                        StringRef constraint) {
      values.push_back(value.str());
      valueTypes.emplace_back(type);
      constraints.emplace_back(constraint);
      return "$" + std::to_string(constraints.size() - 1);
    };
    for (unsigned index : llvm::seq(n / 2)) {
      d.push_back("$" + std::to_string(index));
      if (c.empty())
        continue;
      text += formatv("{0}_{1} = llvm.extractvalue {2}[{1}] : {3} ", result,
                      index, c, getStruct());
      addInput(result + "_" + Twine(index), getScalar(), std::to_string(index));
    }
    std::vector<std::string> left;
    bool isShared = a == "%descA";
    for (unsigned index : llvm::seq(isShared ? 1 : 4))
      left.push_back(isShared ? addInput(a, "i64", "l")
                              : addInput(a + Twine(index), "i32", "r"));
    std::string right = addInput("%descB", "i64", "l");
    auto list = [](ArrayRef<std::string> items) {
      return items.size() == 1 ? items[0] : "{" + llvm::join(items, ", ") + "}";
    };
    return text +
           formatv("{0} = llvm.inline_asm has_side_effects "
                   "\"wgmma.mma_async.sync.aligned.m64n{1}k{2}.{3} {4}, {5}, "
                   "{6}, {7}{8}{9};\", \"{10}\" {11} : ({12}) -> {13}",
                   result, n, k, types, list(d), list(left), right,
                   int(!c.empty()), immediates.empty() ? "" : ", ", immediates,
                   llvm::join(constraints, ","), llvm::join(values, ", "),
                   llvm::join(valueTypes, ", "), getStruct())
               .str();
  }
};

/// `in` is copied to shared memory, where A starts at 0 and B at 8192.
class WgmmaTest : public SimTest {
protected:
  WgmmaTest() {
    manifest.numThreads = 128;
    manifest.sharedBytes = sizeof(in);
    in.fill(0);
  }

  /// One line: the copy, the descriptors, and A's fragment of rows of 32 bytes.
  std::string prepare() const {
    std::string text = formatv(
        "\n%descA = llvm.mlir.constant({0} : i64) : i64 "
        "%descB = llvm.mlir.constant({1} : i64) : i64 "
        "%index = llvm.urem %tid, %c128 : i32 "
        "%from = llvm.getelementptr %in[%index] : (!global, i32) -> !global, "
        "vector<32xi32> "
        "%to = llvm.getelementptr %shared[%index] : (!shared, i32) -> !shared, "
        "vector<32xi32> "
        "%words = llvm.load %from : !global -> vector<32xi32> "
        "%warp = llvm.udiv %index, %c32 : i32 %lane = llvm.urem %tid, %c32 : "
        "i32 "
        "%g = llvm.udiv %lane, %c4 : i32 %t = llvm.urem %lane, %c4 : i32 "
        "%inGroup = llvm.icmp \"ult\" %tid, %c128 : i32 "
        "llvm.cond_br %inGroup, ^copy, ^copied ^copy: "
        "llvm.store %words, %to : vector<32xi32>, !shared llvm.br ^copied "
        "^copied: ",
        int64_t(fields | 1024 >> 4), int64_t(fields | (1024 + 8192) >> 4));
    for (unsigned index : llvm::seq(4))
      text += formatv("%p{0} = llvm.getelementptr %in[%warp, {1}, %g, {2}, %t] "
                      ": (!global, i32, i32, i32) -> !global, !llvm.array<2 x "
                      "array<8 x array<2 x array<4 x i32>>>> "
                      "%a{0} = llvm.load %p{0} : !global -> i32 ",
                      index, index % 2, index / 2);
    return text;
  }
  std::string start() const { return prepare() + fence + barrier + arrive; }
  static std::string wait(unsigned numLeft = 0) {
    return formatv("\nnvvm.wgmma.commit.group.sync.aligned "
                   "nvvm.wgmma.wait.group.sync.aligned {0}",
                   numLeft);
  }

  /// One line that puts register i of thread t in word 128i + t of `out`.
  static std::string store(const Multiply &multiply, StringRef d) {
    std::string text = "\n";
    for (unsigned index : llvm::seq(multiply.n / 2))
      text += formatv("%s{0} = llvm.extractvalue {1}[{0}] : {2} "
                      "%q{0} = llvm.getelementptr %myOut[{3}] : (!global) -> "
                      "!global, i32 llvm.store %s{0}, %q{0} : {4}, !global ",
                      index, d, multiply.getStruct(), 128 * index,
                      multiply.getScalar());
    return text;
  }

  using Place = llvm::function_ref<unsigned(unsigned row, unsigned k)>;

  /// Fills A and B at the bytes given, and expects `factor` times their product
  /// of two chained instructions.
  void expectProduct(const Multiply &multiply, Place placeA, Place placeB,
                     int factor = 2) {
    auto [typeA, typeB] = StringRef(multiply.types).drop_front(4).split('.');
    auto getValue = [](unsigned row, unsigned k, StringRef type) {
      return int((row * 37 + k * 11 + row * k / 3) % 13 % 7) -
             (type == "u8" ? -200 : 3);
    };
    auto *bytes = reinterpret_cast<char *>(in.data());
    for (unsigned k : llvm::seq(multiply.k)) {
      for (unsigned row : llvm::seq(64 + multiply.n)) {
        StringRef type = row < 64 ? typeA : typeB;
        uint64_t bits = encode(getValue(row, k, type), type);
        std::memcpy(
            bytes + (row < 64 ? placeA(row, k) : 8192 + placeB(row - 64, k)),
            &bits, 32 / multiply.k);
      }
    }
    ASSERT_EQ(run(start() + multiply("%d") + multiply("%e", "%d") + wait() +
                  store(multiply, "%e")),
              "");
    for (unsigned word : llvm::seq(64 * multiply.n)) {
      unsigned thread = word % 128, index = word / 128;
      unsigned row = thread / 32 * 16 + thread % 32 / 4 + index / 2 % 2 * 8;
      unsigned column = index / 4 * 8 + thread % 4 * 2 + index % 2;
      int sum = 0;
      for (unsigned k : llvm::seq(multiply.k))
        sum += getValue(row, k, typeA) * getValue(64 + column, k, typeB);
      ASSERT_EQ(multiply.getScalar() == "i32" ? float(int(out[word]))
                                              : std::bit_cast<float>(out[word]),
                factor * sum)
          << multiply.types << " at " << row << ", " << column;
    }
  }

  static uint64_t encode(int value, StringRef type) {
    using llvm::APFloat;
    if (type == "s8" || type == "u8")
      return value;
    APFloat number(type == "f16"    ? APFloat::IEEEhalf()
                   : type == "bf16" ? APFloat::BFloat()
                   : type == "e4m3" ? APFloat::Float8E4M3FN()
                   : type == "e5m2" ? APFloat::Float8E5M2()
                                    : APFloat::IEEEsingle(),
                   std::abs(value));
    if (value < 0)
      number.changeSign();
    // The digits that tf32 lacks must not even round.
    return number.bitcastToAPInt().getZExtValue() |
           (type == "tf32" ? 0x1fff : 0);
  }

  void setFields(uint64_t mode, uint64_t leading, uint64_t stride) {
    fields = mode << 62 | stride >> 4 << 32 | leading >> 4 << 16;
  }

  /// Without a swizzle: cores 128 bytes apart along K, and 256 along M or N.
  uint64_t fields = uint64_t(16) << 32 | 8 << 16;
  const std::string arrive = "\nnvvm.wgmma.fence.aligned";
  const std::string overwrite = "\nllvm.store %tid, %myShared : i32, !shared";
  const Multiply plain;
  const Multiply fromRegisters = {.a = "%a", .immediates = "1, 1, 0"};
};
} // namespace

/// Where a byte lies in rows of `span` bytes, as TMA would put it.
static unsigned swizzled(unsigned row, unsigned byte, unsigned span) {
  unsigned phase = row / (128 / span) % (span / 16);
  return row * span + (byte / 16 ^ phase) * 16 + byte % 16;
}

static unsigned interleaved(unsigned row, unsigned byte) {
  return row / 8 * 256 + byte / 16 * 128 + row % 8 * 16 + byte % 16;
}

TEST_F(WgmmaTest, MultipliesEveryType) {
  for (const Multiply &multiply :
       {plain, Multiply{"f32.bf16.bf16", 24},
        Multiply{"f32.tf32.tf32", 16, 8, "%descA", "1, 1"},
        Multiply{"f32.e4m3.e5m2", 16, 32, "%descA", "-1, -1"},
        Multiply{"s32.s8.u8", 48, 32, "%descA", ""}}) {
    unsigned size = 32 / multiply.k;
    auto place = [&](unsigned row, unsigned k) {
      return interleaved(row, k * size);
    };
    expectProduct(multiply, place, place);

    Multiply other = multiply;
    other.a = "%a";
    if (size == 2)
      other.immediates = "1, 1, 0";
    expectProduct(
        other, [&](unsigned row, unsigned k) { return row * 32 + k * size; },
        place);
  }
}

TEST_F(WgmmaTest, ReadsEverySwizzleInBothOrders) {
  for (auto [mode, bytes] : {std::pair(1, 128u), {2, 64}, {3, 32}}) {
    unsigned span = bytes;
    // Strips of one span along M or N, each with all 16 rows along K.
    setFields(mode, /*leading=*/16 * span, /*stride=*/8 * span);
    auto alongK = [&](unsigned row, unsigned k) {
      return swizzled(row, 2 * k, span);
    };
    auto across = [&](unsigned row, unsigned k) {
      return 2 * row / span * 16 * span + swizzled(k, 2 * row % span, span);
    };
    expectProduct({.n = 64}, alongK, alongK);
    expectProduct({.n = 64, .immediates = "1, 1, 1, 0"}, across, alongK);
    expectProduct({.n = 64, .immediates = "1, -1, 0, 1"}, alongK, across, -2);
  }
  setFields(0, /*leading=*/128, /*stride=*/256);
  auto across = [](unsigned row, unsigned k) {
    return row / 8 * 256 + k * 16 + row % 8 * 2;
  };
  expectProduct({.n = 32, .immediates = "1, 1, 1, 1"}, across, across);
}

TEST_F(WgmmaTest, RefusesWhatPtxDoes) {
  auto runOne = [&](const Multiply &multiply) {
    return run(start() + multiply("%d") + wait());
  };
  EXPECT_FAULT(runOne({.k = 8}), "5: cannot simulate", "K is 8; expected 16");
  EXPECT_FAULT(runOne({"f32.f16.bf16"}), "the inputs are f16.bf16");
  EXPECT_FAULT(runOne({"s32.s8.s8", 40, 32}), "N is 40", "multiple of 16");
  EXPECT_FAULT(runOne({"f32.tf32.tf32", 8, 8}), "5 immediates; expected 3");
  EXPECT_FAULT(runOne({.immediates = "0, 1, 0, 0"}), "immediate 1 is 0");
  fields |= 1 << 14;
  EXPECT_FAULT(runOne(plain), "5: illegal wgmma descriptor");
  setFields(0, 128, 4096);
  EXPECT_FAULT(runOne(plain), "5: out of bounds: a wgmma of thread 0 reads");
}

TEST_F(WgmmaTest, OperandsNeedAFenceAndABarrier) {
  std::string rest = arrive + plain("%d") + wait();
  EXPECT_FAULT(run(prepare() + barrier + rest),
               "4: missing proxy fence: a wgmma of thread 0 reads");
  EXPECT_FAULT(run(prepare() + barrier + fence + rest),
               "5: missing proxy fence");
  EXPECT_FAULT(run(prepare() + fence + rest), "4: race in shared memory");
}

TEST_F(WgmmaTest, OperandsStayUntilEveryWarpHasWaited) {
  std::string issue = start() + plain("%d");
  EXPECT_EQ(run(issue + wait() + barrier + overwrite), "");
  EXPECT_FAULT(run(issue + barrier + overwrite + wait()),
               "7: missing wait: thread 0 writes", "5: a wgmma of thread");
  EXPECT_FAULT(run(issue + wait(1) + barrier + overwrite + wait()),
               "8: missing wait");
  EXPECT_FAULT(run(issue + barrier + wait() + overwrite), "8: missing wait");
  EXPECT_FAULT(run(issue), "5: missing wait: thread 0 exits");

  // A barrier of one warpgroup does not cover the other.
  manifest.numThreads = 256;
  EXPECT_FAULT(
      run(issue + wait() + "\n%isLate = llvm.icmp \"uge\" %tid, %c128 : i32 " +
          onlyIf("%isLate", "nvvm.barrier id = %c1 number_of_threads = %c128" +
                                overwrite)),
      "8: missing wait: thread 128 writes", "6: ", "its own warp only");
}

TEST_F(WgmmaTest, AccumulatorsRestUntilTheirWait) {
  std::string issue = start() + plain("%d");
  EXPECT_FAULT(run(issue + store(plain, "%d") + wait()),
               "6: missing wait: warp 0 uses an accumulator", "5: the wgmma");
  EXPECT_FAULT(run(issue + "\nnvvm.wgmma.wait.group.sync.aligned 0" +
                   store(plain, "%d") + wait()),
               "7: missing wait");
  std::string second = issue + wait(1) + plain("%e") + wait(1);
  EXPECT_EQ(run(second + store(plain, "%d") + wait()), "");
  EXPECT_FAULT(run(second + store(plain, "%e") + wait()), "9: missing wait");
  EXPECT_FAULT(run(issue + plain("%e", "%d") + wait() + store(plain, "%d")),
               "8: missing wait", "overwrite", "6: the later wgmma");
  EXPECT_FAULT(
      run(issue +
          Multiply{"f32.tf32.tf32", 8, 8, "%descA", "1, 1"}("%e", "%d") +
          wait()),
      "6: missing wait");
}

TEST_F(WgmmaTest, StaysInFlightAroundALoop) {
  auto loop = [&](const Multiply &multiply, unsigned numLeft, StringRef end) {
    std::string type = multiply.getStruct();
    return run(
        start() +
        formatv("\n%none = llvm.mlir.zero : {0} "
                "llvm.br ^loop(%c0, %none : i32, {0}) "
                "^loop(%i: i32, %sum: {0}):",
                type) +
        multiply("%d", "%sum") + wait(numLeft) +
        formatv("\n%j = llvm.add %i, %c1 : i32 "
                "%more = llvm.icmp \"ult\" %j, %c3 : i32 "
                "llvm.cond_br %more, ^loop(%j, %d : i32, {0}), ^done(%d : {0}) "
                "^done(%last: {0}): {1}",
                type, end) +
        store(multiply, "%last"));
  };
  StringRef drain = "nvvm.wgmma.wait.group.sync.aligned 0";
  EXPECT_EQ(loop(plain, 1, drain), "");
  EXPECT_FAULT(loop(plain, 1, ""), "9: missing wait", "6: the wgmma");
  EXPECT_EQ(loop(fromRegisters, 0, ""), "");
  EXPECT_FAULT(loop(fromRegisters, 1, drain), "6: missing wait", "reading A");
}

TEST_F(WgmmaTest, RegistersNeedAFence) {
  EXPECT_FAULT(run(prepare() + fence + barrier + plain("%d") + wait()),
               "4: missing wgmma.fence", "first wgmma");
  EXPECT_FAULT(
      run(arrive + prepare() + fence + barrier + fromRegisters("%d") + wait()),
      "5: missing wgmma.fence", "register of A");
  std::string read = start() + plain("%d") + wait() + store(plain, "%d");
  EXPECT_FAULT(run(read + plain("%e", "%d") + wait()), "8: missing wgmma.fence",
               "the accumulator");
  EXPECT_EQ(run(read + arrive + plain("%e", "%d") + wait()), "");
}

TEST_F(WgmmaTest, EmptyAssemblyIsTheIdentity) {
  EXPECT_EQ(run(R"(
    %pair = llvm.inline_asm has_side_effects "", "=r,=r,1,0" %c7, %tid
        : (i32, i32) -> !llvm.struct<(i32, i32)>
    %x = llvm.extractvalue %pair[0] : !llvm.struct<(i32, i32)>
    llvm.store %x, %myOut : i32, !global)"),
            "");
  EXPECT_EQ(out[100], 100u);
}

TEST_F(WgmmaTest, TheWarpsOfAGroupAgree) {
  std::string isLow = "\n%isLow = llvm.icmp \"ult\" %tid, %c96 : i32 ";
  EXPECT_FAULT(run(isLow + onlyIf("%isLow", arrive)), "2: divergent warpgroup",
               "warp 3 exits without it");
  EXPECT_FAULT(run(isLow + onlyIf("%isLow", arrive) + wait()),
               "3: divergent warpgroup: warp 3", "2: warp 0 is here");
  for (StringRef source : {"%warp", "%lane"}) {
    std::string text = plain("%d");
    text.replace(text.find("%descB"), 6, "%moved");
    EXPECT_FAULT(run(start() + " %step = llvm.zext " + source +
                     " : i32 to i64 %moved = llvm.add %descB, %step : i64" +
                     text + wait()),
                 "5: divergent warpgroup", "of B");
  }
  manifest.numThreads = 64;
  EXPECT_FAULT(run(arrive), "1: divergent warpgroup", "no whole warpgroup");
}
