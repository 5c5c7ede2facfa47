//===- SliceTest.cpp - Tests of the slice planner -------------------------===//

#include "tile/Plan/Slice.h"

#include "tile/Layout/LayoutText.h"
#include "gtest/gtest.h"

#include <random>

using namespace tile;

namespace {

ThreadLayout layOut(const LayoutSpec &spec, const TileShape &shape) {
  return cantFail(toThreadLayout(spec, shape));
}

/// The plan for cutting a tile into equal pieces along `dim`.
SlicePlan planPieces(const LayoutSpec &spec, const Dims &shape, unsigned dim,
                     int64_t numPieces) {
  Dims piece = shape;
  piece[dim] /= numPieces;
  SmallVector<SliceWindow> windows;
  for (int64_t index = 0; index < numPieces; ++index) {
    windows.push_back({TileShape(piece), Dims(shape.size())});
    windows.back().offsets[dim] = index * piece[dim];
  }
  return planSlices(spec, TileShape(shape), windows, ReplicationLimit::get(8));
}

void expectPlan(const SlicePlan &plan, SliceRepair repair,
                const BlockedSpec &spec) {
  EXPECT_EQ(plan.repair, repair);
  EXPECT_EQ(printLayout(plan.source), printLayout(spec));
  for (const LayoutSpec &slice : plan.slices)
    EXPECT_EQ(printLayout(slice), printLayout(spec));
}

TEST(SlicePlan, ReshapesLanes) {
  SlicePlan plan = planPieces(BlockedSpec{{1, 16}, {8, 8}, {8, 1}, {1, 0}},
                              {256, 128}, 1, 4);
  expectPlan(plan, SliceRepair::ReshapeLanes,
             {{1, 16}, {32, 2}, {8, 1}, {1, 0}});
  EXPECT_EQ(plan.cause, "cuts across lanes in dimension 1");
  EXPECT_EQ(plan.change, "threadsPerWarp [8, 8] becomes [32, 2]");
  expectPlan(planPieces(BlockedSpec{{16, 1}, {8, 4}, {1, 8}, {0, 1}},
                        {128, 256}, 0, 4),
             SliceRepair::ReshapeLanes, {{16, 1}, {2, 16}, {1, 8}, {0, 1}});
}

TEST(SlicePlan, KeepsWhatIsFree) {
  BlockedSpec spec = {{1, 16}, {4, 8}, {8, 1}, {1, 0}};
  expectPlan(planPieces(spec, {256, 128}, 0, 8), SliceRepair::None, spec);
}

TEST(SlicePlan, MovesWarpsOnlyWhenLanesDoNotSuffice) {
  BlockedSpec spec = {{1, 4}, {4, 8}, {1, 4}, {1, 0}};
  expectPlan(planPieces(spec, {128, 128}, 1, 4), SliceRepair::ReshapeLanes,
             {{1, 4}, {16, 2}, {1, 4}, {1, 0}});
  SlicePlan plan = planPieces(spec, {128, 128}, 1, 16);
  expectPlan(plan, SliceRepair::ReshapeWarps,
             {{1, 4}, {16, 2}, {4, 1}, {1, 0}});
  ASSERT_EQ(plan.refusals.size(), 1u);
  EXPECT_EQ(plan.refusals[0], "cannot reshape the lanes alone: dimension 1 has "
                              "4 warps, and a slice has room for 2");
}

TEST(SlicePlan, ReplicatesWithinALimit) {
  BlockedSpec spec = {{1, 16}, {4, 8}, {8, 1}, {1, 0}};
  expectPlan(planPieces(spec, {64, 128}, 1, 4), SliceRepair::Replicate,
             {{1, 16}, {16, 2}, {8, 1}, {1, 0}});
  SlicePlan plan = planPieces(spec, {256, 128}, 0, 256);
  EXPECT_EQ(plan.repair, SliceRepair::Impossible);
  EXPECT_EQ(plan.refusals.back(), "cannot replicate: each thread would hold "
                                  "4096 elements, 32 times as many");
}

TEST(SlicePlan, NarrowsOnlyBelowTheVector) {
  expectPlan(planPieces(BlockedSpec{{1, 16}, {4, 8}, {8, 1}, {1, 0}},
                        {256, 128}, 1, 16),
             SliceRepair::ReshapeLanes, {{1, 8}, {32, 1}, {8, 1}, {1, 0}});
}

TEST(SlicePlan, LeavesTheLanesOfAnAccumulator) {
  LayoutSpec mma = MmaSpec{2, 0, {4, 1}, {16, 8}};
  SlicePlan plan = planPieces(mma, {128, 64}, 0, 4);
  TileShape shape({128, 64});
  EXPECT_EQ(plan.repair, SliceRepair::ReshapeWarps);
  EXPECT_EQ(layOut(plan.source, shape).lanes, layOut(mma, shape).lanes);
}

class RandomSlices : public testing::Test {
protected:
  int64_t pick(int64_t count) { return random() % count; }

  TileShape pickShape() {
    const int64_t extents[] = {1, 4, 6, 16, 24, 32, 64};
    Dims shape(1 + pick(3));
    for (int64_t &extent : shape)
      extent = extents[pick(shape.size() == 3 ? 5 : 7)];
    return TileShape(shape);
  }

  BlockedSpec pickSpec(unsigned rank, unsigned warpBits) {
    auto spread = [&](unsigned numBits) {
      Dims counts(rank, 1);
      while (numBits--)
        counts[pick(rank)] *= 2;
      return counts;
    };
    Dims order = getRowMajorOrder(rank);
    std::swap(order[0], order[pick(rank)]);
    return {spread(pick(4)), spread(5), spread(warpBits), order};
  }

  SliceWindow pickWindow(const TileShape &shape) {
    Dims extents, offsets, steps;
    for (int64_t extent : shape.getExtents()) {
      int64_t step = pick(4) ? 1 : 1 + pick(4);
      int64_t most = llvm::divideCeil(extent, step);
      int64_t size =
          pick(4) ? std::max<int64_t>(1, most >> pick(3)) : 1 + pick(most);
      int64_t offset = pick(extent - (size - 1) * step);
      extents.push_back(size);
      offsets.push_back(pick(4) ? offset / size * size : offset);
      steps.push_back(step);
    }
    return {TileShape(extents), offsets, steps};
  }

  std::mt19937 random{7};
};

/// Whether `from` holds in every thread what `to` needs of `window`.
bool holds(const ThreadLayout &source, Bits from, const ThreadLayout &slice,
           Bits to, const SliceWindow &window) {
  for (unsigned thread = 0; thread < slice.getNumThreads(); ++thread) {
    Bits needed = to ^ slice.getThreads().apply(thread);
    Bits held = from ^ source.getThreads().apply(thread);
    for (unsigned dim = 0; dim < slice.shape.getRank(); ++dim)
      if (slice.shape.contains(needed) &&
          source.shape.unpack(held, dim) !=
              window.offsets[dim] +
                  slice.shape.unpack(needed, dim) * window.getStep(dim))
        return false;
  }
  return true;
}

void expectFree(const ThreadLayout &source, const ThreadLayout &slice,
                const SliceWindow &window) {
  auto matches = matchRegisters(source, slice, window.offsets, window.steps);
  ASSERT_TRUE(matches);
  SmallVector<Bits> live = source.getLiveRegisters();
  for (auto [from, to] : llvm::zip_equal(*matches, slice.getLiveRegisters())) {
    EXPECT_TRUE(llvm::is_contained(live, from));
    EXPECT_TRUE(holds(source, from, slice, to, window));
  }
}

TEST_F(RandomSlices, MatchAgreesWithExhaustiveSearch) {
  int numFree = 0;
  for (int trial = 0; trial < 600; ++trial) {
    TileShape shape = pickShape();
    SliceWindow window = pickWindow(shape);
    BlockedSpec spec = pickSpec(shape.getRank(), pick(2));
    ThreadLayout source = layOut(spec, shape);
    ThreadLayout slice = layOut(spec, window.shape);
    bool isFree = llvm::all_of(slice.getLiveRegisters(), [&](Bits to) {
      return llvm::any_of(source.getLiveRegisters(), [&](Bits from) {
        return holds(source, from, slice, to, window);
      });
    });
    numFree += isFree;
    if (isFree)
      expectFree(source, slice, window);
    else
      EXPECT_FALSE(matchRegisters(source, slice, window.offsets, window.steps));
  }
  EXPECT_GT(numFree, 50);
}

TEST_F(RandomSlices, EveryRepairMakesAllSlicesFree) {
  std::set<SliceRepair> seen;
  for (int trial = 0; trial < 1500; ++trial) {
    TileShape shape = pickShape();
    SmallVector<SliceWindow> windows = {pickWindow(shape)};
    if (!pick(3))
      windows.push_back(pickWindow(shape));
    LayoutSpec spec = pickSpec(shape.getRank(), pick(3));
    SlicePlan plan = planSlices(spec, shape, windows, ReplicationLimit::get(8));
    seen.insert(plan.repair);
    if (plan.repair == SliceRepair::Impossible) {
      EXPECT_FALSE(plan.refusals.empty());
      continue;
    }
    ThreadLayout source = layOut(plan.source, shape);
    EXPECT_EQ(countReplicaBits(source) > countReplicaBits(layOut(spec, shape)),
              plan.repair == SliceRepair::Replicate);
    for (auto [window, name] : llvm::zip_equal(windows, plan.slices)) {
      ThreadLayout slice = layOut(name, window.shape);
      expectFree(source, slice, window);
      std::optional<ThreadLayout> back = getSourceLayout(slice, shape, window);
      ASSERT_TRUE(back);
      expectFree(*back, slice, window);
    }
  }
  EXPECT_EQ(seen.size(), 5u);
}

TEST(MatchConcat, TakesEachRegisterFromOnePiece) {
  BlockedSpec spec = {{1, 2}, {8, 4}, {1, 1}, {1, 0}};
  auto join = [&](int64_t left, int64_t right) {
    return matchConcat({layOut(spec, TileShape({8, left})),
                        layOut(spec, TileShape({8, right}))},
                       layOut(spec, TileShape({8, left + right})), 1);
  };
  SmallVector<std::pair<unsigned, Bits>> expected = {{0, 0}, {0, 1}, {1, 0},
                                                     {1, 1}, {1, 8}, {1, 9}};
  EXPECT_EQ(join(8, 13), expected);
  EXPECT_FALSE(join(4, 4));
  EXPECT_FALSE(join(13, 8));
}

} // namespace
