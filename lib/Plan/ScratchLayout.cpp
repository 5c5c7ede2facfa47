//===- ScratchLayout.cpp - The swizzle of a conversion --------------------===//
//
// From the lowest up, the bits of an offset are:
//
//   run      what one address names, for the side with the longer run
//   bank     the rest of a 128-byte line
//   segment  which line, as far as lanes reach
//   warps, then registers, whose highest bits become rounds
//
// Two lanes conflict if they are served at once and differ by a segment
// direction, so the segment is chosen to avoid what either side serves at once.
//
//===----------------------------------------------------------------------===//

#include "ConversionSteps.h"
#include "tile/Layout/Subspace.h"

#include "llvm/ADT/Sequence.h"

using namespace tile;
using namespace tile::detail;

/// The directions that take a side from one run to another.
static BitMatrix getStrides(const TripSide &side) {
  return side.pair.concat(side.addressLanes).concat(side.threads.warps);
}

static BitMatrix getPhase(const TripSide &side) {
  return side.pair.concat(side.addressLanes.slice(0, side.numPhaseLanes));
}

/// The members of `directions` that lie in `space`, then a basis of the rest of
/// the intersection.
static BitMatrix getWithin(const BitMatrix &directions, const Subspace &space) {
  return directions.map([&](Bits d) { return space.contains(d) ? d : 0; })
      .concat(Subspace(directions).intersect(space).getBasis())
      .dropRedundantColumns();
}

/// A run that holds the lanes which either side puts in it, and elsewhere
/// zeros.
static std::optional<BitMatrix> placeLanes(const TripSide &longer,
                                           const TripSide &shorter) {
  BitMatrix run =
      BitMatrix::identity(longer.getRunBits()).map([](Bits) { return 0; });
  for (const TripSide *side : {&longer, &shorter}) {
    const TripSide &other = side == &longer ? shorter : longer;
    Subspace registers(other.threads.registers);
    for (auto [index, lane] : llvm::enumerate(side->runLanes)) {
      unsigned slot = side->numRunRegisters + index;
      if (!lane || (run[slot] && run[slot] != lane) ||
          (slot < other.numRunRegisters && !registers.contains(lane)))
        return std::nullopt;
      run[slot] = lane;
    }
  }
  return run;
}

/// Fills the empty `slots` of `run` with the first `candidates` that are
/// independent of it and of `avoided`. Returns whether there were enough.
static bool fill(BitMatrix &run, llvm::iota_range<unsigned> slots,
                 const BitMatrix &candidates, const BitMatrix &avoided) {
  BitMatrix usable = Subspace(run.concat(avoided)).complement(candidates);
  unsigned next = 0;
  for (unsigned slot : slots) {
    if (run[slot])
      continue;
    if (next == usable.size())
      return false;
    run[slot] = usable[next++];
  }
  return true;
}

/// The run of `longer`, which starts with that of `shorter`.
static std::optional<BitMatrix>
chooseRun(const TripSide &longer, const TripSide &shorter, unsigned wordBits) {
  std::optional<BitMatrix> run = placeLanes(longer, shorter);
  if (!run)
    return std::nullopt;
  const BitMatrix &own = longer.threads.registers;
  BitMatrix common = getWithin(own, Subspace(shorter.threads.registers));
  BitMatrix strides = getStrides(longer);
  unsigned numShared = shorter.getRunBits(), numAll = run->size();
  unsigned wordEnd = std::clamp(wordBits, numShared, numAll);

  // Within a word, registers in their own order need no prmt. Beyond it, each
  // bit that the shorter side spans by lanes is a bank bit that it can use.
  Subspace registers(own);
  BitMatrix ownOnly = Subspace(common).complement(own);
  BitMatrix spreading = getWithin(getPhase(shorter), registers)
                            .concat(getWithin(getStrides(shorter), registers));
  if (!fill(*run, llvm::seq(numShared, wordEnd), ownOnly.concat(own),
            strides) ||
      !fill(*run, llvm::seq(wordEnd, numAll),
            spreading.concat(ownOnly).concat(own), strides) ||
      !fill(*run, llvm::seq(numShared), common,
            strides.concat(getStrides(shorter))) ||
      run->getRedundantColumns())
    return std::nullopt;
  return run;
}

/// Up to `count` directions in the span of `choices` that are independent of
/// `first` and also of `second`.
static BitMatrix avoidBoth(Subspace first, Subspace second,
                           const BitMatrix &choices, unsigned count) {
  auto findOutside = [&](const Subspace &space) -> Bits {
    for (Bits choice : llvm::reverse(choices))
      if (!space.contains(choice))
        return choice;
    return 0;
  };
  BitMatrix found;
  while (found.size() < count) {
    Bits a = findOutside(first), b = findOutside(second);
    if (!a || !b)
      break;
    Bits next = !second.contains(a) ? a : !first.contains(b) ? b : a ^ b;
    first.insert(next);
    second.insert(next);
    found.append(next);
  }
  return found;
}

/// Orders the span of `run` and `lanes` so that neither side conflicts.
static std::optional<BitMatrix>
swizzle(const BitMatrix &run, const BitMatrix &lanes, const TripSide &store,
        const TripSide &load, unsigned elementBits) {
  BitMatrix all = run.concat(lanes);
  unsigned wordBits = getBitsWithin(8 * kBankBytes, elementBits);
  unsigned lineBits = getBitsWithin(8 * kLineBytes, elementBits);
  if (all.size() <= lineBits)
    return all;
  auto getServed = [&](const TripSide &side) {
    return Subspace(all.slice(0, std::max(side.getRunBits(), wordBits))
                        .concat(getPhase(side)));
  };
  BitMatrix segment = avoidBoth(getServed(store), getServed(load), lanes,
                                all.size() - lineBits);
  if (segment.size() != all.size() - lineBits)
    return std::nullopt;
  return Subspace(segment).complement(all).concat(segment);
}

/// Whether every address of `side` starts a run that its registers can fill.
static bool isAligned(const TripSide &side, const BitMatrix &offsets) {
  Bits inRun = lowBits(side.getRunBits());
  Bits inLanes = inRun & ~lowBits(side.numRunRegisters);
  return !(offsets.compose(getStrides(side)).getSupport() & inRun) &&
         !(offsets.compose(side.threads.registers).getSupport() & inLanes);
}

std::optional<ScratchLayout> detail::layOutScratch(const TripSide &store,
                                                   const TripSide &load,
                                                   unsigned elementBits) {
  bool storesMore = store.getRunBits() >= load.getRunBits();
  const TripSide &longer = storesMore ? store : load;
  const TripSide &shorter = storesMore ? load : store;
  std::optional<BitMatrix> run =
      chooseRun(longer, shorter, getBitsWithin(32, elementBits));
  if (!run)
    return std::nullopt;

  // What lies above the run must span the longer side's strides as they are.
  Subspace covered(*run);
  auto cover = [&](const BitMatrix &directions) {
    BitMatrix added = covered.complement(directions);
    covered = covered.sum(Subspace(added));
    return added;
  };
  BitMatrix lanes = cover(longer.pair.concat(longer.addressLanes)
                              .concat(shorter.pair)
                              .concat(shorter.addressLanes));
  std::optional<BitMatrix> low = swizzle(*run, lanes, store, load, elementBits);
  if (!low)
    return std::nullopt;

  ScratchLayout layout;
  layout.laneBits = low->size();
  layout.elements =
      low->concat(cover(longer.threads.warps.concat(shorter.threads.warps)));
  layout.threadBits = layout.elements.size();
  layout.elements = layout.elements.concat(
      cover(longer.threads.registers.concat(shorter.threads.registers)));
  layout.offsets =
      layout.elements.solve(BitMatrix::identity(layout.elements.size()))
          .value();
  if (!isAligned(store, layout.offsets) || !isAligned(load, layout.offsets))
    return std::nullopt;
  return layout;
}
