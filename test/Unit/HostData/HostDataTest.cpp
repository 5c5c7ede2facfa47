//===- HostDataTest.cpp - Arrays, values and .npy headers -----------------===//

#include "Runtime/Fixtures.h"
#include "tile/HostData/Npy.h"
#include "tile/HostData/Values.h"
#include "llvm/ADT/bit.h"

#include <random>

using namespace tile;
using Index = HostArray::Index;
using Numbers = SmallVector<int64_t, 4>;

static constexpr StaticValue kOpen;

static Parameter getMemref(StringRef type, std::vector<StaticValue> strides,
                           StaticValue offset = 0) {
  return {Parameter::Kind::Memref, type.str(),
          std::vector<StaticValue>(strides.size()), strides, offset};
}

static HostArray getMatrix(StringRef type, int64_t rows, int64_t columns) {
  return cantFail(
      HostArray::allocate(getMemref(type, {kOpen, 1}), {rows, columns}));
}

TEST(HostArray, ChoosesStridesAroundTheFixedOnes) {
  auto choose = [](std::vector<StaticValue> strides, Numbers sizes,
                   Placement placement = {}, StringRef type = "f32") {
    return cantFail(
               HostArray::allocate(getMemref(type, strides), sizes, placement))
        .getArgument()
        .strides;
  };
  EXPECT_EQ(choose({kOpen, kOpen}, {3, 5}), (Numbers{5, 1}));
  EXPECT_EQ(choose({kOpen, kOpen}, {3, 5}, {8}), (Numbers{8, 1}));
  EXPECT_EQ(choose({1, kOpen}, {129, 4}), (Numbers{1, 129}));
  EXPECT_EQ(choose({64, kOpen}, {3, 5}), (Numbers{64, 1}));
  EXPECT_EQ(choose({kOpen, kOpen, 1}, {2, 3, 5}, {8}), (Numbers{24, 8, 1}));
  EXPECT_EQ(choose({100, kOpen, 1}, {2, 3, 5}), (Numbers{100, 5, 1}));
  EXPECT_EQ(choose({kOpen, 1}, {3, 7}, {}, "i4"), (Numbers{8, 1}));
}

TEST(HostArray, RefusesWhatItCannotLayOut) {
  auto allocate = [](std::vector<StaticValue> strides, Numbers sizes,
                     Placement placement = {}) {
    return HostArray::allocate(getMemref("i4", strides), sizes, placement)
        .takeError();
  };
  EXPECT_ERROR(allocate({kOpen, 1}, {3}), "rank 2, got rank 1");
  EXPECT_ERROR(allocate({kOpen, 1}, {3, 5}, {4}), "less than the 5");
  EXPECT_ERROR(allocate({kOpen, 1}, {3, 5}, {-4}), "a pitch of -4");
  EXPECT_ERROR(allocate({6, 1}, {3, 5}, {8}), "leaves no stride open");
  EXPECT_ERROR(allocate({1}, {3}, {{}, 1}), "within a byte");
  EXPECT_ERROR(allocate({kOpen, 1}, {INT64_MAX, INT64_MAX}), "2^46");
  EXPECT_ERROR(allocate({INT64_MIN}, {3}), "2^46");
  EXPECT_ERROR(allocate({kOpen, 1}, {3, 5}, {INT64_MAX}), "2^46");
  EXPECT_ERROR(allocate({1}, {1ll << 45}), "this machine's memory");
}

TEST(HostArray, PutsElementsWhereTheArgumentSays) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 200; ++trial) {
    StringRef type = std::array{"i4", "i8", "i16", "i64"}[random() % 4];
    std::vector<StaticValue> strides = {kOpen, 1, kOpen};
    if (random() % 2)
      strides[0] = std::array{10, -10, 1 << 26, -(1 << 26)}[random() % 4];
    std::shuffle(strides.begin(), strides.end(), random);
    Numbers sizes;
    for (int dim = 0; dim < 3; ++dim)
      sizes.push_back(random() % 6);
    Parameter memref = getMemref(type, strides, kOpen);
    HostArray filled = cantFail(
        HostArray::allocate(memref, sizes, {{}, int64_t(random() % 9) - 4}));
    fillWithIota(filled);
    HostArray array = cantFail(filled.clone());
    Argument view = array.getArgument();
    EXPECT_NO_ERROR(checkLaunch({.parameters = {memref}}, view, {1, 1, 1}));

    unsigned width = array.getType().bitWidth;
    uint64_t count = 0;
    array.forEachIndex([&](Index index) {
      int64_t bit =
          width * std::inner_product(index.begin(), index.end(),
                                     view.strides.begin(), view.offset);
      uint64_t bits = 0;
      std::memcpy(&bits, static_cast<char *>(view.data) + (bit >> 3), 8);
      EXPECT_EQ((bits >> (bit & 7) ^ count++) & llvm::maxUIntN(width), 0u);
    });
    EXPECT_EQ(count, uint64_t(sizes[0] * sizes[1] * sizes[2]));
  }
}

TEST(HostArray, FindsStrayWrites) {
  HostArray before =
      cantFail(HostArray::allocate(getMemref("i4", {kOpen, 1}), {2, 3}));
  auto findAfterFlip = [&](int byte, uint8_t bits, bool isWritten) {
    HostArray after = cantFail(before.clone());
    static_cast<uint8_t *>(after.getArgument().data)[byte] ^= bits;
    return cantFail(after.findStrayWrite(before, isWritten));
  };
  EXPECT_EQ(findAfterFlip(1, 0x01, true), std::nullopt);
  EXPECT_EQ(findAfterFlip(1, 0x01, false), 1);
  EXPECT_EQ(findAfterFlip(1, 0x10, true), 1);
  EXPECT_EQ(findAfterFlip(-4000, 1, true), -4000);
  EXPECT_EQ(findAfterFlip(4000, 1, true), 4000);
}

TEST(Values, ParsesScalars) {
  auto parse = [](StringRef text, StringRef type) {
    return parseScalar(text, cantFail(ElementType::get(type)));
  };
  EXPECT_EQ(cantFail(parse("255", "i8")), -1);
  EXPECT_EQ(cantFail(parse("-128", "i8")), -128);
  EXPECT_EQ(cantFail(parse("010", "index")), 10);
  EXPECT_EQ(cantFail(parse("0xffffffffffffffff", "i64")), -1);
  EXPECT_EQ(cantFail(parse("true", "i1")), -1);
  EXPECT_EQ(cantFail(parse("-1.5", "bf16")), 0xbfc0);
  EXPECT_EQ(cantFail(parse("inf", "f16")), 0x7c00);
  EXPECT_ERROR(parse("-129", "i8").takeError(), "does not fit i8");
  EXPECT_ERROR(parse("99999999999999999999", "i64").takeError(), "not fit");
  EXPECT_ERROR(parse("1.5", "i32").takeError(), "expected an integer");
  EXPECT_ERROR(parse("1e9", "f16").takeError(), "does not fit f16");
  EXPECT_ERROR(parse("nan", "f4E2M1FN").takeError(), "does not fit");
  EXPECT_ERROR(parse("", "f32").takeError(), "expected a number");
}

TEST(Values, RandomFloatsAreModestAndSeeded) {
  HostArray a = getMatrix("f32", 20, 20), b = getMatrix("f32", 20, 20);
  fillWithRandom(a, 1);
  int negatives = 0;
  a.forEachIndex([&](Index index) {
    auto value = llvm::bit_cast<float>(uint32_t(a.get(index)));
    EXPECT_TRUE(std::abs(value) >= 0.125 && std::abs(value) < 2) << value;
    negatives += value < 0;
  });
  EXPECT_NEAR(negatives, 200, 50);
  fillWithRandom(b, 1);
  EXPECT_NO_ERROR(compareArrays(a, b));
  fillWithRandom(b, 2);
  EXPECT_ERROR(compareArrays(a, b), "400 of 400 elements differ");
}

TEST(Values, ComparisonSaysWhere) {
  HostArray a = getMatrix("i8", 4, 6), b = getMatrix("i8", 4, 6);
  fillWithIota(a);
  fillWithIota(b);
  b.set({1, 4}, -1);
  b.set({3, 2}, 0);
  EXPECT_EQ(toString(compareArrays(a, b)),
            "2 of 24 elements differ, from [1, 2] to [3, 4]\n"
            "  [1, 4]: expected 10, got -1\n"
            "  [3, 2]: expected 20, got 0");
}

TEST(Values, ComparesFloats) {
  auto matches = [](uint64_t want, uint64_t got, float bound) {
    HostArray a = getMatrix("f16", 1, 1), b = getMatrix("f16", 1, 1);
    a.set({0, 0}, want);
    b.set({0, 0}, got);
    return !errorToBool(compareArrays(a, b, bound));
  };
  EXPECT_TRUE(matches(0x7e00, 0xffff, 0));
  EXPECT_FALSE(matches(0x0000, 0x8000, 0));
  EXPECT_FALSE(matches(0x3c00, 0x3c01, 0));
  EXPECT_TRUE(matches(0x3c00, 0x3c01, 1e-3));
  EXPECT_FALSE(matches(0x3c00, 0x3c08, 1e-3));
  EXPECT_FALSE(matches(0x3c00, 0x7e00, 1e9));
  EXPECT_TRUE(matches(0x3c00, 0x7e00, INFINITY));
  EXPECT_FALSE(matches(0x7c00, 0x3c00, 1e9));
}

TEST(Npy, RefusesEveryTruncationAndSurvivesChangedBytes) {
  std::string bytes;
  llvm::raw_string_ostream os(bytes);
  writeNpy(getMatrix("i16", 2, 3), /*isUnsigned=*/false, os);
  EXPECT_EQ(cantFail(NpyFile::parse(bytes)).shape, (Numbers{2, 3}));
  for (size_t i = 0; i < bytes.size(); ++i) {
    EXPECT_TRUE(errorToBool(NpyFile::parse(bytes.substr(0, i)).takeError()));
    for (char c : StringRef("\0'9-(}\xff", 7)) {
      std::string changed = bytes;
      changed[i] = c;
      if (auto file = expectedToOptional(NpyFile::parse(changed)))
        EXPECT_LE(llvm::product_of(file->shape) * file->itemBytes,
                  int64_t(file->data.size()));
    }
  }
}
