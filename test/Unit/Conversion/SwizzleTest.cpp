//===- SwizzleTest.cpp - Synthesised buffer layouts -----------------------===//

#include "tile/Plan/Swizzle.h"

#include "PlanRunner.h"
#include "RandomLayouts.h"
#include "tile/Layout/LayoutText.h"
#include "tile/Plan/Copy.h"
#include "tile/Plan/SharedAccess.h"

#include "gtest/gtest.h"

using namespace tile;
using namespace tile::test;
using llvm::cantFail;

/// Four warps that copy 16 bytes a lane along `dim`, in rows that divide the
/// tile.
static BufferUse getCopy(const TileShape &shape, unsigned dim,
                         unsigned elementBits) {
  int64_t vector = 128 / elementBits;
  int64_t along = std::min<int64_t>((shape[dim] & -shape[dim]) / vector, 32);
  BlockedSpec spec = {{1, 1}, {32 / along, 32 / along}, {4, 4}, {dim, 1 - dim}};
  spec.sizePerThread[dim] = vector;
  spec.threadsPerWarp[dim] = along;
  spec.warpsPerCTA[dim] = 1;
  return {cantFail(toThreadLayout(spec, shape)), Window::getWhole(shape),
          Direction::Store, dim};
}

/// Reads of operand `opIdx` in slices of 32 bytes along K, each at an origin
/// known only at run time, from a buffer that may hold it `transposed`.
static BufferUse getOperandRead(const TileShape &buffer, int64_t opIdx,
                                bool transposed, unsigned elementBits) {
  Window window = Window::getWhole(buffer);
  if (transposed)
    std::swap(window.dims[0], window.dims[1]);
  Dims extents = {buffer[window.dims[0]], buffer[window.dims[1]]};
  unsigned k = 1 - opIdx;
  extents[k] = 256 / elementBits;
  window.shape = TileShape(extents);
  llvm::KnownBits &origin = window.origin[window.dims[k]];
  origin = llvm::KnownBits(64);
  origin.Zero.setLowBits(window.shape.getNumBits(k));
  DotOperandSpec spec = {opIdx, LayoutSpec(MmaSpec{2, 0, {2, 2}, {16, 8}}),
                         32 / elementBits};
  return {cantFail(toThreadLayout(spec, window.shape)), window};
}

static void checkOperand(const TileShape &shape, int64_t opIdx, bool transposed,
                         unsigned elementBits) {
  BufferUse copy = getCopy(shape, 1, elementBits);
  BufferUse read = getOperandRead(shape, opIdx, transposed, elementBits);
  SharedLayout layout =
      synthesizeSwizzle(shape, elementBits, {copy, read}, getHopper());
  SCOPED_TRACE(formatv("{0} i{1} operand {2} transposed {3}: {4}", shape.str(),
                       elementBits, opIdx, transposed,
                       printLayout(toSpec(layout, elementBits)))
                   .str());
  EXPECT_EQ(layout.getSize(), shape.getNumElements());

  SharedAccessPlan load =
      planSharedAccess(read.threads, {layout, elementBits, read.window},
                       Direction::Load, getHopper());
  EXPECT_NE(load.kind, SharedAccessKind::Plain);
  EXPECT_EQ(load.wavefronts, load.idealWavefronts);
  SharedAccessPlan store = planPlainSharedAccess(
      copy.threads, {layout, elementBits, copy.window}, Direction::Store);
  EXPECT_EQ(store.bitsPerLane, 128u);
  EXPECT_EQ(store.wavefronts, store.idealWavefronts);

  // What is one line in global memory is one line in the buffer.
  int64_t line = 1024 / elementBits;
  int64_t together = std::min(line, shape[1] & -shape[1]);
  int64_t numStrays = 0;
  for (int64_t row = 0; row < shape[0]; ++row)
    for (int64_t column = 0; column < shape[1]; ++column)
      numStrays +=
          layout.getOffset(shape.pack({row, column})) / line !=
          layout.getOffset(shape.pack({row, column & -together})) / line;
  EXPECT_EQ(numStrays, 0);
}

TEST(Swizzle, ServesCopiesAndMatrixLoads) {
  for (int64_t rows : {32, 96, 128})
    for (int64_t columns : {32, 64, 96, 128, 192, 256})
      for (int64_t opIdx : {0, 1}) {
        TileShape shape({rows, columns});
        checkOperand(shape, opIdx, false, 16);
        checkOperand(shape, opIdx, true, 16);
        // Other widths have a matrix load only with K contiguous.
        checkOperand(shape, opIdx, opIdx == 1, 8);
        checkOperand(shape, opIdx, opIdx == 1, 32);
      }
}

TEST(Swizzle, FindsTheUsualOne) {
  TileShape shape({128, 64});
  SharedLayout layout = synthesizeSwizzle(
      shape, 16, {getCopy(shape, 1, 16), getOperandRead(shape, 0, false, 16)},
      getHopper());
  EXPECT_EQ(toSpec(layout, 16), LayoutSpec(SwizzledSpec{8, 1, 8, {1, 0}}));
}

TEST(Swizzle, FollowsTheContiguousDimension) {
  TileShape shape({128, 32});
  SharedLayout layout =
      synthesizeSwizzle(shape, 16, getCopy(shape, 0, 16), getHopper());
  EXPECT_EQ(layout, SharedLayout::getDense(shape, {0, 1}));
  EXPECT_EQ(synthesizeSwizzle(shape, 16, {}, getHopper()),
            SharedLayout::getDense(shape, {1, 0}));
}

TEST(Swizzle, AWriterAndAReaderNeverConflict) {
  RandomLayouts random(3);
  for (int trial = 0; trial < 400; ++trial) {
    TileShape shape = random.getShape(13);
    unsigned elementBits = random.pick({8, 16, 32, 64});
    SmallVector<BufferUse, 2> uses;
    std::string trace = formatv("{0} i{1}", shape.str(), elementBits);
    for (Direction direction : {Direction::Store, Direction::Load}) {
      LayoutSpec spec = random.getNamedSpec(shape.getRank(), 2);
      trace += " " + printLayout(spec);
      uses.push_back({cantFail(toThreadLayout(spec, shape)),
                      Window::getWhole(shape), direction});
    }
    SharedLayout layout =
        synthesizeSwizzle(shape, elementBits, uses, getHopper());
    if (shape.hasExcess()) {
      EXPECT_LE(layout.getSize(), shape.getNumElements() * 3 / 2) << trace;
      continue;
    }
    for (const BufferUse &use : uses) {
      SharedAccessPlan plan =
          planSharedAccess(use.threads, {layout, elementBits, use.window},
                           use.direction, getHopper());
      EXPECT_EQ(plan.wavefronts, plan.idealWavefronts) << trace;
    }
  }
}
