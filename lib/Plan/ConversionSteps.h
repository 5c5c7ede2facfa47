//===- ConversionSteps.h - The planners of a conversion's steps -*- C++ -*-===//

#ifndef TILE_LIB_PLAN_CONVERSIONSTEPS_H
#define TILE_LIB_PLAN_CONVERSIONSTEPS_H

#include "tile/Plan/Conversion.h"

#include "llvm/Support/MathExtras.h"

namespace tile::detail {

/// The logarithm of how many elements fit in `bits`, or 0 if none does.
inline unsigned getBitsWithin(uint64_t bits, unsigned elementBits) {
  return bits > elementBits ? llvm::Log2_64(bits / elementBits) : 0;
}

/// The bytes of `2^numBits` elements.
inline uint64_t getBytes(unsigned numBits, unsigned elementBits) {
  return llvm::divideCeil(uint64_t(elementBits) << numBits, 8);
}

/// A multiprocessor selects or permutes for two warps in a cycle.
inline Cost getArithmeticCost(int64_t numInstructions) {
  return (numInstructions + 1) / 2;
}

/// The prmt instructions that regroup `registers`, whose first directions are
/// taken to share a word, into words or parts of words along `word`.
int64_t countRepacks(const BitMatrix &registers, const BitMatrix &word,
                     unsigned elementBits);

/// The exchange between two layouts of equally many lanes and warps, unless
/// some warp needs an element that it lacks.
std::optional<WarpExchange> planExchange(const ThreadLayout &source,
                                         const ThreadLayout &destination,
                                         unsigned elementBits);

/// One side of a trip: the threads, and how they reach the scratch.
struct TripSide {
  Direction direction = Direction::Load;
  /// Without redundant registers, and with zeros for idle threads.
  ThreadLayout threads;
  Bits idleThreadBits = 0;

  SharedAccessKind kind = SharedAccessKind::Plain;
  /// An address names an aligned *run* of elements, whose directions are any
  /// `numRunRegisters` registers and then `runLanes`.
  unsigned numRunRegisters = 0;
  BitMatrix runLanes;
  /// The lanes that pick runs, and how many of them are served at once.
  BitMatrix addressLanes;
  unsigned numPhaseLanes = 0;
  /// The register direction that ldmatrix.trans takes from two runs.
  BitMatrix pair;
  /// The cost with the widest instructions and no conflict.
  Cost leastCost = 0;

  unsigned getRunBits() const { return numRunRegisters + runLanes.size(); }
};

/// An order of the elements in scratch that suits two sides without conflicts.
struct ScratchLayout {
  /// From an offset to a coordinate, and back.
  BitMatrix elements;
  BitMatrix offsets;
  /// The lowest offset bits that span all lanes, and all threads.
  unsigned laneBits = 0;
  unsigned threadBits = 0;
};

std::optional<ScratchLayout> layOutScratch(const TripSide &store,
                                           const TripSide &load,
                                           unsigned elementBits);

/// How good a trip is: less is better.
struct TripRank {
  /// By how much its smallest round would exceed the limit.
  uint64_t excessBytes = 0;
  /// The cost of its instructions, and of the `bytes` that it prefers a round
  /// to have.
  Cost cost = 0;
  uint64_t bytes = 0;

  auto operator<=>(const TripRank &other) const = default;
};

struct TripChoice {
  TripSide store;
  TripSide load;
  ScratchLayout layout;
  TripRank rank;
};

/// The best trip between two 32-lane layouts. One always exists for elements of
/// a byte or more: single ones have no run to align, and never conflict.
std::optional<TripChoice> chooseTrip(const ThreadLayout &source,
                                     const ThreadLayout &destination,
                                     unsigned elementBits, const Target &target,
                                     unsigned maxScratchBytes);

/// The instructions of `choice`, in rounds of at most `maxScratchBytes` if it
/// has such.
SharedTrip planTrip(const TripChoice &choice, unsigned elementBits,
                    unsigned maxScratchBytes);

} // namespace tile::detail

#endif // TILE_LIB_PLAN_CONVERSIONSTEPS_H
