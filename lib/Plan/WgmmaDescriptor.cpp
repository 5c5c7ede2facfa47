//===- WgmmaDescriptor.cpp - Buffers as wgmma reads them ------------------===//
//
// Without its swizzle, an operand is made of *cores*: eight runs of contiguous
// bytes, one after another. A run is as long as the swizzle, or 16 bytes if
// there is none. It holds terms of one line or, transposed, one term of several
// lines. The two strides lead from core to core.
//
//===----------------------------------------------------------------------===//

#include "IndexBits.h"
#include "tile/Plan/Candidates.h"
#include "tile/Plan/Tma.h"
#include "tile/Plan/Wgmma.h"
#include "llvm/ADT/Sequence.h"

using namespace tile;

constexpr int64_t kRunsPerCore = 8;
constexpr int64_t kChunkBytes = 16;

uint64_t WgmmaDescriptor::encode() const {
  uint64_t mode = swizzleBytes ? 8 - llvm::Log2_32(swizzleBytes) : 0;
  return uint64_t(leadingBytes / kChunkBytes) << 16 |
         uint64_t(strideBytes / kChunkBytes) << 32 | mode << 62;
}

namespace {
/// An allocation's offsets in bytes, with one swizzle undone.
class Unswizzled {
public:
  Unswizzled(const SharedView &view, unsigned swizzleBytes)
      : layout(view.layout), shape(layout.getShape()),
        elementBytes(view.elementBits / 8),
        runBytes(std::max<int64_t>(swizzleBytes, kChunkBytes)) {}

  /// The offset of `index` along `dim`, or 0 if there is no such index.
  int64_t getOffset(unsigned dim, int64_t index) const {
    if (index >= shape[dim])
      return 0;
    int64_t offset = layout.getOffset(shape.pack(dim, index)) * elementBytes;
    return offset ^ ((offset >> 3) & (runBytes - kChunkBytes));
  }

  /// Whether the offset of an element is the sum of those of its index bits.
  bool isAdditive() const {
    return llvm::all_of(llvm::seq(shape.getRank()), [&](unsigned dim) {
      return layout.getPieceStride(dim) * elementBytes %
                     (kRunsPerCore * runBytes) ==
                 0 &&
             llvm::all_of(llvm::seq(layout.getPieceBits(dim)), [&](unsigned i) {
               return llvm::popcount<Bits>(getOffset(dim, bit(i))) <= 1;
             });
    });
  }

  /// How far the multiples of `first` along `dim` lie `bytes` apart.
  int64_t getEvenExtent(unsigned dim, int64_t first, int64_t bytes) const {
    int64_t index = first;
    for (; index < shape[dim]; index *= 2)
      if (getOffset(dim, index) != index / first * bytes)
        return index;
    return INT64_MAX;
  }

  const SharedLayout &layout;
  const TileShape &shape;
  int64_t elementBytes;
  int64_t runBytes;
};
} // namespace

/// The power of two that the view's origin along `dim` is a multiple of.
static int64_t getOriginAlignment(const SharedView &view, unsigned dim) {
  return bit(std::min(view.window.origin[dim].countMinTrailingZeros(),
                      kMaxCoordinateBits));
}

/// `lines` and `terms` are dimensions of the allocation.
static std::optional<WgmmaDescriptor>
tryDescriptor(const SharedView &view, unsigned lines, unsigned terms,
              unsigned swizzleBytes, bool isTransposed) {
  Unswizzled memory(view, swizzleBytes);
  int64_t perRun = memory.runBytes / memory.elementBytes;
  auto [along, across] =
      isTransposed ? std::pair(lines, terms) : std::pair(terms, lines);
  if (memory.getEvenExtent(along, 1, memory.elementBytes) < perRun ||
      memory.getEvenExtent(across, 1, memory.runBytes) < kRunsPerCore ||
      !memory.isAdditive())
    return std::nullopt;

  int64_t linesPerCore = isTransposed ? perRun : kRunsPerCore;
  int64_t termsPerCore = isTransposed ? kRunsPerCore : perRun;
  int64_t nextLines = memory.getOffset(lines, linesPerCore);
  int64_t nextTerms = memory.getOffset(terms, termsPerCore);
  WgmmaDescriptor descriptor{swizzleBytes, isTransposed, nextTerms, nextLines};
  if (isTransposed && swizzleBytes)
    std::swap(descriptor.leadingBytes, descriptor.strideBytes);

  // An instruction may start at any core if all lie evenly. If not, it must
  // stay within an aligned group that does.
  int64_t even = memory.getEvenExtent(lines, linesPerCore, nextLines);
  int64_t alignment = getOriginAlignment(view, lines);
  if (even != INT64_MAX || alignment < linesPerCore)
    descriptor.maxLines = std::min({descriptor.maxLines, even, alignment});
  return descriptor;
}

Expected<WgmmaDescriptor> tile::describeWgmmaOperand(const SharedView &view,
                                                     unsigned index) {
  const Window &window = view.window;
  unsigned rank = window.shape.getRank();
  unsigned lines = window.dims[rank - 2 + index];
  unsigned terms = window.dims[rank - 1 - index];
  if (window.steps[rank - 1] != 1 || window.steps[rank - 2] != 1)
    return makeError("its view has steps");
  int64_t termsPerStep = kWgmmaTermBits / view.elementBits;
  if (getOriginAlignment(view, lines) < kRunsPerCore ||
      getOriginAlignment(view, terms) < termsPerStep)
    return makeError(
        "its view is not known to start at a multiple of {0} along "
        "{1} and of {2} along K",
        kRunsPerCore, index ? 'N' : 'M', termsPerStep);
  if (!view.layout.getPadding().empty())
    return makeError("its layout has padding");

  for (bool isTransposed : {false, true}) {
    for (unsigned swizzleBytes : {128, 64, 32, 0}) {
      std::optional<WgmmaDescriptor> descriptor =
          tryDescriptor(view, lines, terms, swizzleBytes, isTransposed);
      if (!descriptor)
        continue;
      if (isTransposed && view.elementBits != 16)
        return makeError("it is not contiguous along K, and wgmma transposes "
                         "only 16-bit elements");
      if (index == 0 && descriptor->maxLines < kWgmmaRows)
        return makeError("its rows do not lie at even distances");
      return *descriptor;
    }
  }
  return makeError("its layout has none of the swizzles of #tile.nvmma_shared");
}

SmallVector<SharedLayout, 0> tile::getWgmmaLayouts(const TileShape &shape,
                                                   unsigned elementBits,
                                                   unsigned innerDim) {
  SmallVector<SharedLayout, 0> layouts =
      getTmaLayouts(shape, elementBits, innerDim);
  int64_t perRun = 8 * kChunkBytes / elementBits;
  if (shape[innerDim] % perRun)
    return layouts;
  // Runs of 16 bytes without a swizzle serve what the wider ones do not divide.
  BitMatrix run = getIndexBits(shape, innerDim, 0, llvm::Log2_64(perRun));
  Dims order = getOrderFrom(shape.getRank(), innerDim);
  std::rotate(order.begin(), order.begin() + 1, order.end());
  layouts.push_back(SharedLayout::getRepeated(shape, run, order));
  return layouts;
}
