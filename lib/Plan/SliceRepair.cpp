//===- SliceRepair.cpp - Layouts that make slices free --------------------===//
//
// Each repair proposes a layout, and the first whose matrix passes is taken. A
// blocked layout is repaired by its fields, so that it keeps its name.
//
//===----------------------------------------------------------------------===//

#include "tile/Plan/Slice.h"

#include "tile/Layout/LayoutText.h"
#include "tile/Layout/Subspace.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/bit.h"
#include "llvm/Support/MathExtras.h"

using namespace tile;

namespace {
/// The tile to repair, and the bits that all its slices carry.
struct Problem {
  ThreadLayout layout;
  ArrayRef<SliceWindow> windows;
  Bits carried;

  bool isCut(unsigned dim) const {
    return layout.shape.getMask(dim) & ~carried;
  }

  /// How many threads fit along `dim` if each holds `size` adjacent elements.
  int64_t getRoom(unsigned dim, int64_t size) const {
    return bit(
        llvm::countr_one(Bits(layout.shape.unpack(carried, dim)) / Bits(size)));
  }
};

/// A proposed layout, or why the repair has none.
struct Proposal {
  SliceRepair repair;
  std::optional<LayoutSpec> layout;
  std::string refusal;
};
} // namespace

/// Moves the threads of `counts` that exceed `room` to the first dimensions
/// that have some left. The rest become replicas beyond the extent of a
/// dimension that is not cut; this fails if there is none.
static bool redistribute(Dims &counts, const Dims &room, const Dims &order,
                         const Problem &problem) {
  Dims before = counts;
  int64_t surplus = 1;
  for (int64_t dim : order) {
    counts[dim] = std::min(counts[dim], room[dim]);
    surplus *= before[dim] / counts[dim];
  }
  for (int64_t dim : order) {
    int64_t taken = std::min(surplus, room[dim] / counts[dim]);
    counts[dim] *= taken;
    surplus /= taken;
  }
  for (int64_t dim : llvm::reverse(order))
    if (!problem.isCut(dim))
      counts[dim] *= std::exchange(surplus, 1);
  return surplus == 1;
}

/// The threads that fit along each dimension beside `others`.
static Dims getRoom(const BlockedSpec &spec, const Dims &others,
                    const Problem &problem) {
  Dims room;
  for (auto [dim, size] : llvm::enumerate(spec.sizePerThread))
    room.push_back(
        std::max<int64_t>(1, problem.getRoom(dim, size) / others[dim]));
  return room;
}

/// `spec` with no more adjacent elements in a thread than a slice has. The
/// others become further registers of the same thread.
static BlockedSpec narrow(BlockedSpec spec, const Problem &problem) {
  for (const SliceWindow &window : problem.windows)
    for (auto [dim, size] : llvm::enumerate(spec.sizePerThread))
      if (problem.isCut(dim) && window.getStep(dim) == 1)
        size = std::min<int64_t>(size, bit(window.shape.getNumBits(dim)));
  return spec;
}

constexpr llvm::StringLiteral kTooFewVectors =
    "a slice has too few vectors to give each thread its own";

static Proposal reshapeLanes(BlockedSpec spec, const Problem &problem) {
  Proposal proposal = {SliceRepair::ReshapeLanes};
  for (auto [dim, numWarps] : llvm::enumerate(spec.warpsPerCTA)) {
    int64_t room = problem.getRoom(dim, spec.sizePerThread[dim]);
    if (problem.isCut(dim) && numWarps > room) {
      proposal.refusal = formatv("dimension {0} has {1} warps, and a slice has "
                                 "room for {2}",
                                 dim, numWarps, room);
      return proposal;
    }
  }
  if (redistribute(spec.threadsPerWarp,
                   getRoom(spec, spec.warpsPerCTA, problem), spec.order,
                   problem))
    proposal.layout = spec;
  else
    proposal.refusal = kTooFewVectors;
  return proposal;
}

static Proposal reshapeWarps(BlockedSpec spec, const Problem &problem) {
  Dims none(spec.order.size(), 1);
  if (redistribute(spec.threadsPerWarp, getRoom(spec, none, problem),
                   spec.order, problem) &&
      redistribute(spec.warpsPerCTA,
                   getRoom(spec, spec.threadsPerWarp, problem), spec.order,
                   problem))
    return {SliceRepair::ReshapeWarps, spec};
  return {SliceRepair::ReshapeWarps, std::nullopt, kTooFewVectors.str()};
}

/// The bits of the first registers, as far as they hold adjacent elements that
/// one access could move.
static Bits getVectorBits(const ThreadLayout &layout) {
  Bits vector = 0;
  for (unsigned dim = 0; dim < layout.shape.getRank(); ++dim)
    for (auto [index, column] : llvm::enumerate(layout.registers.slice(0, 4))) {
      if (column != layout.shape.pack(dim, bit(index)))
        break;
      vector |= column;
    }
  return vector;
}

/// Trades each thread bit that a slice drops for a register bit that it
/// carries, or else for a replica. Warps take the last registers, which leaves
/// the fragments of a tensor-core layout whole.
static Proposal tradeBits(const Problem &problem, Bits vector) {
  ThreadLayout layout = problem.layout;
  Bits taken = vector;
  for (Bits column : layout.getThreads())
    if (!(column & ~problem.carried))
      taken |= column;
  SmallVector<Bits> spare;
  BitMatrix units = BitMatrix::identity(layout.shape.getNumBits());
  for (Bits column : layout.registers.concat(units))
    if (llvm::has_single_bit(column) && (column & problem.carried & ~taken)) {
      spare.push_back(column);
      taken |= column;
    }

  auto trade = [&](Bits column) -> Bits {
    if (!(column & ~problem.carried))
      return column;
    return spare.empty() ? 0 : spare.pop_back_val();
  };
  std::reverse(spare.begin(), spare.end());
  layout.lanes = layout.lanes.map(trade);
  std::reverse(spare.begin(), spare.end());
  layout.warps = layout.warps.map(trade);

  // Only registers along single bits are sure to survive an offset's carries.
  BitMatrix candidates;
  for (Bits column : layout.registers.concat(units))
    if (llvm::has_single_bit(column))
      candidates.append(column);
  layout.registers = Subspace(layout.getThreads()).complement(candidates);
  return {layout.warps == problem.layout.warps ? SliceRepair::ReshapeLanes
                                               : SliceRepair::ReshapeWarps,
          toSpec(layout)};
}

static SmallVector<Proposal, 3> propose(const LayoutSpec &spec,
                                        const Problem &problem) {
  const auto *blocked = spec.getIf<BlockedSpec>();
  if (!blocked)
    return {tradeBits(problem, getVectorBits(problem.layout))};
  BlockedSpec narrowed = narrow(*blocked, problem);
  Bits vector = 0;
  for (auto [dim, size] : llvm::enumerate(blocked->sizePerThread))
    vector |= problem.layout.shape.pack(dim, size - 1);
  return {reshapeLanes(narrowed, problem), reshapeWarps(narrowed, problem),
          tradeBits(problem, vector)};
}

/// The layout of each slice of a tile in `spec`, under that name if it fits.
static std::optional<SmallVector<LayoutSpec, 0>>
layOutSlices(const LayoutSpec &spec, const Problem &problem) {
  ThreadLayout source = cantFail(toThreadLayout(spec, problem.layout.shape));
  SmallVector<LayoutSpec, 0> slices;
  for (const SliceWindow &window : problem.windows) {
    auto named = llvm::expectedToOptional(toThreadLayout(spec, window.shape));
    if (named && matchRegisters(source, *named, window.offsets, window.steps))
      slices.push_back(spec);
    else if (std::optional<ThreadLayout> own = getSliceLayout(source, window))
      slices.push_back(toSpec(*own));
    else
      return std::nullopt;
  }
  return slices;
}

static bool isAligned(const SliceWindow &window) {
  for (auto [dim, extent] : llvm::enumerate(window.shape.getExtents()))
    if ((extent > 1 && window.getStep(dim) != 1) ||
        (window.offsets[dim] % extent &&
         window.offsets[dim] % llvm::PowerOf2Ceil(extent)))
      return false;
  return true;
}

/// Why `layout`, which has more replicas than the tile had, is refused.
static std::optional<std::string> refuseReplicas(const ThreadLayout &layout,
                                                 const Problem &problem,
                                                 ReplicationLimit limit) {
  if (!llvm::all_of(problem.windows, isAligned))
    return "a slice has a step or starts at no multiple of its extent";
  uint64_t factor =
      bit(countReplicaBits(layout) - countReplicaBits(problem.layout));
  uint64_t elements = layout.countLiveRegisters();
  if (factor <= limit.factor && elements <= limit.elements)
    return std::nullopt;
  return formatv("each thread would hold {0} elements, {1} times as many",
                 elements, factor);
}

static std::string describeCause(const Problem &problem) {
  const ThreadLayout &layout = problem.layout;
  for (unsigned dim = 0; dim < layout.shape.getRank(); ++dim) {
    Bits dropped = layout.shape.getMask(dim) & ~problem.carried;
    bool lanes = layout.lanes.getSupport() & dropped;
    bool warps = layout.warps.getSupport() & dropped;
    if (lanes || warps)
      return formatv("cuts across {0} in dimension {1}",
                     !warps  ? "lanes"
                     : lanes ? "lanes and warps"
                             : "warps",
                     dim);
  }
  return "lies in different registers in different threads";
}

static std::string describeChange(const LayoutSpec &before,
                                  const LayoutSpec &after) {
  const auto *from = before.getIf<BlockedSpec>();
  const auto *to = after.getIf<BlockedSpec>();
  if (!from || !to)
    return "the layout becomes " + printLayout(after);
  SmallVector<std::string> changes;
  auto compare = [&](StringRef name, Dims BlockedSpec::*field) {
    if (from->*field != to->*field)
      changes.push_back(formatv("{0} [{1}] becomes [{2}]", name,
                                llvm::iterator_range(from->*field),
                                llvm::iterator_range(to->*field)));
  };
  compare("threadsPerWarp", &BlockedSpec::threadsPerWarp);
  compare("warpsPerCTA", &BlockedSpec::warpsPerCTA);
  compare("sizePerThread", &BlockedSpec::sizePerThread);
  compare("order", &BlockedSpec::order);
  return llvm::join(changes, " and ");
}

static void refuse(SlicePlan &plan, SliceRepair repair, StringRef reason) {
  StringRef name = repair == SliceRepair::ReshapeLanes ? "the lanes alone"
                                                       : "lanes and warps";
  std::string text = repair == SliceRepair::Replicate
                         ? formatv("cannot replicate: {0}", reason).str()
                         : formatv("cannot reshape {0}: {1}", name, reason);
  if (!llvm::is_contained(plan.refusals, text))
    plan.refusals.push_back(text);
}

SlicePlan tile::planSlices(const LayoutSpec &layout, const TileShape &shape,
                           ArrayRef<SliceWindow> windows,
                           ReplicationLimit limit) {
  Problem problem = {cantFail(toThreadLayout(layout, shape)), windows,
                     lowBits(shape.getNumBits())};
  for (const SliceWindow &window : windows)
    problem.carried &= getCarriedBits(shape, window);

  if (auto slices = layOutSlices(layout, problem))
    return {SliceRepair::None, layout, *slices};

  SlicePlan plan = {
      SliceRepair::Impossible, layout, {}, describeCause(problem)};
  auto adopt = [&](const LayoutSpec &spec, SliceRepair repair) {
    auto slices = layOutSlices(spec, problem);
    if (!slices)
      return false;
    plan.repair = repair;
    plan.source = spec;
    plan.slices = *slices;
    plan.change = describeChange(layout, spec);
    return true;
  };

  std::optional<LayoutSpec> replicating;
  unsigned fewestReplicas = UINT_MAX;
  for (const Proposal &proposal : propose(layout, problem)) {
    if (!proposal.layout) {
      refuse(plan, proposal.repair, proposal.refusal);
      continue;
    }
    unsigned replicas =
        countReplicaBits(cantFail(toThreadLayout(*proposal.layout, shape)));
    if (replicas <= countReplicaBits(problem.layout)) {
      if (adopt(*proposal.layout, proposal.repair))
        return plan;
      continue;
    }
    refuse(plan, proposal.repair, kTooFewVectors);
    if (replicas < fewestReplicas) {
      fewestReplicas = replicas;
      replicating = proposal.layout;
    }
  }
  if (!replicating)
    return plan;
  if (auto reason = refuseReplicas(
          cantFail(toThreadLayout(*replicating, shape)), problem, limit))
    refuse(plan, SliceRepair::Replicate, *reason);
  else
    adopt(*replicating, SliceRepair::Replicate);
  return plan;
}
