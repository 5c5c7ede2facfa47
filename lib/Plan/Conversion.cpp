//===- Conversion.cpp - From one thread layout to another -----------------===//

#include "ConversionSteps.h"
#include "tile/Layout/Subspace.h"

#include "llvm/ADT/Sequence.h"

using namespace tile;
using namespace tile::detail;

StringRef tile::getName(ConversionStrategy strategy) {
  switch (strategy) {
  case ConversionStrategy::None:
    return "none";
  case ConversionStrategy::Registers:
    return "registers";
  case ConversionStrategy::Shuffle:
    return "shuffle";
  case ConversionStrategy::Shared:
    return "shared";
  }
  llvm_unreachable("every strategy is named above");
}

/// The same threads in warps of `2^laneBits`, with replicas up to
/// `2^threadBits` threads.
static ThreadLayout regroup(const ThreadLayout &layout, unsigned laneBits,
                            unsigned threadBits) {
  BitMatrix threads = layout.getThreads();
  while (threads.size() < threadBits)
    threads.append(0);
  return {layout.shape, layout.registers.dropRedundantColumns(),
          threads.slice(0, laneBits), threads.slice(laneBits)};
}

/// The two layouts over the same threads, in warps of at most `2^maxLaneBits`.
static std::pair<ThreadLayout, ThreadLayout>
alignThreads(const ThreadLayout &a, const ThreadLayout &b,
             unsigned maxLaneBits = 64) {
  unsigned laneBits = std::min({a.lanes.size(), b.lanes.size(), maxLaneBits});
  unsigned threadBits = std::max(a.getThreads().size(), b.getThreads().size());
  return {regroup(a, laneBits, threadBits), regroup(b, laneBits, threadBits)};
}

/// `layout` after a register direction that `other` lacks has changed places
/// with a lane that is a register of `other`, if there are such.
static std::optional<ThreadLayout> shareRegister(ThreadLayout layout,
                                                 const ThreadLayout &other) {
  Subspace own(layout.registers), wanted(other.registers);
  auto registers = llvm::reverse(llvm::seq(layout.registers.size()));
  auto given = llvm::find_if(registers, [&](unsigned index) {
    return !wanted.contains(layout.registers[index]);
  });
  if (given == registers.end())
    return std::nullopt;
  for (Bits direction : other.registers) {
    const Bits *lane = llvm::find(layout.lanes, direction);
    if (lane != layout.lanes.end() && !own.contains(direction)) {
      std::swap(layout.registers[*given],
                layout.lanes[lane - layout.lanes.begin()]);
      // What the two have in common comes first, and so shares a word.
      Subspace held(layout.registers);
      layout.registers = Subspace().complement(
          other.registers
              .map([&](Bits reg) { return held.contains(reg) ? reg : 0; })
              .concat(layout.registers));
      return layout;
    }
  }
  return std::nullopt;
}

/// `layout` after a lane that held replicas has taken over a register direction
/// that `other` lacks, if there are such.
static std::optional<ThreadLayout> employReplica(ThreadLayout layout,
                                                 const ThreadLayout &other) {
  const Bits *lane = llvm::find(layout.lanes, 0);
  BitMatrix spare = Subspace(other.registers).complement(layout.registers);
  if (lane == layout.lanes.end() || spare.empty())
    return std::nullopt;
  Bits given = spare[spare.size() - 1];
  layout.lanes[lane - layout.lanes.begin()] = given;
  layout.registers = Subspace(BitMatrix{given}).complement(layout.registers);
  return layout;
}

namespace {
/// Finds the best trip, alone or with an exchange on one side of it.
class TripSearch {
public:
  TripSearch(const ThreadLayout &source, const ThreadLayout &destination,
             unsigned storageBits, const Target &target,
             unsigned maxScratchBytes);

  ConversionPlan getPlan() const;

private:
  void tryVia(const ThreadLayout &middle, Direction side);

  const ThreadLayout &source;
  const ThreadLayout &destination;
  unsigned elementBits;
  const Target &target;
  unsigned maxScratchBytes;

  TripChoice best;
  std::optional<WarpExchange> before;
  std::optional<WarpExchange> after;
};
} // namespace

TripSearch::TripSearch(const ThreadLayout &source,
                       const ThreadLayout &destination, unsigned storageBits,
                       const Target &target, unsigned maxScratchBytes)
    : source(source), destination(destination), elementBits(storageBits),
      target(target), maxScratchBytes(maxScratchBytes) {
  // Sub-byte elements widen until both sides have whole bytes in common.
  std::optional<TripChoice> direct;
  while (!(direct = chooseTrip(source, destination, elementBits, target,
                               maxScratchBytes)))
    elementBits *= 2;
  best = std::move(*direct);

  // An access of less than a word wastes most of its wavefront. A few shuffles
  // can give the two sides a word in common.
  unsigned wordBits = getBitsWithin(32, elementBits);
  unsigned sharedBits = Subspace(source.registers)
                            .intersect(Subspace(destination.registers))
                            .getDimension();
  for (Direction side : {Direction::Store, Direction::Load}) {
    bool stores = side == Direction::Store;
    std::optional<ThreadLayout> middle = stores ? source : destination;
    for (unsigned count = sharedBits; count < wordBits; ++count) {
      middle = shareRegister(*middle, stores ? destination : source);
      if (!middle)
        break;
      tryVia(*middle, side);
    }
  }
  // So does a store in which lanes stay out.
  for (auto middle = employReplica(source, destination); middle;
       middle = employReplica(*middle, destination))
    tryVia(*middle, Direction::Store);
}

/// Tries the trip that has `middle` on `side`.
void TripSearch::tryVia(const ThreadLayout &middle, Direction side) {
  bool stores = side == Direction::Store;
  std::optional<WarpExchange> exchange =
      stores ? planExchange(source, middle, elementBits)
             : planExchange(middle, destination, elementBits);
  if (!exchange || !middle.coversShape())
    return;
  std::optional<TripChoice> choice =
      chooseTrip(stores ? middle : source, stores ? destination : middle,
                 elementBits, target, maxScratchBytes);
  if (!choice)
    return;
  choice->rank.cost += exchange->cost;
  if (choice->rank >= best.rank)
    return;
  best = std::move(*choice);
  before = stores ? exchange : std::nullopt;
  after = stores ? std::nullopt : exchange;
}

ConversionPlan TripSearch::getPlan() const {
  SharedTrip trip = planTrip(best, elementBits, maxScratchBytes);
  ConversionPlan plan = {ConversionStrategy::Shared, elementBits, before,
                         std::nullopt, after};
  plan.scratchBytes = getBytes(trip.roundBits, elementBits);
  plan.cost = trip.cost;
  for (const SharedAccessPlan *access : {&trip.store, &trip.load}) {
    plan.sharedInstructions += access->firsts.size();
    plan.wavefronts += access->wavefronts;
    plan.idealWavefronts += access->idealWavefronts;
  }
  if (const std::optional<WarpExchange> &exchange = before ? before : after) {
    plan.shuffles = exchange->numShuffles;
    plan.cost += exchange->cost;
  }
  plan.trip = std::move(trip);
  return plan;
}

/// Whether `exchange` wins without a look at shared memory, whose barriers and
/// scratch are then not worth it: if at most one register direction crosses
/// lanes, at most half of what is shuffled can be waste.
static bool isEvidentlyBest(const WarpExchange &exchange,
                            const ThreadLayout &source,
                            const ThreadLayout &destination) {
  return exchange.numShuffles == 0 ||
         (exchange.swapsAfter.size() <= 1 &&
          Subspace(source.registers).complement(destination.registers).size() <=
              1);
}

ConversionPlan tile::planConversion(const ThreadLayout &source,
                                    const ThreadLayout &destination,
                                    unsigned elementBits, const Target &target,
                                    unsigned maxScratchBytes) {
  elementBits = elementBits > 1 ? llvm::PowerOf2Ceil(elementBits) : 8;
  ConversionPlan direct = {ConversionStrategy::None, elementBits};
  if (source == destination)
    return direct;

  auto [from, to] = alignThreads(source, destination);
  direct.exchange = planExchange(from, to, elementBits);
  if (direct.exchange) {
    direct.shuffles = direct.exchange->numShuffles;
    direct.cost = direct.exchange->cost;
    direct.strategy = direct.shuffles ? ConversionStrategy::Shuffle
                                      : ConversionStrategy::Registers;
    if (isEvidentlyBest(*direct.exchange, from, to))
      return direct;
  }

  std::tie(from, to) = alignThreads(from, to, kLaneBits);
  ConversionPlan shared =
      TripSearch(from, to, elementBits, target, maxScratchBytes).getPlan();
  // Each element is taken out of its word, and put back.
  if (shared.elementBits != elementBits)
    shared.cost += getArithmeticCost(
        2 * (source.countLiveRegisters() + destination.countLiveRegisters()));
  if (direct.exchange &&
      (direct.cost <= shared.cost || shared.scratchBytes > maxScratchBytes))
    return direct;
  return shared;
}

/// Names a thread that needs an element which the same thread of `source`
/// lacks, or with `inWarp` its whole warp.
static std::string describeLack(const ThreadLayout &source,
                                const ThreadLayout &destination, bool inWarp) {
  Subspace held(inWarp ? source.registers.concat(source.lanes)
                       : source.registers);
  auto describe = [&](Bits thread, Bits coordinate) -> std::string {
    SmallVector<int64_t, 4> indices = source.shape.unpack(coordinate);
    return formatv("{0} {1} needs element ({2}), which it does not hold",
                   inWarp ? "warp" : "thread",
                   inWarp ? thread >> source.lanes.size() : thread,
                   llvm::make_range(indices.begin(), indices.end()));
  };
  for (Bits reg : destination.registers)
    if (!held.contains(reg))
      return describe(0, reg);
  BitMatrix from = source.getThreads(), to = destination.getThreads();
  for (unsigned index : llvm::seq(from.size()))
    if (!held.contains(from[index] ^ to[index]))
      return describe(bit(index), to[index]);
  llvm_unreachable("the planner would have kept the data in place");
}

static std::string describeWidth(const SharedAccessPlan &access,
                                 const ThreadLayout &threads,
                                 unsigned elementBits) {
  if (access.vector.size() >= threads.registers.size())
    return formatv("a thread holds only {0} bytes",
                   getBytes(threads.registers.size(), elementBits));
  if (access.kind != SharedAccessKind::Plain)
    return "a round holds no more matrices for a warp";
  return "the two layouts have too few register directions in common, and a "
         "longer vector on this side alone would conflict or cost more";
}

SmallVector<std::string, 0> tile::getRefusals(const ConversionPlan &plan,
                                              const ThreadLayout &source,
                                              const ThreadLayout &destination) {
  SmallVector<std::string, 0> refusals;
  auto [from, to] = alignThreads(source, destination);
  if (plan.strategy >= ConversionStrategy::Registers)
    refusals.push_back("none: the layouts differ");
  if (plan.strategy >= ConversionStrategy::Shuffle)
    refusals.push_back("registers: " + describeLack(from, to, false));
  if (!plan.trip)
    return refusals;

  if (auto exchange = planExchange(from, to, plan.elementBits))
    refusals.push_back(
        formatv("shuffle: {0} shuffles and their selects cost {1}, against {2}",
                exchange->numShuffles, exchange->cost, plan.cost));
  else
    refusals.push_back("shuffle: " + describeLack(from, to, true));
  for (bool stores : {true, false}) {
    const SharedAccessPlan &access =
        stores ? plan.trip->store : plan.trip->load;
    if (access.bitsPerLane < kMaxVectorBits)
      refusals.push_back(
          formatv("{0} of {1} bytes a lane: {2}", stores ? "stores" : "loads",
                  access.bitsPerLane / 4,
                  describeWidth(access, stores ? from : to, plan.elementBits)));
  }
  return refusals;
}
