//===- KindsTest.cpp - The named kinds of layout --------------------------===//

#include "RandomLayouts.h"
#include "ReferenceCases.h"
#include "tile/Layout/LayoutText.h"

#include <set>

using namespace tile;
using namespace tile::test;
using llvm::cantFail;

constexpr int kNumSpecs = 1000;

static Dims toDims(const llvm::json::Array &array) {
  Dims dims;
  for (const llvm::json::Value &value : array)
    dims.push_back(*value.getAsInteger());
  return dims;
}

static SmallVector<int64_t> getOffsets(const SharedLayout &layout) {
  SmallVector<int64_t> offsets;
  const TileShape &shape = layout.getShape();
  for (Bits coordinate = 0; coordinate < bit(shape.getNumBits()); ++coordinate)
    if (shape.contains(coordinate))
      offsets.push_back(layout.getOffset(coordinate));
  return offsets;
}

static SharedLayout drawShared(RandomLayouts &random, const TileShape &shape) {
  Dims order = random.getOrder(shape.getRank());
  auto power = [&](unsigned bound) {
    return int64_t(bit(random.below(bound)));
  };
  switch (random.below(4)) {
  case 0:
    return cantFail(toSharedLayout(
        SwizzledSpec{power(5), power(3), power(4), order}, shape));
  case 1:
    return cantFail(
        toSharedLayout(NvmmaSpec{random.pick({0, 32, 64, 128}),
                                 bool(random.below(2)), 16, shape.getRank()},
                       shape));
  case 2:
    return cantFail(toSharedLayout(
        PaddedSpec{{{power(7), 1 + int64_t(random.below(8))}}, {}, order},
        shape));
  default:
    BitMatrix offsets;
    for (int64_t dim : random.getOrder(shape.getRank()))
      for (unsigned index = random.below(shape.getNumBits(dim) + 1); index > 0;)
        offsets.append(shape.pack(dim, bit(--index)));
    for (unsigned index = 1; index < offsets.size(); ++index)
      offsets[index] ^= offsets.apply(random.below(bit(index)));
    return {shape, offsets, order};
  }
}

TEST(Kinds, GiveTritonsBases) {
  TILE_REQUIRE_REFERENCE();
  for (const llvm::json::Object &entry :
       readReferenceCases("triton_layouts.jsonl")) {
    SCOPED_TRACE(entry.getString("id")->str());
    TileShape shape(toDims(*entry.getArray("shape")));
    auto getBases = [&](StringRef index) {
      Bases bases;
      for (const auto &basis : *entry.getObject("bases")->getArray(index))
        bases.push_back(toDims(*basis.getAsArray()));
      return bases;
    };
    LayoutSpec spec = cantFail(parseLayout(*entry.getString("attr")));
    EXPECT_EQ(cantFail(parseLayout(printLayout(spec))), spec);
    if (spec.isShared()) {
      SharedLayout layout = cantFail(toSharedLayout(spec, shape));
      EXPECT_EQ(toBases(layout.getOffsets(), shape), getBases("offset"));
      continue;
    }
    ThreadLayout layout = cantFail(toThreadLayout(spec, shape));
    EXPECT_EQ(toBases(layout.registers, shape), getBases("register"));
    EXPECT_EQ(toBases(layout.lanes, shape), getBases("lane"));
    EXPECT_EQ(toBases(layout.warps, shape), getBases("warp"));
  }
}

TEST(Kinds, ThreadLayoutsRoundTrip) {
  RandomLayouts random(1);
  for (int trial = 0; trial < kNumSpecs; ++trial) {
    TileShape shape = random.getShape(14);
    unsigned laneBits = random.pick({5, 5, 6});
    ThreadLayout layout = random.getLayout(shape, random.below(4), laneBits);
    std::string text = printLayout(toSpec(layout));
    EXPECT_EQ(cantFail(toThreadLayout(cantFail(parseLayout(text)), shape)),
              layout)
        << text;
  }
}

TEST(Kinds, TensorCoreLayoutsKeepTheirNames) {
  TileShape shape({128, 128});
  MmaSpec mma = {2, 0, {2, 4}, {16, 8}};
  for (const LayoutSpec &spec :
       {LayoutSpec(mma), LayoutSpec(MmaSpec{3, 0, {4, 2}, {16, 64, 16}}),
        LayoutSpec(DotOperandSpec{0, LayoutSpec(mma), 2}),
        LayoutSpec(DotOperandSpec{1, LayoutSpec(mma), 4})})
    EXPECT_EQ(printLayout(toSpec(cantFail(toThreadLayout(spec, shape)))),
              printLayout(spec));
}

TEST(Kinds, SharedLayoutsAreOneToOneAndRoundTrip) {
  RandomLayouts random(2);
  for (int trial = 0; trial < kNumSpecs; ++trial) {
    TileShape shape = random.getShape(11);
    SharedLayout layout = drawShared(random, shape);
    std::string text = printLayout(toSpec(layout, 16));
    SCOPED_TRACE(shape.str() + " " + text);
    SmallVector<int64_t> offsets = getOffsets(layout);
    std::set<int64_t> distinct(offsets.begin(), offsets.end());
    EXPECT_EQ(distinct.size(), offsets.size());
    EXPECT_LT(*distinct.rbegin(), layout.getSize());
    SharedLayout again =
        cantFail(toBufferLayout(cantFail(parseLayout(text)), shape, 16));
    EXPECT_TRUE(getOffsets(again) == offsets);
  }
}

TEST(Kinds, SwizzlesMeanTheirFormula) {
  TileShape shape({24, 64});
  SharedLayout layout =
      cantFail(toSharedLayout(SwizzledSpec{4, 2, 8, {1, 0}}, shape));
  for (int64_t row = 0; row < 24; ++row)
    for (int64_t column = 0; column < 64; ++column)
      EXPECT_EQ(layout.getOffset(shape.pack({row, column})),
                64 * row + (column ^ (row / 2 % 8 * 4)));
}

TEST(Kinds, ThreeSpellingsOfOneSwizzleMakeOneRing) {
  TileShape ring({3, 32, 64});
  auto getRing = [&](const LayoutSpec &spec) {
    return getOffsets(cantFail(toBufferLayout(spec, ring, 16)));
  };
  SmallVector<int64_t> offsets = getRing(SwizzledSpec{8, 1, 8, {1, 0}});
  EXPECT_TRUE(offsets == getRing(NvmmaSpec{128, false, 16}));
  EXPECT_TRUE(offsets == getRing(CuteSpec{"Sw<3,3,3> o (8,64):(64,1)"}));
}

TEST(Kinds, StagesSuitTma) {
  auto getStride = [](const LayoutSpec &spec, const TileShape &ring) {
    return cantFail(toBufferLayout(spec, ring, 32)).getPieceStride(0) * 4;
  };
  EXPECT_EQ(getStride(SwizzledSpec{1, 1, 1, {0}}, TileShape({3, 4})), 128);
  EXPECT_EQ(getStride(NvmmaSpec{128, false, 32}, TileShape({3, 4, 32})), 1024);
}

TEST(Kinds, DamagedTextIsRefusedOrValid) {
  RandomLayouts random(3);
  for (int trial = 0; trial < 5 * kNumSpecs; ++trial) {
    TileShape shape = random.getShape(10);
    std::string text =
        printLayout(random.below(2) ? toSpec(random.getLayout(shape, 2))
                                    : toSpec(drawShared(random, shape), 16));
    size_t position = random.below(text.size()), length = random.below(3);
    text.replace(position, length,
                 random.pick({"", "0", "3", "-1", "99999999999", "]", ", 1"}));
    Expected<LayoutSpec> spec = parseLayout(text);
    if (!spec) {
      llvm::handleAllErrors(spec.takeError(), [&](const LayoutTextError &e) {
        EXPECT_LE(size_t(e.getPosition() - text.data()), text.size()) << text;
      });
    } else if (spec->isShared()) {
      if (auto layout = llvm::expectedToOptional(toSharedLayout(*spec, shape)))
        EXPECT_GE(layout->getSize(), shape.getNumElements()) << text;
    } else if (auto layout =
                   llvm::expectedToOptional(toThreadLayout(*spec, shape))) {
      EXPECT_TRUE(layout->coversShape()) << text;
    }
  }
}
