//===- CandidatesTest.cpp - The layouts that the search tries -------------===//

#include "tile/Plan/Candidates.h"

#include "tile/Plan/Dot.h"

#include <gtest/gtest.h>
#include <random>

using namespace tile;

static Dims getBestWarps(ArrayRef<int64_t> shape, unsigned numWarps) {
  LayoutSpec spec = toSpec(getMmaAccumulators(TileShape(shape), numWarps)[0]);
  return std::get<MmaSpec>(spec).warpsPerCTA;
}

TEST(Candidates, WarpsTakeSquareShares) {
  EXPECT_EQ(getBestWarps({128, 128}, 4), (Dims{2, 2}));
  EXPECT_EQ(getBestWarps({128, 256}, 8), (Dims{2, 4}));
  EXPECT_EQ(getBestWarps({16, 128}, 4), (Dims{1, 4}));
  EXPECT_EQ(getBestWarps({64, 8}, 4), (Dims{4, 1}));
  EXPECT_EQ(getBestWarps({4, 32, 32}, 4), (Dims{4, 1, 1}));
}

TEST(Candidates, ThreadsTakeSquareShares) {
  DotPlan plan = planDot(getFmaAccumulator(TileShape({64, 128}), 4), 1, {});
  EXPECT_EQ(plan.a.countLiveRegisters(), 8u);
  EXPECT_EQ(plan.b.countLiveRegisters(), 8u);
}

TEST(Candidates, SpansDivideTheExtents) {
  EXPECT_EQ(getDefaultLayout(TileShape({64, 96}), 16, 4).countLiveRegisters(),
            64u * 96 / 128);
  EXPECT_EQ(getFmaAccumulator(TileShape({96, 192}), 4).countLiveRegisters(),
            96u * 192 / 128);
}

TEST(Candidates, AllCoverTheirTiles) {
  std::mt19937 random(3);
  for (unsigned i = 0; i < 500; ++i) {
    Dims extents(2 + i % 3), halves;
    for (int64_t &extent : extents) {
      extent = random() % 2 ? 1 + random() % 40 : 1 << random() % 7;
      halves.push_back((extent + 1) / 2);
    }
    TileShape shape(extents);
    unsigned numWarps = 1 << random() % 6, bits = 8 << random() % 4;
    ThreadLayout rows = getDefaultLayout(shape, bits, numWarps);
    ThreadLayout columns = getVectorLayout(shape, 0, 128 / bits, numWarps);
    Dims steps(extents.size(), 1 + random() % 2);
    ThreadLayout slice = restrictLayout(rows, TileShape(halves), steps);

    SmallVector<ThreadLayout, 0> layouts = {rows, columns, slice,
                                            extendLayout(slice, shape, steps),
                                            getFmaAccumulator(shape, numWarps)};
    layouts.append(blendLayouts(rows, columns, bits));
    for (const ThreadLayout &accumulator :
         getMmaAccumulators(shape, numWarps)) {
      EXPECT_TRUE(planDot(accumulator, 16, MmaInput::F16).mma) << shape.str();
      layouts.push_back(accumulator);
    }
    for (const ThreadLayout &layout : layouts) {
      ASSERT_TRUE(layout.coversShape()) << shape.str();
      ASSERT_EQ(layout.getNumThreads(), 32 * numWarps) << shape.str();
    }
  }
}
