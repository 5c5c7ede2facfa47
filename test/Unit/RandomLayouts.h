//===- RandomLayouts.h - Seeded layouts for property tests ------*- C++ -*-===//

#ifndef TILE_TEST_UNIT_RANDOMLAYOUTS_H
#define TILE_TEST_UNIT_RANDOMLAYOUTS_H

#include "tile/Layout/LayoutSpec.h"

#include <random>

namespace tile::test {

/// Draws the same values for a seed with every standard library.
class RandomLayouts {
public:
  explicit RandomLayouts(uint64_t seed) : engine(seed) {}

  uint64_t below(uint64_t bound) { return engine() % bound; }

  template <typename T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }

  BitMatrix getMatrix(unsigned numRows, unsigned numColumns) {
    BitMatrix matrix;
    while (matrix.size() < numColumns)
      matrix.append(below(bit(numRows)));
    return matrix;
  }

  Dims getOrder(unsigned rank) {
    Dims order = getRowMajorOrder(rank);
    llvm::shuffle(order.begin(), order.end(), engine);
    return order;
  }

  /// Powers of two whose product is `2^numBits`.
  Dims getCounts(unsigned rank, unsigned numBits) {
    Dims counts(rank, 1);
    while (numBits-- > 0)
      counts[below(rank)] *= 2;
    return counts;
  }

  /// A shape of rank 1 to 3 and up to `2^maxBits` coordinates, one in three
  /// with excess.
  TileShape getShape(unsigned maxBits) {
    Dims extents =
        getCounts(pick({1, 2, 2, 2, 2, 3}),
                  maxBits - std::min(below(maxBits), below(maxBits)));
    if (below(3) == 0)
      for (int64_t &extent : extents)
        extent -= pick({int64_t(0), extent / 4, int64_t(below(extent) / 2)});
    return TileShape(extents);
  }

  /// A blocked, nvidia_mma, dot_op or slice layout.
  LayoutSpec getNamedSpec(unsigned rank, unsigned warpBits,
                          unsigned laneBits = 5) {
    uint64_t kind = below(laneBits == 5 && rank == 2 ? 7 : 4);
    if (kind == 0 && rank < 3)
      return SliceSpec{int64_t(below(rank + 1)),
                       getNamedSpec(rank + 1, warpBits, laneBits)};
    if (kind < 4)
      return BlockedSpec{getCounts(rank, below(5)), getCounts(rank, laneBits),
                         getCounts(rank, warpBits), getOrder(rank)};
    MmaSpec mma = {2, 0, getCounts(rank, warpBits), {16, 8}};
    if (kind == 4)
      return mma;
    if (kind == 5 && warpBits >= 2)
      return MmaSpec{3, 0, {int64_t(bit(warpBits)), 1}, {16, 32, 16}};
    return DotOperandSpec{int64_t(below(2)), LayoutSpec(mma), pick({1, 2, 4})};
  }

  /// `layout` after some of its first `numColumns` columns, counted through
  /// registers, lanes and warps, have been swapped or added to one another.
  ThreadLayout scramble(const ThreadLayout &layout, unsigned numColumns = 64) {
    BitMatrix all = layout.registers.concat(layout.getThreads());
    numColumns = std::min(numColumns, all.size());
    bool adds = below(2);
    for (uint64_t steps = 1 + below(6); steps > 0; --steps) {
      uint64_t a = below(numColumns), b = below(numColumns);
      if (adds && a != b && below(2))
        all[a] ^= all[b];
      else
        std::swap(all[a], all[b]);
    }
    unsigned numRegisters = layout.registers.size();
    return {layout.shape, all.slice(0, numRegisters),
            all.slice(numRegisters, layout.lanes.size()),
            all.slice(numRegisters + layout.lanes.size())};
  }

  /// A named layout, or one time in four a scrambled one.
  ThreadLayout getLayout(const TileShape &shape, unsigned warpBits,
                         unsigned laneBits = 5) {
    ThreadLayout layout = llvm::cantFail(toThreadLayout(
        getNamedSpec(shape.getRank(), warpBits, laneBits), shape));
    return below(4) == 0 ? scramble(layout) : layout;
  }

private:
  std::mt19937_64 engine;
};

} // namespace tile::test

#endif // TILE_TEST_UNIT_RANDOMLAYOUTS_H
