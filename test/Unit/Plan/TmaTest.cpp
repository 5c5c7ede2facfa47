//===- TmaTest.cpp - Boxes against the layouts' own maps ------------------===//

#include "tile/Plan/Tma.h"
#include "RandomLayouts.h"
#include "gtest/gtest.h"

#include <set>

using namespace tile;
using llvm::cantFail;
using llvm::KnownBits;

/// Checks that the element at `index` lands where `view` has it, by the rules
/// of TMA, if `grid` has it at all.
static bool checkElement(const TmaPlan &plan, const TmaGrid &grid,
                         const SharedView &view, const Dims &index) {
  const TileShape &shape = view.window.shape;
  Dims corner = index;
  for (auto [dim, place] : llvm::enumerate(corner)) {
    int64_t inGrid = place - grid.first[dim];
    if (inGrid < 0 || inGrid >= grid.box[dim] * grid.counts[dim])
      return false;
    place -= inGrid % grid.box[dim];
  }
  EXPECT_EQ((shape.pack(corner) ^ shape.pack(index)) & plan.shares.getSupport(),
            0u);

  int64_t inBox = 0, volume = 1;
  for (auto [position, dim] : llvm::enumerate(grid.order)) {
    int64_t place = index[dim] - corner[dim], extent = grid.box[dim];
    if (plan.fold && dim == grid.order.front()) {
      place = position ? place / plan.fold : place % plan.fold;
      extent = position ? extent / plan.fold : plan.fold;
    }
    int64_t perElement = position ? 1 : std::max(1u, 8 / view.elementBits);
    EXPECT_TRUE(plan.isBulk || extent / perElement <= 256);
    inBox += place * std::exchange(volume, volume * extent);
  }
  auto swizzle = [&](int64_t bits) {
    int64_t chunks = std::max(1u, plan.swizzleBytes / 16);
    return bits ^ bits / 1024 % chunks * 128;
  };
  auto locate = [&](const Dims &element) {
    return view.getTypicalOffset(shape.pack(element)) * view.elementBits;
  };
  int64_t start = swizzle(locate(corner));
  EXPECT_EQ(start % (plan.isBulk ? 128 : 1024), 0);
  EXPECT_EQ(swizzle(start + inBox * view.elementBits), locate(index));
  return true;
}

static void checkPlan(const TmaPlan &plan, const SharedView &view) {
  const TileShape &shape = view.window.shape;
  for (Bits element = 0;
       element < bit(shape.getNumBits()) && !testing::Test::HasFailure();
       ++element)
    EXPECT_EQ(llvm::count_if(plan.grids,
                             [&](const TmaGrid &grid) {
                               return checkElement(plan, grid, view,
                                                   shape.unpack(element));
                             }),
              shape.contains(element));
}

static SharedView getRandomView(test::RandomLayouts &random,
                                unsigned &innerDim) {
  unsigned bits = random.pick({4, 8, 16, 16, 32, 64});
  Dims extents = {random.pick({1, 3, 8, 16, 24, 264, 300})};
  if (extents[0] < 256 && random.below(2))
    extents.push_back(random.pick({2, 3, 8}));
  innerDim = random.below(extents.size() + 1);
  extents.insert(extents.begin() + innerDim,
                 128 / bits * random.pick({1, 2, 3, 4, 8, 16}));
  TileShape shape(extents);

  SmallVector<SharedLayout, 0> layouts = getTmaLayouts(shape, bits, innerDim);
  Dims order = random.getOrder(shape.getRank());
  layouts.push_back(cantFail(toSharedLayout(
      SwizzledSpec{8, random.pick({1, 2}), random.pick({4, 8}), order},
      shape)));
  layouts.push_back(cantFail(toSharedLayout(
      PaddedSpec{{{random.pick({8, 32}), random.pick({8, 32})}}, {}, order},
      shape)));
  SharedView view =
      SharedView::getWhole(layouts[random.below(layouts.size())], bits);
  for (auto [dim, extent] : llvm::enumerate(extents)) {
    if (extent < 2 || random.below(4) != 0)
      continue;
    int64_t whole = std::exchange(extent, extent / 2);
    if (random.below(4) == 0)
      view.window.steps[dim] = 2;
    else
      view.window.origin[dim] = KnownBits::makeConstant(llvm::APInt(
          64, random.pick({whole - extent, extent / 2, int64_t(1)})));
  }
  view.window.shape = TileShape(extents);
  return view;
}

TEST(Tma, BoxesFollowTheLayout) {
  std::set<std::string> kinds;
  for (uint64_t seed = 0; seed < 500; ++seed) {
    SCOPED_TRACE(seed);
    test::RandomLayouts random(seed);
    TmaRequest request{0, random.pick({1, 64}), random.pick({1, 64}),
                       /*mayFold=*/random.below(2) != 0, /*mayBeBulk=*/true};
    SharedView view = getRandomView(random, request.innerDim);
    std::optional<TmaPlan> plan = llvm::expectedToOptional(
        planSharedOut(view, request, random.pick({1, 1, 2, 4})));
    if (!plan)
      continue;
    checkPlan(*plan, view);
    kinds.insert(plan->isBulk ? "bulk" : std::to_string(plan->swizzleBytes));
    kinds.insert(plan->fold ? "folded" : "");
    kinds.insert(plan->grids.size() > 1 ? "uneven" : "");
    kinds.insert(plan->shares.empty() ? "" : "shared");
  }
  EXPECT_EQ(kinds, (std::set<std::string>{"", "0", "32", "64", "128", "bulk",
                                          "folded", "uneven", "shared"}));
}

static SharedView getBestView(ArrayRef<int64_t> extents, unsigned bits) {
  return SharedView::getWhole(
      getTmaLayouts(TileShape(extents), bits, 1).front(), bits);
}

TEST(Tma, TakesOneBoxForEachColumnOfPieces) {
  TmaPlan plan = cantFail(planTma(getBestView({128, 96}, 16), {1}));
  EXPECT_EQ(plan.swizzleBytes, 64u);
  EXPECT_EQ(plan.grids[0].box, (Dims{128, 32}));
  EXPECT_EQ(plan.getNumBoxes(), 3);
}

TEST(Tma, FoldsColumnsThatAreKnownToBeWhole) {
  SharedView view = getBestView({64, 256}, 16);
  EXPECT_EQ(cantFail(planTma(view, {1, 64, 64, true})).getNumBoxes(), 1);
  EXPECT_EQ(cantFail(planTma(view, {1, 64, 8, true})).getNumBoxes(), 4);
}

TEST(Tma, PrefersMoreBoxesToAFoldThatCutsLines) {
  SharedView view = SharedView::getWhole(
      SharedLayout::getDense(TileShape({8, 512}), {1, 0}), 16);
  EXPECT_EQ(cantFail(planTma(view, {1, 8, 8, true})).fold, 0);
}

TEST(Tma, GivesARemainderItsOwnBox) {
  TmaPlan plan = cantFail(planTma(getBestView({300, 12}, 32), {1}));
  ASSERT_EQ(plan.grids.size(), 2u);
  EXPECT_EQ(plan.grids[0].box, (Dims{256, 12}));
  EXPECT_EQ(plan.grids[1].box, (Dims{44, 12}));
}

TEST(Tma, CutsFinerToShareOut) {
  TmaPlan plan = cantFail(planSharedOut(getBestView({256, 64}, 16), {1}, 2));
  EXPECT_EQ(plan.grids[0].box, (Dims{128, 64}));
  EXPECT_EQ(plan.shares.size(), 1u);
}
