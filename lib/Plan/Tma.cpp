//===- Tma.cpp - Cutting a copy into TMA boxes ----------------------------===//
//
// TMA writes a box densely and then swizzles the addresses. Undoing the swizzle
// must therefore leave a layout in which each bit of an index adds a fixed
// number of bytes. A box grows along a dimension for as long as those double.
//
//===----------------------------------------------------------------------===//

#include "tile/Plan/Tma.h"

#include "tile/Hardware/Target.h"
#include "tile/Layout/LayoutSpec.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/bit.h"

#include <numeric>

using namespace tile;

static constexpr unsigned kSwizzles[] = {128, 64, 32};
static constexpr unsigned kSwizzleRowBits = 3;

/// For each dimension of an allocation, the bytes that each index bit adds.
using ByteSteps = SmallVector<SmallVector<int64_t, 8>, 4>;

static std::optional<ByteSteps> unswizzle(const SharedView &view,
                                          const TmaPlan &plan) {
  const SharedLayout &layout = view.layout;
  const TileShape &shape = layout.getShape();
  ByteSteps steps(shape.getRank());
  for (unsigned dim : llvm::seq(shape.getRank())) {
    for (unsigned index : llvm::seq(shape.getNumBits(dim))) {
      int64_t bytes = layout.getUnpaddedOffset(shape.pack(dim, bit(index))) *
                      view.elementBits / 8;
      if (index < layout.getPieceBits(dim)) {
        bytes = plan.swizzle(bytes);
        if (!llvm::isPowerOf2_64(bytes))
          return std::nullopt;
      } else if (plan.swizzleBytes && bytes % plan.getAlignment() != 0) {
        return std::nullopt;
      }
      steps[dim].push_back(bytes);
    }
  }
  return steps;
}

namespace {
/// Grows the box of one swizzle.
class BoxBuilder {
public:
  BoxBuilder(const SharedView &view, const ByteSteps &steps, TmaPlan &plan)
      : window(view.window), steps(steps), plan(plan),
        volume(view.elementBits / 8) {}

  Error build(unsigned innerDim);

private:
  bool isAligned(unsigned allocationDim, Bits indexBits) const;
  bool startsAligned(unsigned dim, int64_t extent) const;
  bool isDense(unsigned dim, int64_t extent) const;
  bool grow(unsigned dim, function_ref<bool(int64_t)> accepts);
  std::string getRemedy(unsigned dim) const;

  const Window &window;
  const ByteSteps &steps;
  TmaPlan &plan;
  /// The bytes of the box so far.
  int64_t volume;
};
} // namespace

/// Whether a box may start at any index that has only `indexBits`.
bool BoxBuilder::isAligned(unsigned allocationDim, Bits indexBits) const {
  for (auto [index, bytes] : llvm::enumerate(steps[allocationDim]))
    if ((indexBits & bit(index)) && bytes % plan.getAlignment() != 0)
      return false;
  return true;
}

/// Whether boxes of `extent` along `dim` keep the alignment of the first.
bool BoxBuilder::startsAligned(unsigned dim, int64_t extent) const {
  unsigned zeros = llvm::countr_zero<Bits>(extent * window.steps[dim]);
  unsigned target = window.dims[dim];
  return extent == window.shape[dim] ||
         isAligned(target,
                   ~lowBits(std::min(
                       zeros, window.origin[target].countMinTrailingZeros())));
}

/// Whether `extent` neighbours along `dim` are whole copies of the box so far.
bool BoxBuilder::isDense(unsigned dim, int64_t extent) const {
  if (extent == 1)
    return true;
  unsigned target = window.dims[dim];
  ArrayRef<int64_t> bytes = steps[target];
  unsigned run = 0;
  while (run < bytes.size() && bytes[run] == volume << run)
    ++run;
  if (window.steps[dim] != 1)
    return false;
  if (run == bytes.size())
    return true;
  // Each box must stay within one run.
  unsigned needed = llvm::Log2_64_Ceil(extent);
  return needed <= run &&
         needed <= window.origin[target].countMinTrailingZeros() &&
         (extent == window.shape[dim] || llvm::isPowerOf2_64(extent));
}

/// Makes `dim` the box's next dimension, with the largest extent that serves.
bool BoxBuilder::grow(unsigned dim, function_ref<bool(int64_t)> accepts) {
  for (int64_t extent = std::min(window.shape[dim], kMaxTmaBoxExtent);
       extent > 0; --extent) {
    if (window.shape[dim] % extent != 0 || !accepts(extent) ||
        !isDense(dim, extent) || !startsAligned(dim, extent))
      continue;
    plan.order.push_back(dim);
    plan.box[dim] = extent;
    plan.numBoxes *= window.shape[dim] / extent;
    volume *= extent;
    return true;
  }
  return false;
}

/// What to do when the box cannot grow along `dim`.
std::string BoxBuilder::getRemedy(unsigned dim) const {
  // In a dense buffer, the only box may end on any chunk. Several must each
  // start aligned.
  int64_t extent = window.shape[dim];
  int64_t bytes =
      extent <= kMaxTmaBoxExtent ? kTmaChunkBytes : TmaPlan().getAlignment();
  int64_t rounded = llvm::alignTo(extent, bytes / std::gcd(bytes, volume));
  if (plan.swizzleBytes || rounded == extent)
    return "copy a whole buffer and leave its layout out, or leave via out";
  return formatv("make that extent {0}, or leave via out", rounded);
}

Error BoxBuilder::build(unsigned innerDim) {
  for (auto [dim, first] : llvm::enumerate(window.origin))
    if (!isAligned(dim, ~first.Zero.getZExtValue()))
      return makeError(
          "the view is not known to start at a multiple of {0} "
          "bytes of shared memory; move the view, or leave via out",
          plan.getAlignment());

  plan.box.assign(window.shape.getRank(), 1);
  if (!grow(innerDim, [&](int64_t extent) {
        return plan.swizzleBytes ? extent * volume == plan.swizzleBytes
                                 : extent * volume % kTmaChunkBytes == 0;
      }))
    return makeError("the {0} elements along dimension {1} cannot be cut into "
                     "equal rows that are contiguous in the buffer and {2} {3} "
                     "bytes long; {4}",
                     window.shape[innerDim], innerDim,
                     plan.swizzleBytes ? "exactly" : "a multiple of",
                     plan.swizzleBytes ? plan.swizzleBytes : kTmaChunkBytes,
                     getRemedy(innerDim));

  Dims left = getRowMajorOrder(window.shape.getRank());
  llvm::erase(left, innerDim);
  while (!left.empty()) {
    int64_t *next = llvm::find_if(left, [&](int64_t dim) {
      return grow(dim, [](int64_t extent) { return extent > 1; });
    });
    if (next == left.end()) {
      next = left.begin();
      if (!grow(*next, [](int64_t) { return true; }))
        return makeError("dimension {0} needs several boxes, and they would "
                         "not all start at a multiple of {1} bytes of shared "
                         "memory; {2}",
                         *next, plan.getAlignment(), getRemedy(*next));
    }
    left.erase(next);
  }
  return Error::success();
}

Expected<TmaPlan> tile::planTma(const SharedView &view, unsigned innerDim) {
  if (!view.layout.getPadding().empty())
    return makeError(
        "the buffer's layout has padding; leave either it or via out");

  std::optional<TmaPlan> best;
  std::string refusal =
      "the buffer's swizzle is none of TMA's 32, 64 and 128 byte ones; use "
      "#tile.nvmma_shared, or leave either the layout or via out";
  for (unsigned swizzleBytes : {128, 64, 32, 0}) {
    TmaPlan plan;
    plan.swizzleBytes = swizzleBytes;
    std::optional<ByteSteps> steps = unswizzle(view, plan);
    if (!steps)
      continue;
    if (Error error = BoxBuilder(view, *steps, plan).build(innerDim))
      refusal = toString(std::move(error));
    else if (!best || plan.numBoxes <= best->numBoxes)
      best = std::move(plan);
  }
  if (!best)
    return llvm::createStringError(refusal);
  return std::move(*best);
}

SmallVector<SharedLayout, 0> tile::getTmaLayouts(const TileShape &shape,
                                                 unsigned elementBits,
                                                 unsigned innerDim) {
  Dims outer = getRowMajorOrder(shape.getRank());
  llvm::erase(outer, innerDim);
  auto rows = llvm::find_if(outer, [&](int64_t dim) { return shape[dim] > 1; });

  // Columns of pieces come last, so that one box covers a whole column.
  SmallVector<SharedLayout, 0> layouts;
  Dims order = outer;
  order.push_back(innerDim);
  for (unsigned swizzleBytes : kSwizzles) {
    int64_t width = 8 * swizzleBytes / elementBits;
    if (rows == outer.end() || shape.getNumBits(*rows) < kSwizzleRowBits ||
        shape[innerDim] % width != 0)
      continue;
    BitMatrix dense;
    for (int64_t column = 1; column < width; column *= 2)
      dense.append(shape.pack(innerDim, column));
    for (unsigned index : llvm::seq(kSwizzleRowBits))
      dense.append(shape.pack(*rows, bit(index)));
    TmaPlan plan;
    plan.swizzleBytes = swizzleBytes;
    BitMatrix atom = BitMatrix::identity(dense.size()).map([&](Bits offset) {
      return dense.apply(plan.swizzle(offset * elementBits / 8) * 8 /
                         elementBits);
    });
    layouts.push_back(SharedLayout::getRepeated(shape, atom, order));
  }
  outer.insert(outer.begin(), innerDim);
  layouts.push_back(SharedLayout::getDense(shape, outer));
  return layouts;
}
