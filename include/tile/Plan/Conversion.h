//===- Conversion.h - From one thread layout to another ---------*- C++ -*-===//
//
// A conversion is an exchange within each warp, or a trip through shared
// memory. A trip may have an exchange on one side, where that buys it wider
// accesses. docs/conversions.md derives both.
//
// As in all plans, a register is named by its offset (see ThreadLayout).
//
//===----------------------------------------------------------------------===//

#ifndef TILE_PLAN_CONVERSION_H
#define TILE_PLAN_CONVERSION_H

#include "tile/Plan/SharedAccess.h"

namespace tile {

/// More scratch than this saves little and costs occupancy.
constexpr unsigned kMaxScratchBytes = 32768;

enum class ConversionStrategy { None, Registers, Shuffle, Shared };

/// "none", "registers", "shuffle" or "shared".
StringRef getName(ConversionStrategy strategy);

/// Threads with an odd number of `threadBits` set swap each register `r` with
/// `r ^ direction`.
struct RegisterSwap {
  Bits direction = 0;
  Bits threadBits = 0;
  /// The directions that share a word afterwards. Where the swap moves parts of
  /// words, one prmt does it and regroups them too.
  BitMatrix word = {};
};

/// Moves data within threads and between the lanes of a warp, in three steps:
/// `swapsBefore`, `moves` and `swapsAfter`.
struct WarpExchange {
  /// Thread `t` gets its registers `to ^ word(i)` from the registers
  /// `from ^ word(i)` of lane `sourceLanes(t) ^ lane`.
  struct Move {
    Bits from;
    Bits to;
    unsigned lane;
    /// False if every lane reads itself.
    bool isShuffle;
  };

  /// What spans the registers before and after the moves.
  BitMatrix sent;
  BitMatrix received;
  /// The register directions that travel together in 32 bits.
  BitMatrix word;
  SmallVector<RegisterSwap, 2> swapsBefore;
  BitMatrix sourceLanes;
  SmallVector<Move, 0> moves;
  SmallVector<RegisterSwap, 2> swapsAfter;

  /// The shfl instructions of a thread.
  int64_t numShuffles = 0;
  Cost cost = 0;
};

/// Stores a tile and loads it again, a part in each round.
///
/// An element belongs to round `offsets(c) >> roundBits`, and lies at the
/// remaining bits of `offsets(c)`. The lanes of a warp agree on the round of an
/// instruction. Warps differ on it only where scratch is short.
struct SharedTrip {
  /// From a coordinate to an offset in elements. Excess has a place too.
  BitMatrix offsets;
  unsigned roundBits = 0;
  /// The rounds in which something is loaded.
  SmallVector<Bits> rounds;
  SharedAccessPlan store;
  SharedAccessPlan load;
  /// Whether no two warps touch the same bytes, so that none waits for another.
  bool staysInWarps = false;
  Cost cost = 0;
};

struct ConversionPlan {
  ConversionStrategy strategy = ConversionStrategy::None;
  /// The width of an element on its way. A sub-byte one widens for a trip
  /// unless both layouts give a thread the same whole bytes.
  unsigned elementBits = 0;

  /// The steps, in order.
  std::optional<WarpExchange> exchange;
  std::optional<SharedTrip> trip;
  std::optional<WarpExchange> exchangeAfterTrip;

  /// The shared memory that it needs.
  unsigned scratchBytes = 0;
  /// What a thread executes. Warps that hold only replicas store nothing.
  int64_t sharedInstructions = 0;
  int64_t shuffles = 0;
  /// Those of the shared instructions, for one warp.
  int64_t wavefronts = 0;
  int64_t idealWavefronts = 0;
  Cost cost = 0;
};

/// The cheapest conversion that needs at most `maxScratchBytes`, or else the
/// one that needs the least. Given its own `scratchBytes` as the limit, it
/// finds the same plan again. Both layouts have the same shape.
ConversionPlan planConversion(const ThreadLayout &source,
                              const ThreadLayout &destination,
                              unsigned elementBits, const Target &target,
                              unsigned maxScratchBytes = kMaxScratchBytes);

/// Why each better strategy, and each wider access, was refused for `plan`.
SmallVector<std::string, 0> getRefusals(const ConversionPlan &plan,
                                        const ThreadLayout &source,
                                        const ThreadLayout &destination);

} // namespace tile

#endif // TILE_PLAN_CONVERSION_H
