//===- AccessTest.cpp - Plans against the layouts' own maps ---------------===//

#include "RandomLayouts.h"
#include "tile/Plan/Copy.h"
#include "tile/Plan/SharedAccess.h"
#include "gtest/gtest.h"

using namespace tile;
using llvm::cantFail;
using llvm::KnownBits;

static KnownBits known(int64_t value) {
  return KnownBits::makeConstant(llvm::APInt(64, value));
}

/// A random window of a random swizzled or padded buffer.
static SharedView getRandomView(test::RandomLayouts &random) {
  TileShape shape = random.getShape(11);
  Dims order = random.getOrder(shape.getRank());
  LayoutSpec spec = SwizzledSpec{random.pick({1, 4, 8}), random.pick({1, 2}),
                                 random.pick({1, 4, 8}), order};
  if (random.below(4) == 0)
    spec = PaddedSpec{{{random.pick({8, 32}), random.pick({1, 8})}}, {}, order};
  SharedView view = SharedView::getWhole(cantFail(toSharedLayout(spec, shape)),
                                         random.pick({8, 16, 16, 32, 64}));
  Dims extents(shape.getExtents());
  for (auto [dim, extent] : llvm::enumerate(extents)) {
    if (extent < 2 || random.below(3) != 0)
      continue;
    int64_t whole = std::exchange(extent, extent / 2);
    if (random.below(4) == 0)
      view.window.steps[dim] = 2;
    else
      view.window.origin[dim] =
          known(random.pick({whole - extent, extent / 2, int64_t(1)}));
  }
  view.window.shape = TileShape(extents);
  return view;
}

/// The offset that `thread` gets as element `index` of an instruction, by the
/// rules of PTX; none if that is excess.
static std::optional<int64_t> getMovedOffset(const SharedAccessPlan &plan,
                                             const SharedView &view, Bits first,
                                             unsigned thread, unsigned index) {
  unsigned lane = thread % kWarpSize, perWord = 32 / view.elementBits;
  unsigned addresser = thread, place = index, runBits = plan.bitsPerLane;
  if (plan.kind != SharedAccessKind::Plain) {
    bool isPlain = plan.kind == SharedAccessKind::Matrix;
    unsigned row = isPlain ? lane / 4 : lane % 4 * 2 + index % 2;
    addresser = thread - lane + index / perWord * 8 + row;
    place = isPlain ? lane % 4 * perWord + index % perWord : lane / 4;
    runBits = 128;
  }
  Bits start = first ^ plan.addresses.apply(addresser);
  if (!view.window.shape.contains(start))
    return std::nullopt;
  int64_t offset = view.getTypicalOffset(start);
  EXPECT_EQ(offset * view.elementBits % runBits, 0) << "misaligned";
  return offset + place;
}

TEST(SharedAccess, MovesEachElementOfEachThread) {
  std::set<SharedAccessKind> kinds;
  for (uint64_t seed = 0; seed < 1500; ++seed) {
    SCOPED_TRACE(seed);
    test::RandomLayouts random(seed);
    SharedView view = getRandomView(random);
    const TileShape &shape = view.window.shape;
    ThreadLayout threads = random.getLayout(shape, random.below(2));
    SharedAccessPlan plan = planSharedAccess(
        threads, view, random.pick({Direction::Load, Direction::Store}),
        Target::getAll().back());
    kinds.insert(plan.kind);

    unsigned thread = random.below(threads.getNumThreads());
    Bits own = threads.getThreads().apply(thread);
    std::set<Bits> missing;
    for (Bits offset : threads.registers.enumerate())
      if (shape.contains(own ^ offset))
        missing.insert(own ^ offset);
    for (Bits first : plan.firsts) {
      for (auto [index, member] : llvm::enumerate(plan.vector.enumerate())) {
        Bits element = own ^ first ^ member;
        std::optional<int64_t> expected;
        if (missing.erase(element))
          expected = view.getTypicalOffset(element);
        ASSERT_EQ(getMovedOffset(plan, view, first, thread, index), expected);
      }
    }
    ASSERT_TRUE(missing.empty());
  }
  EXPECT_EQ(kinds.size(), 3u);
}

/// A row-major window with a long pitch, 16-byte aligned.
static GlobalView getRowMajorView(int64_t rows, int64_t columns,
                                  unsigned elementBits) {
  return {TileShape({rows, columns}), elementBits,    /*contiguousDim=*/1,
          {known(4096), known(1)},    kMaxVectorBits, known(0)};
}

TEST(GlobalAccess, NarrowsToWhatIsKnown) {
  GlobalView view = getRowMajorView(64, 64, 16);
  ThreadLayout threads = getCoalescedLayout(view, 4);
  auto plan = [&] { return planGlobalAccess(threads, view, Direction::Load); };
  EXPECT_EQ(plan().vectorSize, 8u);
  EXPECT_EQ(plan().sectors, plan().idealSectors);
  EXPECT_FALSE(plan().testsAlignment);

  view.start = KnownBits(64);
  EXPECT_EQ(plan().vectorSize, 8u);
  EXPECT_TRUE(plan().testsAlignment);

  view.start = known(130);
  EXPECT_EQ(plan().vectorSize, 2u);
  EXPECT_EQ(plan().refusal,
            "the window does not start at a multiple of 8 bytes");

  view.alignmentBits = 16;
  EXPECT_EQ(plan().vectorSize, 1u);
  EXPECT_TRUE(plan().isLimitedByArray);
}

TEST(GlobalAccess, CoalescesOddExtentsWithoutExcess) {
  ThreadLayout threads = getCoalescedLayout(getRowMajorView(64, 96, 16), 4);
  EXPECT_EQ(threads.countLiveRegisters() * threads.getNumThreads(), 64u * 96);
}

TEST(Copy, TakesTheNarrowerSide) {
  GlobalView source = getRowMajorView(64, 64, 16);
  auto plan = [&](int64_t vec) {
    LayoutSpec spec = SwizzledSpec{vec, 1, 8, {1, 0}};
    return planCopy(
        getCoalescedLayout(source, 4), source,
        SharedView::getWhole(cantFail(toSharedLayout(spec, source.shape)), 16));
  };
  EXPECT_TRUE(plan(8).bypassesL1);
  EXPECT_EQ(plan(2).access.vectorSize, 2u);
  EXPECT_TRUE(plan(2).isAsync && !plan(2).bypassesL1);
  EXPECT_FALSE(plan(1).isAsync);
}
