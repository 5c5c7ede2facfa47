//===- SharedTrip.cpp - Conversions through shared memory -----------------===//
//
// Each side can use plain accesses of several widths, or a matrix instruction.
// Pairs of these are tried from the most promising on, until none that is left
// can beat the best one that has a layout without conflicts.
//
//===----------------------------------------------------------------------===//

#include "ConversionSteps.h"
#include "Instructions.h"
#include "tile/Hardware/Wavefronts.h"
#include "tile/Layout/Subspace.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/bit.h"

using namespace tile;
using namespace tile::detail;

/// How a tile is cut where the layouts and the scratch leave a choice.
constexpr uint64_t kUsualRounds = 4;
constexpr uint64_t kMinRoundBytes = 2048;
constexpr uint64_t kMaxRoundBytes = 8192;
/// The two barriers of a round, and the latency that they expose.
constexpr Cost kRoundCost = 8;
/// Scratch keeps other blocks off the multiprocessor. This much is worth a
/// cycle.
constexpr unsigned kBytesPerCycle = 4096;

/// One instruction of `side`. `addresses` takes a lane to a byte.
static WarpAccess getAccess(const TripSide &side, unsigned bitsPerLane,
                            const BitMatrix &addresses) {
  WarpAccess access = getBareAccess(side.kind, side.direction, bitsPerLane);
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    access.shared[lane] = addresses.apply(lane);
    if (lane & side.idleThreadBits)
      access.activeLanes &= ~bit(lane);
  }
  return access;
}

static TripSide getBareSide(ThreadLayout threads, Direction direction) {
  TripSide side{direction};
  threads.registers = threads.registers.dropRedundantColumns();
  if (direction == Direction::Store)
    side.idleThreadBits = threads.getReplicaThreadBits();
  for (unsigned index = 0; index < threads.getThreads().size(); ++index)
    if (side.idleThreadBits & bit(index))
      (index < kLaneBits ? threads.lanes[index]
                         : threads.warps[index - kLaneBits]) = 0;
  side.threads = std::move(threads);
  return side;
}

static TripSide getPlainSide(TripSide side, unsigned runBits,
                             unsigned elementBits) {
  side.numRunRegisters = runBits;
  side.addressLanes = side.threads.lanes;
  // Phases depend only on which lanes have the same address.
  WarpAccess access =
      getAccess(side, elementBits << runBits, side.addressLanes);
  unsigned lanesPerPhase = getLanesPerPhase(access);
  side.numPhaseLanes = llvm::Log2_32(lanesPerPhase);
  Bits phases = lowBits(kLaneBits) & ~lowBits(side.numPhaseLanes);
  side.leastCost = (1 + bit(llvm::popcount(phases & ~side.idleThreadBits)))
                   << (side.threads.registers.size() - runBits);
  return side;
}

/// Lane `l` holds word `l % 4` of row `l / 4`. Transposed, it holds the 16 bits
/// at `l / 4` of row `2 * (l % 4)` and of the next.
static TripSide getMatrixSide(TripSide side, SharedAccessKind kind,
                              unsigned wordBits) {
  const ThreadLayout &threads = side.threads;
  side.kind = kind;
  side.numRunRegisters = wordBits;
  side.runLanes = threads.lanes.slice(0, 2);
  side.addressLanes = threads.lanes.slice(2);
  if (kind == SharedAccessKind::MatrixTransposed) {
    std::swap(side.runLanes, side.addressLanes);
    side.pair = threads.registers.slice(--side.numRunRegisters, 1);
  }
  side.numPhaseLanes = side.addressLanes.size();
  int64_t numWords = bit(threads.registers.size() - wordBits);
  side.leastCost = numWords + llvm::divideCeil(numWords, bit(kMaxMatrixBits));
  return side;
}

/// Each stores and loads whole bytes.
static SmallVector<TripSide, 0> getSides(const ThreadLayout &threads,
                                         Direction direction,
                                         unsigned elementBits,
                                         const Target &target) {
  TripSide bare = getBareSide(threads, direction);
  unsigned numRegisters = bare.threads.registers.size();
  unsigned widest =
      std::min(getBitsWithin(kMaxVectorBits, elementBits), numRegisters);
  SmallVector<TripSide, 0> sides;
  for (unsigned runBits = widest + 1;
       runBits-- > getBitsWithin(8, elementBits);)
    sides.push_back(getPlainSide(bare, runBits, elementBits));

  unsigned wordBits = getBitsWithin(32, elementBits);
  if (elementBits > 32 || numRegisters < wordBits ||
      (bare.idleThreadBits & lowBits(kLaneBits)) ||
      (direction == Direction::Store && !target.hasStmatrix()))
    return sides;
  sides.push_back(getMatrixSide(bare, SharedAccessKind::Matrix, wordBits));
  // Either register of a word of bytes can be the one that spans two rows.
  for (unsigned pair = wordBits; pair-- > 0;) {
    sides.push_back(
        getMatrixSide(bare, SharedAccessKind::MatrixTransposed, wordBits));
    sides.back().pair[0] = bare.threads.registers[pair];
  }
  return sides;
}

namespace {
/// The instructions of one side, before they are listed.
struct SidePlan {
  SharedAccessPlan access;
  /// The register directions that lead from one instruction to another.
  BitMatrix others;
  /// For one instruction.
  Wavefronts wavefronts;
  int64_t numRepacks = 0;

  Cost getCost(int64_t numInstructions) const {
    return numInstructions * (1 + wavefronts.actual) +
           getArithmeticCost(numRepacks);
  }
};
} // namespace

static SidePlan planSide(const TripSide &side, const ScratchLayout &layout,
                         unsigned roundBits, unsigned elementBits) {
  const ThreadLayout &threads = side.threads;
  BitMatrix run = layout.elements.slice(0, side.numRunRegisters);
  SidePlan plan;
  SharedAccessPlan &access = plan.access;
  access.kind = side.kind;
  access.idleThreadBits = side.idleThreadBits;
  access.vector = run.concat(side.pair);
  plan.others =
      Subspace(access.vector).complement(threads.registers).map([&](Bits reg) {
        return reg ^ run.apply(layout.offsets.apply(reg));
      });

  BitMatrix lanes = side.pair.concat(side.addressLanes);
  if (side.kind != SharedAccessKind::Plain) {
    BitMatrix rounds = plan.others.map(
        [&](Bits reg) { return layout.offsets.apply(reg) >> roundBits; });
    BitMatrix matrices =
        plan.others.compose(rounds.getKernel()).slice(0, kMaxMatrixBits);
    plan.others = Subspace(matrices).complement(plan.others);
    access.vector = access.vector.concat(matrices);
    // Lanes beyond the last matrix repeat the addresses of earlier ones.
    lanes = lanes.concat(matrices).concat({0, 0}).slice(0, kLaneBits);
  }
  access.addresses = lanes.concat(threads.warps);
  access.bitsPerLane = elementBits << access.vector.size();

  plan.wavefronts = countWavefronts(
      getAccess(side, access.bitsPerLane, lanes.map([&](Bits lane) {
        return layout.offsets.apply(lane) * elementBits / 8;
      })));
  plan.numRepacks = countRepacks(
      threads.registers, access.vector.slice(0, getBitsWithin(32, elementBits)),
      elementBits);
  return plan;
}

/// Rounds cost little as long as all threads take part in each, and a few of
/// them save most of the scratch.
static unsigned getPreferredRoundBits(const ScratchLayout &layout,
                                      unsigned elementBits) {
  uint64_t tileBytes = getBytes(layout.elements.size(), elementBits);
  unsigned bytes =
      std::clamp(tileBytes / kUsualRounds, kMinRoundBytes, kMaxRoundBytes);
  return std::clamp(getBitsWithin(8 * bytes, elementBits), layout.threadBits,
                    layout.elements.size());
}

static TripRank getRank(const TripChoice &choice, unsigned elementBits,
                        unsigned maxScratchBytes) {
  const ScratchLayout &layout = choice.layout;
  unsigned roundBits = getPreferredRoundBits(layout, elementBits);
  uint64_t leastBytes = getBytes(layout.laneBits, elementBits);
  TripRank rank;
  rank.excessBytes =
      leastBytes - std::min<uint64_t>(leastBytes, maxScratchBytes);
  rank.bytes = getBytes(roundBits, elementBits);
  rank.cost = rank.bytes / kBytesPerCycle;
  for (const TripSide *side : {&choice.store, &choice.load}) {
    SidePlan plan = planSide(*side, layout, roundBits, elementBits);
    rank.cost += plan.getCost(bit(plan.others.size()));
  }
  return rank;
}

std::optional<TripChoice> detail::chooseTrip(const ThreadLayout &source,
                                             const ThreadLayout &destination,
                                             unsigned elementBits,
                                             const Target &target,
                                             unsigned maxScratchBytes) {
  auto stores = getSides(source, Direction::Store, elementBits, target);
  auto loads = getSides(destination, Direction::Load, elementBits, target);
  SmallVector<std::tuple<Cost, const TripSide *, const TripSide *>> pairs;
  for (const TripSide &store : stores)
    for (const TripSide &load : loads)
      pairs.emplace_back(store.leastCost + load.leastCost, &store, &load);
  llvm::sort(pairs);

  std::optional<TripChoice> best;
  for (auto [leastCost, store, load] : pairs) {
    if (best && best->rank < TripRank{0, leastCost})
      break;
    std::optional<ScratchLayout> layout =
        layOutScratch(*store, *load, elementBits);
    if (!layout)
      continue;
    TripChoice choice = {*store, *load, std::move(*layout)};
    choice.rank = getRank(choice, elementBits, maxScratchBytes);
    if (!best || choice.rank < best->rank)
      best = std::move(choice);
  }
  return best;
}

/// Keeps the `firsts` that lie in the span of `reach` from one of `targets`.
static void keepNear(SmallVectorImpl<Bits> &firsts, ArrayRef<Bits> targets,
                     const BitMatrix &reach) {
  Subspace span(reach);
  llvm::DenseSet<Bits> classes;
  for (Bits target : targets)
    classes.insert(span.reduce(target));
  llvm::erase_if(firsts, [&](Bits first) {
    return !classes.contains(span.reduce(first));
  });
}

/// Leaves out the loads of excess alone, and the stores that no load reads.
static void dropDeadAccesses(SharedTrip &trip, const TripChoice &choice) {
  const ThreadLayout &writers = choice.store.threads;
  const ThreadLayout &readers = choice.load.threads;
  keepNear(trip.load.firsts, readers.getLiveRegisters(), trip.load.vector);
  BitMatrix written = trip.store.vector.concat(writers.getThreads());
  BitMatrix read = trip.load.vector.concat(readers.getThreads());
  keepNear(trip.store.firsts, trip.load.firsts,
           Subspace(written).sum(Subspace(read)).getBasis());
}

static SmallVector<Bits> getRounds(const SharedTrip &trip) {
  auto getRound = [&](Bits c) {
    return trip.offsets.apply(c) >> trip.roundBits;
  };
  Subspace byWarp(trip.load.addresses.map(getRound));
  SmallVector<Bits> classes, rounds;
  for (Bits first : trip.load.firsts)
    classes.push_back(byWarp.reduce(getRound(first)));
  llvm::sort(classes);
  classes.erase(llvm::unique(classes), classes.end());
  for (Bits shift : byWarp.getBasis().enumerate())
    for (Bits round : classes)
      rounds.push_back(round ^ shift);
  llvm::sort(rounds);
  return rounds;
}

static bool staysInWarps(const SharedTrip &trip, const TripChoice &choice) {
  const ThreadLayout &writers = choice.store.threads;
  const ThreadLayout &readers = choice.load.threads;
  auto place = [&](const BitMatrix &directions) {
    return directions.map([&](Bits c) {
      return trip.offsets.apply(c) & lowBits(trip.roundBits);
    });
  };
  Subspace ofOneWarp(place(writers.registers.concat(writers.lanes)));
  return writers.warps == readers.warps &&
         ofOneWarp.contains(place(readers.registers.concat(readers.lanes))) &&
         ofOneWarp.complement(place(writers.warps)).size() ==
             writers.warps.size();
}

SharedTrip detail::planTrip(const TripChoice &choice, unsigned elementBits,
                            unsigned maxScratchBytes) {
  const ScratchLayout &layout = choice.layout;
  SharedTrip trip;
  trip.offsets = layout.offsets;
  trip.roundBits =
      std::clamp(getBitsWithin(uint64_t(8) * maxScratchBytes, elementBits),
                 layout.laneBits, getPreferredRoundBits(layout, elementBits));

  SidePlan store = planSide(choice.store, layout, trip.roundBits, elementBits);
  SidePlan load = planSide(choice.load, layout, trip.roundBits, elementBits);
  auto sides = {std::pair(&trip.store, &store), std::pair(&trip.load, &load)};
  for (auto [access, side] : sides) {
    *access = side->access;
    access->firsts = side->others.enumerate();
  }
  if (choice.load.threads.shape.hasExcess())
    dropDeadAccesses(trip, choice);
  trip.rounds = getRounds(trip);
  trip.staysInWarps = staysInWarps(trip, choice);

  trip.cost = kRoundCost * trip.rounds.size();
  for (auto [access, side] : sides) {
    access->wavefronts = side->wavefronts.actual * access->firsts.size();
    access->idealWavefronts = side->wavefronts.ideal * access->firsts.size();
    trip.cost += side->getCost(access->firsts.size());
  }
  return trip;
}
