//===- SharedView.cpp - A window of a shared allocation -------------------===//

#include "tile/Plan/SharedView.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/bit.h"

using namespace tile;
using llvm::KnownBits;

Window Window::getWhole(const TileShape &shape) {
  Window window{shape};
  for (unsigned dim : llvm::seq(shape.getRank())) {
    window.dims.push_back(dim);
    window.steps.push_back(1);
    window.origin.push_back(KnownBits::makeConstant(llvm::APInt(64, 0)));
  }
  return window;
}

static unsigned getStepBits(const Window &window, unsigned dim) {
  return llvm::countr_zero<uint64_t>(window.steps[dim]);
}

/// How many of the lowest bits of an index along `dim` are linear.
static unsigned countLinearBits(const Window &window, unsigned dim) {
  if (!llvm::isPowerOf2_64(window.steps[dim]))
    return 0;
  Bits zeros = window.origin[window.dims[dim]].Zero.getZExtValue();
  return std::min<unsigned>(llvm::countr_one(zeros >> getStepBits(window, dim)),
                            window.shape.getNumBits(dim));
}

Bits SharedView::getLinearBits() const {
  Bits linear = 0;
  for (unsigned dim : llvm::seq(window.shape.getRank()))
    linear |= window.shape.pack(dim, lowBits(countLinearBits(window, dim)));
  return linear;
}

Bits SharedView::toAllocation(Bits linearCoordinate) const {
  Bits result = 0;
  for (auto [dim, target] : llvm::enumerate(window.dims))
    result |= layout.getShape().pack(
        target, window.shape.unpack(linearCoordinate, dim) * window.steps[dim]);
  return result;
}

Bits SharedView::getNonlinearSupport() const {
  const TileShape &shape = layout.getShape();
  Bits support = 0;
  for (auto [dim, first] : llvm::enumerate(window.origin))
    support |= shape.pack(dim, ~first.Zero.getZExtValue());
  for (auto [dim, target] : llvm::enumerate(window.dims)) {
    unsigned linear = countLinearBits(window, dim);
    if (linear < window.shape.getNumBits(dim))
      support |=
          shape.pack(target, ~lowBits(getStepBits(window, dim) + linear));
  }
  return support;
}

Bits SharedView::getLinearOffset(Bits coordinate) const {
  return layout.getOffsetInPiece().apply(
      toAllocation(coordinate & getLinearBits()));
}

/// Whether every run of `2^numBits` offsets stays whole and aligned, wherever
/// the origin, the pieces and the padding put it.
static bool keepsRuns(const SharedView &view, unsigned numBits) {
  int64_t length = bit(numBits);
  for (const Padding &gap : view.layout.getPadding())
    if (gap.interval < length || gap.amount % length != 0)
      return false;
  for (unsigned dim : llvm::seq(view.layout.getShape().getRank()))
    if (view.layout.getPieceStride(dim) % length != 0)
      return false;
  Bits moved = view.getNonlinearSupport();
  for (auto [index, offset] : llvm::enumerate(view.layout.getOffsetInPiece()))
    if ((moved & bit(index)) && (offset & lowBits(numBits)))
      return false;
  return true;
}

/// Whether XOR with `direction` never turns an element into excess.
static bool keepsElements(const TileShape &shape, Bits direction) {
  return llvm::all_of(llvm::seq(shape.getRank()), [&](unsigned dim) {
    return shape[dim] %
               bit(llvm::bit_width<Bits>(shape.unpack(direction, dim))) ==
           0;
  });
}

BitMatrix SharedView::getRun(unsigned maxBits) const {
  Bits linear = getLinearBits();
  BitMatrix reach =
      BitMatrix::identity(window.shape.getNumBits()).map([&](Bits unit) {
        return toAllocation(unit & linear);
      });
  BitMatrix run;
  for (Bits next : layout.getOffsets()) {
    std::optional<Bits> direction = reach.solve(next);
    if ((uint64_t(elementBits) << (run.size() + 1)) > maxBits || !direction ||
        !keepsElements(window.shape, *direction) ||
        !keepsRuns(*this, run.size() + 1))
      break;
    run.append(*direction);
  }
  return run;
}

int64_t SharedView::getTypicalOffset(Bits coordinate) const {
  SmallVector<int64_t, 4> indices;
  for (const KnownBits &first : window.origin)
    indices.push_back(first.One.getZExtValue());
  for (auto [dim, target] : llvm::enumerate(window.dims))
    indices[target] += window.shape.unpack(coordinate, dim) * window.steps[dim];
  return layout.getOffset(layout.getShape().pack(indices));
}
