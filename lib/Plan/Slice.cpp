//===- Slice.cpp - Slices as a choice of registers ------------------------===//

#include "tile/Plan/Slice.h"

#include "IndexBits.h"
#include "tile/Layout/Subspace.h"
#include "llvm/ADT/bit.h"
#include "llvm/Support/MathExtras.h"

using namespace tile;

/// The coordinate in `source` of an element of `window`.
static Bits toSource(Bits coordinate, const SliceWindow &window,
                     const TileShape &source) {
  Bits result = 0;
  for (unsigned dim = 0; dim < source.getRank(); ++dim)
    result |= source.pack(dim, window.offsets[dim] +
                                   window.shape.unpack(coordinate, dim) *
                                       window.getStep(dim));
  return result;
}

/// The map from each coordinate bit of `window` to the bit of `source` that it
/// moves by, or to zero where the step is no power of two.
static BitMatrix getStrides(const SliceWindow &window,
                            const TileShape &source) {
  BitMatrix strides;
  for (unsigned dim = source.getRank(); dim-- > 0;) {
    int64_t step =
        llvm::isPowerOf2_64(window.getStep(dim)) ? window.getStep(dim) : 0;
    for (unsigned index = 0; index < window.shape.getNumBits(dim); ++index)
      strides.append(source.pack(dim, step << index));
  }
  return strides;
}

Bits tile::getCarriedBits(const TileShape &source, const SliceWindow &window) {
  // From the offset's lowest bit up, adding it flips bits or carries into them.
  Bits undisturbed = 0;
  for (unsigned dim = 0; dim < source.getRank(); ++dim) {
    uint64_t steps = window.offsets[dim] / window.getStep(dim);
    undisturbed |= window.shape.pack(dim, lowBits(llvm::countr_zero(steps)));
  }
  return getStrides(window, source).apply(undisturbed);
}

/// Whether `slice` and `source` spread their threads over the same carried
/// bits. What holds in thread 0 then holds in all.
static bool threadsAgree(const ThreadLayout &source, const ThreadLayout &slice,
                         const SliceWindow &window) {
  BitMatrix strides = getStrides(window, source.shape);
  BitMatrix threads = source.getThreads();
  return !(threads.getSupport() & ~getCarriedBits(source.shape, window)) &&
         strides.solve(threads) == slice.getThreads();
}

std::optional<SmallVector<Bits>>
tile::matchRegisters(const ThreadLayout &source, const ThreadLayout &slice,
                     ArrayRef<int64_t> offsets, ArrayRef<int64_t> steps) {
  if (source.getNumThreads() != slice.getNumThreads())
    return std::nullopt;
  SliceWindow window = {slice.shape, Dims(offsets), Dims(steps)};
  SmallVector<Bits> inSlice = {0}, inSource = {0};
  if (slice.shape.hasExcess() || !threadsAgree(source, slice, window)) {
    inSlice = slice.getThreads().enumerate();
    inSource = source.getThreads().enumerate();
  }

  Subspace registers(source.registers);
  SmallVector<Bits> matches;
  for (Bits offset : slice.getLiveRegisters()) {
    std::optional<Bits> match;
    for (auto [sliceThread, sourceThread] : llvm::zip(inSlice, inSource)) {
      if (!slice.shape.contains(offset ^ sliceThread))
        continue;
      Bits needed =
          toSource(offset ^ sliceThread, window, source.shape) ^ sourceThread;
      if (match ? *match != needed : !registers.contains(needed))
        return std::nullopt;
      match = needed;
    }
    // Any register will do for one that holds excess in every thread.
    matches.push_back(match.value_or(0));
  }
  return matches;
}

std::optional<SmallVector<std::pair<unsigned, Bits>>>
tile::matchConcat(ArrayRef<ThreadLayout> pieces, const ThreadLayout &result,
                  unsigned dim) {
  SmallVector<int64_t> starts = {0};
  SmallVector<SmallVector<Bits>> inPiece;
  bool allAgree = true;
  for (const ThreadLayout &piece : pieces) {
    if (piece.getNumThreads() != result.getNumThreads())
      return std::nullopt;
    SliceWindow window = {piece.shape, Dims(piece.shape.getRank()), {}};
    window.offsets[dim] = starts.back();
    allAgree &= !piece.shape.hasExcess() && threadsAgree(result, piece, window);
    starts.push_back(starts.back() + piece.shape[dim]);
    inPiece.push_back(piece.getThreads().enumerate());
  }

  SmallVector<Bits> inResult =
      allAgree ? SmallVector<Bits>{0} : result.getThreads().enumerate();
  SmallVector<std::pair<unsigned, Bits>> matches;
  for (Bits offset : result.getLiveRegisters()) {
    std::optional<std::pair<unsigned, Bits>> match;
    for (auto [thread, position] : llvm::enumerate(inResult)) {
      if (!result.shape.contains(offset ^ position))
        continue;
      Dims indices = result.shape.unpack(offset ^ position);
      unsigned index =
          llvm::upper_bound(starts, indices[dim]) - starts.begin() - 1;
      indices[dim] -= starts[index];
      const ThreadLayout &piece = pieces[index];
      std::pair needed(index,
                       piece.shape.pack(indices) ^ inPiece[index][thread]);
      if (match ? *match != needed : !piece.registers.solve(needed.second))
        return std::nullopt;
      match = needed;
    }
    matches.push_back(match.value_or(std::pair(0, 0)));
  }
  return matches;
}

std::optional<ThreadLayout> tile::getSliceLayout(const ThreadLayout &source,
                                                 const SliceWindow &window) {
  if (source.getThreads().getSupport() & ~getCarriedBits(source.shape, window))
    return std::nullopt;
  BitMatrix strides = getStrides(window, source.shape);
  ThreadLayout slice = {window.shape,
                        {},
                        *strides.solve(source.lanes),
                        *strides.solve(source.warps)};
  for (Bits column : source.registers.dropRedundantColumns())
    if (std::optional<Bits> inSlice = strides.solve(column))
      slice.registers.append(*inSlice);
  slice = cover(std::move(slice), getRowMajorOrder(window.shape.getRank()));
  if (!matchRegisters(source, slice, window.offsets, window.steps))
    return std::nullopt;
  return slice;
}

std::optional<ThreadLayout> tile::getSourceLayout(const ThreadLayout &slice,
                                                  const TileShape &shape,
                                                  const SliceWindow &window) {
  BitMatrix strides = getStrides(window, shape);
  ThreadLayout source = {
      shape, strides.compose(slice.registers).dropRedundantColumns(),
      strides.compose(slice.lanes), strides.compose(slice.warps)};
  source = cover(std::move(source), getRowMajorOrder(shape.getRank()));
  if (!matchRegisters(source, slice, window.offsets, window.steps))
    return std::nullopt;
  return source;
}

unsigned tile::countReplicaBits(const ThreadLayout &layout) {
  return llvm::popcount(layout.getReplicaThreadBits());
}
