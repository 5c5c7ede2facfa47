//===- AlgebraTest.cpp - Bit matrices, spans and layouts ------------------===//
//
// Each property is checked against enumeration, on matrices small enough for
// it.
//
//===----------------------------------------------------------------------===//

#include "RandomLayouts.h"
#include "tile/Layout/Subspace.h"

#include "gtest/gtest.h"

#include <set>

using namespace tile;
using namespace tile::test;

constexpr int kTrials = 200;
constexpr unsigned kRows = 5;

static std::set<Bits> getImage(const BitMatrix &matrix) {
  SmallVector<Bits> results = matrix.enumerate();
  return {results.begin(), results.end()};
}

static BitMatrix drawMatrix(RandomLayouts &random) {
  return random.getMatrix(kRows, random.below(7));
}

TEST(BitMatrix, AppliesAsTheHeaderShows) {
  EXPECT_EQ(BitMatrix({0b01, 0b11}).enumerate(),
            SmallVector<Bits>({0b00, 0b01, 0b11, 0b10}));
  EXPECT_EQ(BitMatrix({1, 2, 4}).permute({2, 0, 1}), BitMatrix({4, 1, 2}));
  EXPECT_EQ(BitMatrix({1, 2}).slice(5), BitMatrix());
  EXPECT_EQ(BitMatrix::identity(64).solve(~Bits(0)), ~Bits(0));
}

TEST(BitMatrix, ComposesAndMultiplies) {
  RandomLayouts random(1);
  for (int trial = 0; trial < kTrials; ++trial) {
    BitMatrix a = random.getMatrix(kRows, kRows), b = drawMatrix(random);
    Bits low = random.below(bit(kRows)), high = random.below(bit(b.size()));
    EXPECT_EQ(a.compose(b).apply(high), a.apply(b.apply(high)));
    BitMatrix product = a.product(b, kRows);
    EXPECT_EQ(product.apply(high << kRows | low),
              b.apply(high) << kRows | a.apply(low));
    EXPECT_EQ(product.divideLeft(a, kRows), b);
    product[random.below(product.size())] ^= 1;
    EXPECT_EQ(product.divideLeft(a, kRows), std::nullopt);
  }
}

TEST(BitMatrix, RankKernelAndSolutions) {
  RandomLayouts random(2);
  for (int trial = 0; trial < kTrials; ++trial) {
    BitMatrix matrix = drawMatrix(random);
    std::set<Bits> image = getImage(matrix);
    EXPECT_EQ(image.size(), bit(matrix.getRank()));
    EXPECT_EQ(getImage(matrix.dropRedundantColumns()), image);
    EXPECT_EQ(matrix.getKernel().getRank(), matrix.size() - matrix.getRank());
    EXPECT_EQ(matrix.compose(matrix.getKernel()).getSupport(), 0u);
    for (Bits result = 0; result < bit(kRows); ++result) {
      std::optional<Bits> index = matrix.solve(result);
      ASSERT_EQ(index.has_value(), image.contains(result));
      EXPECT_TRUE(!index || (matrix.apply(*index) == result &&
                             !(*index & matrix.getRedundantColumns())));
    }
  }
}

TEST(Subspace, AgreesWithSets) {
  RandomLayouts random(3);
  for (int trial = 0; trial < kTrials; ++trial) {
    BitMatrix a = drawMatrix(random), b = drawMatrix(random);
    Subspace first(a), second(b);
    std::set<Bits> both = getImage(a);
    std::erase_if(both, [&](Bits x) { return !second.contains(x); });
    EXPECT_EQ(getImage(first.intersect(second).getBasis()), both);
    EXPECT_EQ(getImage(first.sum(second).getBasis()), getImage(a.concat(b)));
    EXPECT_EQ(first.sum(second), second.sum(first));
    EXPECT_EQ(first.complement(b).size() + first.getDimension(),
              a.concat(b).getRank());

    Bits vector = random.below(bit(kRows)), least = vector;
    for (Bits member : getImage(a))
      least = std::min(least, vector ^ member);
    EXPECT_EQ(first.reduce(vector), least);
  }
}

TEST(TileShape, PacksCoordinates) {
  TileShape shape({96, 1, 8});
  EXPECT_EQ(shape.getNumBits(), 10u);
  EXPECT_EQ(shape.pack({95, 0, 3}), Bits(95 << 3 | 3));
  EXPECT_EQ(shape.unpack(95 << 3 | 3), Dims({95, 0, 3}));
  EXPECT_TRUE(shape.contains(95 << 3));
  EXPECT_FALSE(shape.contains(96 << 3));
  EXPECT_EQ(shape.permute({2, 0, 1}).str(), "8x96x1");
}

TEST(TileShape, RefusesWhatDoesNotFit) {
  for (const Dims &extents : {Dims{0}, Dims{4, -1}, Dims{1 << 16, 1 << 15},
                              Dims{INT64_MAX}, Dims(kMaxRank + 1, 1)})
    EXPECT_TRUE(llvm::errorToBool(TileShape::verify(extents)));
  EXPECT_FALSE(llvm::errorToBool(TileShape::verify({1 << 15, 1 << 15})));
}

TEST(ThreadLayout, FirstReplicasHoldEachElementOnce) {
  RandomLayouts random(4);
  for (int trial = 0; trial < kTrials; ++trial) {
    TileShape shape = random.getShape(10);
    unsigned laneBits = random.pick({5, 6});
    ThreadLayout layout = random.getLayout(shape, random.below(3), laneBits);
    ASSERT_TRUE(layout.coversShape());
    SmallVector<Bits> live = layout.getLiveRegisters();
    EXPECT_EQ(layout.countLiveRegisters(), live.size());

    std::multiset<Bits> held;
    Bits replicas = layout.getReplicaThreadBits();
    for (auto [thread, start] :
         llvm::enumerate(layout.getThreads().enumerate()))
      for (Bits reg : live)
        if (!(thread & replicas) && shape.contains(reg ^ start))
          held.insert(reg ^ start);
    EXPECT_EQ(int64_t(held.size()), shape.getNumElements());
    EXPECT_EQ(std::adjacent_find(held.begin(), held.end()), held.end());
  }
}

TEST(ThreadLayout, PermutesCoordinates) {
  RandomLayouts random(5);
  for (int trial = 0; trial < kTrials; ++trial) {
    TileShape shape = random.getShape(12);
    ThreadLayout layout = random.getLayout(shape, 2);
    Dims order = random.getOrder(shape.getRank());
    ThreadLayout permuted = layout.permute(order);
    Bits thread = random.below(layout.getNumThreads());
    for (auto [dim, source] : llvm::enumerate(order))
      EXPECT_EQ(permuted.shape.unpack(permuted.getThreads().apply(thread), dim),
                shape.unpack(layout.getThreads().apply(thread), source));
  }
}

TEST(SharedLayout, DenseHasNoGaps) {
  TileShape shape({3, 6, 5});
  SharedLayout layout = SharedLayout::getDense(shape, {1, 2, 0});
  EXPECT_EQ(layout.getSize(), 90);
  for (Bits coordinate = 0; coordinate < bit(shape.getNumBits()); ++coordinate)
    if (Dims index = shape.unpack(coordinate); shape.contains(coordinate))
      EXPECT_EQ(layout.getOffset(coordinate),
                index[0] * 30 + index[2] * 6 + index[1]);
}

TEST(SharedLayout, StagesAreAlignedCopies) {
  TileShape shape({5, 32});
  SharedLayout stage = SharedLayout::getRepeated(shape, {}, {}, {{32, 4}});
  SharedLayout ring = stage.getRing(3, 64);
  int64_t stride = ring.getOffset(ring.getShape().pack(0, 1));
  EXPECT_EQ(stride % 64, 0);
  EXPECT_GE(stride, stage.getSize());
  EXPECT_EQ(ring.getOffset(ring.getShape().pack({2, 4, 7})),
            2 * stride + 4 * 36 + 7);
  EXPECT_EQ(ring.getSize(), 2 * stride + stage.getSize());
}
