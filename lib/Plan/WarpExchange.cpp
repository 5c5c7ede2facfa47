//===- WarpExchange.cpp - Conversions within a warp -----------------------===//
//
// In one shuffle each lane offers one word, so lanes that want different
// registers of one sender must take turns. They do so by each asking for
// another of their own registers: in the move `s`, lane `l` fills its register
// `s ^ E(l)`. With E chosen so that no sender is asked for two registers, what
// a sender offers is linear in its lane too. Both maps become register swaps.
//
//===----------------------------------------------------------------------===//

#include "ConversionSteps.h"
#include "tile/Layout/Subspace.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/Sequence.h"

using namespace tile;
using namespace tile::detail;

namespace {
/// Finds the lane of the source that holds a coordinate in warp 0.
class Senders {
public:
  explicit Senders(const ThreadLayout &source)
      : lanes(source.lanes), registers(source.registers),
        laneClasses(getClasses(lanes)), replicas(laneClasses.getKernel()) {}

  /// `coordinates` without the part that a choice of register can make up.
  BitMatrix getClasses(const BitMatrix &coordinates) const {
    return coordinates.map([&](Bits c) { return registers.reduce(c); });
  }

  /// A lane for each of `coordinates`, if all have one.
  std::optional<BitMatrix> find(const BitMatrix &coordinates) const {
    return laneClasses.solve(getClasses(coordinates));
  }

  Bits getRegister(Bits coordinate, Bits lane) const {
    return coordinate ^ lanes.apply(lane);
  }
  bool holds(Bits coordinate, Bits lane) const {
    return registers.contains(getRegister(coordinate, lane));
  }

  /// Lanes that hold `coordinate`, the most convenient for `reader` first.
  SmallVector<Bits> getChoices(Bits coordinate, Bits reader) const {
    SmallVector<Bits> choices;
    if (holds(coordinate, reader))
      choices.push_back(reader);
    if (std::optional<Bits> exact = lanes.solve(coordinate))
      choices.push_back(*exact);
    Bits lane = find({coordinate}).value()[0];
    choices.push_back(lane);
    for (Bits replica : replicas)
      choices.push_back(lane ^ replica);
    return choices;
  }

private:
  BitMatrix lanes;
  Subspace registers;
  BitMatrix laneClasses;
  BitMatrix replicas;
};

/// For each lane bit of a reader: the sender that it adds, the register that it
/// asks of the sender, and the register of its own that it fills.
struct Routes {
  BitMatrix senders;
  BitMatrix sent;
  BitMatrix filled;

  /// Whether asking `sender` for `reg` agrees with the routes so far.
  bool admits(Bits sender, Bits reg) const {
    std::optional<Bits> reader = senders.solve(sender);
    return !reader || sent.apply(*reader) == reg;
  }

  /// The register that each lane bit of a sender adds to its offer.
  BitMatrix getOffers() const {
    BitMatrix units = BitMatrix::identity(senders.size());
    return sent.compose(senders.concat(units).solve(units).value());
  }
};
} // namespace

static void routeLaneBit(Routes &routes, unsigned index, const Senders &senders,
                         const ThreadLayout &source,
                         const ThreadLayout &destination) {
  Bits wanted = destination.lanes[index];
  // Best is no swap, then one that lets lanes read themselves. The last resort
  // always works: it fetches for both values of the bit, and picks afterwards.
  BitMatrix fills = {0};
  if (std::optional<BitMatrix> own =
          senders.getClasses(destination.registers)
              .solve(senders.getClasses({wanted ^ source.lanes[index]})))
    fills = fills.concat(destination.registers.compose(*own));
  for (Bits fill : fills.concat(destination.registers).concat({wanted})) {
    for (Bits sender : senders.getChoices(wanted ^ fill, bit(index))) {
      Bits reg = senders.getRegister(wanted ^ fill, sender);
      if (routes.admits(sender, reg)) {
        routes.senders[index] = sender;
        routes.sent[index] = reg;
        routes.filled[index] = fill;
        return;
      }
    }
  }
}

static Routes routeLanes(const Senders &senders, const ThreadLayout &source,
                         const ThreadLayout &destination) {
  BitMatrix zeros = source.lanes.map([](Bits) { return 0; });
  Routes routes = {zeros, zeros, zeros};
  // Bits that can stay in their lane choose first. Those that only replicate
  // choose last, as any sender will do for them.
  auto getTurn = [&](unsigned index) {
    if (!source.lanes[index] && !destination.lanes[index])
      return 2;
    return senders.holds(destination.lanes[index], bit(index)) ? 0 : 1;
  };
  for (int turn : {0, 1, 2})
    for (unsigned index : llvm::seq(zeros.size()))
      if (getTurn(index) == turn)
        routeLaneBit(routes, index, senders, source, destination);
  return routes;
}

/// The fewest swaps that XOR each register with `map` of the thread index.
static SmallVector<RegisterSwap, 2> getSwaps(const BitMatrix &map) {
  BitMatrix directions = map.dropRedundantColumns();
  BitMatrix uses = directions.solve(map).value();
  SmallVector<RegisterSwap, 2> swaps;
  for (auto [position, direction] : llvm::enumerate(directions)) {
    RegisterSwap &swap = swaps.emplace_back(RegisterSwap{direction});
    for (auto [index, use] : llvm::enumerate(uses))
      swap.threadBits |= (use >> position & 1) << index;
  }
  return swaps;
}

/// Directions that are registers on both sides, in the source's order. Those
/// that a swap would move within a word come last.
static BitMatrix chooseWord(const BitMatrix &sent, const BitMatrix &received,
                            const BitMatrix &swapped, unsigned elementBits) {
  Subspace common = Subspace(sent).intersect(Subspace(received));
  BitMatrix candidates =
      sent.map([&](Bits reg) { return common.contains(reg) ? reg : 0; })
          .concat(common.getBasis());
  return Subspace()
      .complement(Subspace(swapped).complement(candidates).concat(candidates))
      .slice(0, getBitsWithin(32, elementBits));
}

int64_t detail::countRepacks(const BitMatrix &registers, const BitMatrix &word,
                             unsigned elementBits) {
  BitMatrix natural = registers.slice(0, getBitsWithin(32, elementBits));
  int64_t numWords = bit(registers.size() - natural.size());
  int64_t numParts = bit(registers.size() - word.size());
  // A pass of prmt takes a direction into the word, or sorts those within it.
  int64_t numPasses = Subspace(natural).complement(word).size();
  if (numPasses == 0 && word != natural.slice(0, word.size()))
    numPasses = 1;
  return numPasses * numWords + std::max<int64_t>(numParts - numWords, 0);
}

/// Leaves out the moves that fill only registers which hold excess.
static void dropDeadMoves(WarpExchange &exchange, const BitMatrix &filled,
                          const ThreadLayout &destination) {
  Subspace mixed(exchange.word.concat(filled));
  llvm::DenseSet<Bits> live;
  for (Bits reg : destination.getLiveRegisters())
    live.insert(mixed.reduce(reg));
  llvm::erase_if(exchange.moves, [&](const WarpExchange::Move &move) {
    return !live.contains(mixed.reduce(move.to));
  });
}

/// Gives each of `swaps` a word that leads from `word` towards `goal`. Returns
/// the prmt instructions that are then still needed to get there.
static int64_t regroup(MutableArrayRef<RegisterSwap> swaps, BitMatrix word,
                       const BitMatrix &goal, const BitMatrix &registers,
                       unsigned elementBits) {
  for (RegisterSwap &swap : swaps) {
    Subspace held(word), wanted(goal);
    bool isHeld = held.contains(swap.direction);
    bool isWanted = wanted.contains(swap.direction);
    // One direction can enter the word, if the swap's own enters or leaves.
    BitMatrix entering =
        isHeld ? held.complement(goal).slice(0, 1) : BitMatrix{swap.direction};
    if (isHeld != isWanted && !entering.empty()) {
      BitMatrix staying = held.intersect(wanted).getBasis().concat(entering);
      BitMatrix others =
          Subspace(staying.concat({swap.direction})).complement(word);
      word = staying.concat(others).slice(0, getBitsWithin(32, elementBits));
    }
    if ((isHeld || isWanted) && Subspace(word) == wanted)
      word = goal;
    swap.word = word;
  }
  return countRepacks(Subspace().complement(word.concat(registers)), goal,
                      elementBits);
}

static void addCost(WarpExchange &exchange, int64_t numRepacks,
                    unsigned elementBits) {
  int64_t wordsPerElement = llvm::divideCeil(elementBits, 32);
  exchange.numShuffles =
      wordsPerElement *
      llvm::count_if(exchange.moves, [](auto move) { return move.isShuffle; });
  int64_t numSelects =
      wordsPerElement * exchange.moves.size() *
      (exchange.swapsBefore.size() + exchange.swapsAfter.size());
  // Like a shared access, a shuffle is an instruction and a wavefront.
  if (exchange.numShuffles + numSelects > 0)
    exchange.cost =
        2 * exchange.numShuffles + getArithmeticCost(numSelects + numRepacks);
}

std::optional<WarpExchange>
detail::planExchange(const ThreadLayout &source,
                     const ThreadLayout &destination, unsigned elementBits) {
  Senders senders(source);
  BitMatrix warpShifts;
  for (auto [from, to] : llvm::zip_equal(source.warps, destination.warps))
    warpShifts.append(from ^ to);
  std::optional<BitMatrix> warpSenders = senders.find(warpShifts);
  if (!warpSenders ||
      !senders.find(destination.registers.concat(destination.lanes)))
    return std::nullopt;

  Routes routes = routeLanes(senders, source, destination);
  BitMatrix laneOffers = routes.getOffers(), offers = laneOffers;
  // A sender swaps by its own lane, which is to be undone for the part of its
  // lane that does not come from the reader's.
  auto getSent = [&](Bits coordinate, Bits sender) {
    return senders.getRegister(coordinate, sender) ^ laneOffers.apply(sender);
  };
  for (auto [shift, sender] : llvm::zip_equal(warpShifts, *warpSenders))
    offers.append(getSent(shift, sender));

  BitMatrix sent = source.registers.dropRedundantColumns();
  BitMatrix received =
      destination.registers.concat(routes.filled).dropRedundantColumns();
  WarpExchange exchange = {sent, received};
  exchange.word =
      chooseWord(sent, received, offers.concat(routes.filled), elementBits);
  exchange.swapsBefore = getSwaps(offers);
  exchange.sourceLanes = routes.senders.concat(*warpSenders);
  exchange.swapsAfter = getSwaps(routes.filled);

  bool permutesLanes =
      routes.senders != BitMatrix::identity(source.lanes.size()) ||
      warpSenders->getSupport();
  BitMatrix words = Subspace(exchange.word).complement(received);
  BitMatrix wordSenders = senders.find(words).value();
  for (Bits index = 0; index < bit(words.size()); ++index) {
    Bits to = words.apply(index), lane = wordSenders.apply(index);
    exchange.moves.push_back(
        {getSent(to, lane), to, unsigned(lane), permutesLanes || lane});
  }
  if (destination.shape.hasExcess())
    dropDeadMoves(exchange, routes.filled, destination);
  unsigned wordBits = getBitsWithin(32, elementBits);
  BitMatrix kept = destination.registers.dropRedundantColumns();
  int64_t numRepacks = regroup(exchange.swapsBefore, sent.slice(0, wordBits),
                               exchange.word, sent, elementBits) +
                       regroup(exchange.swapsAfter, exchange.word,
                               kept.slice(0, wordBits), received, elementBits);
  addCost(exchange, numRepacks, elementBits);
  return exchange;
}
