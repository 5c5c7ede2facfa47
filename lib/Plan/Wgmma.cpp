//===- Wgmma.cpp - Cutting a dot into wgmmas ------------------------------===//

#include "tile/Plan/Wgmma.h"

#include "tile/Layout/Subspace.h"
#include "tile/Plan/Dot.h"
#include "llvm/ADT/Sequence.h"

using namespace tile;

/// The columns of the narrowest instruction.
constexpr int64_t kColumnGrain = 8;

Cost WgmmaPlan::getCost() const {
  // Each instruction reads its 64 rows of A, however few columns it has.
  Cost cost = 0;
  for (const Patch &patch : patches)
    cost += numSteps * (patch.numColumns + kWgmmaRows) / kColumnGrain;
  return cost;
}

Error tile::checkWgmmaShape(const TileShape &accumulator, int64_t k,
                            unsigned elementBits, unsigned numWarps) {
  if (numWarps < kWarpsPerWarpgroup)
    return makeError("expected at least {0} warps, got {1}; raise "
                     "tile.num_warps",
                     kWarpsPerWarpgroup, numWarps);
  ArrayRef<int64_t> extents = accumulator.getExtents().take_back(2);
  for (auto [name, extent, grain] :
       {std::tuple('M', extents[0], kWgmmaRows),
        std::tuple('N', extents[1], kColumnGrain),
        std::tuple('K', k, kWgmmaTermBits / elementBits)})
    if (extent % grain)
      return makeError("expected {0} to be a multiple of {1}, got {2}; round "
                       "the tile up",
                       name, grain, extent);
  return Error::success();
}

/// What one warpgroup holds of the narrowest instruction.
static ThreadLayout getFragment(const TileShape &shape) {
  auto row = [&](int64_t index) {
    return shape.pack(shape.getRank() - 2, index);
  };
  return {
      shape, {1, row(8)}, {2, 4, row(1), row(2), row(4)}, {row(16), row(32)}};
}

/// Whether warpgroups that differ by `unit` have equally many elements.
static bool splitsEvenly(const TileShape &shape, Bits unit) {
  return llvm::all_of(llvm::seq(shape.getRank()), [&](unsigned dim) {
    int64_t index = shape.unpack(unit, dim);
    return !index || shape[dim] % (2 * index) == 0;
  });
}

/// The coordinate bits that are neither in the fragment nor in a warpgroup's
/// index, if all of them are in registers.
static std::optional<Bits> getRepeatedBits(const ThreadLayout &accumulator) {
  const TileShape &shape = accumulator.shape;
  ThreadLayout fragment = getFragment(shape);
  if (accumulator.lanes != fragment.lanes ||
      accumulator.warps.slice(0, 2) != fragment.warps)
    return std::nullopt;
  Bits left = lowBits(shape.getNumBits()) &
              ~fragment.getThreads().getSupport() &
              ~fragment.registers.getSupport();
  for (Bits unit : accumulator.warps.slice(2)) {
    if (llvm::popcount(unit) > 1 || (unit & ~left) ||
        !splitsEvenly(shape, unit))
      return std::nullopt;
    left &= ~unit;
  }
  Bits held = left | fragment.registers.getSupport();
  if (accumulator.registers.getSupport() != held ||
      int(accumulator.registers.getRank()) != llvm::popcount(held))
    return std::nullopt;
  return left;
}

int64_t tile::getMaxWgmmaColumns(int64_t numWarps, int64_t maxRegisters) {
  // What ptxas 13.0 asks for beside the accumulator, with A in registers.
  constexpr int64_t kSpareRegisters = 30;
  // Warps are placed four at a time, and registers given eight at a time.
  int64_t share = kRegistersPerBlock / kWarpSize /
                  llvm::alignTo(numWarps, kWarpsPerWarpgroup);
  int64_t registers = llvm::alignDown(std::min(share, maxRegisters), 8);
  return llvm::bit_floor<uint64_t>(std::clamp(2 * (registers - kSpareRegisters),
                                              kColumnGrain, kMaxWgmmaColumns));
}

Expected<WgmmaPlan> tile::planWgmma(const ThreadLayout &accumulator, int64_t k,
                                    unsigned elementBits, int64_t maxColumns) {
  const TileShape &shape = accumulator.shape;
  if (Error error =
          checkWgmmaShape(shape, k, elementBits, accumulator.getNumWarps()))
    return error;
  std::optional<Bits> repeated = getRepeatedBits(accumulator);
  if (!repeated)
    return makeError("expected an accumulator in which each four warps hold 64 "
                     "rows, as in #tile.nvidia_mma of version 3; leave its "
                     "layout out");

  WgmmaPlan plan;
  plan.warpgroups = accumulator.warps.slice(2);
  plan.termsPerStep = kWgmmaTermBits / elementBits;
  plan.numSteps = k / plan.termsPerStep;
  plan.a = planDot(accumulator, k,
                   elementBits == 32   ? MmaInput::TF32
                   : elementBits == 16 ? MmaInput::F16
                                       : MmaInput::I8)
               .a;

  unsigned n = shape.getRank() - 1;
  maxColumns =
      std::min(maxColumns, getMaxWgmmaColumns(accumulator.getNumWarps()));
  int64_t width = kColumnGrain;
  while (width < maxColumns && (*repeated & shape.pack(n, width)))
    width *= 2;
  BitMatrix corners;
  for (Bits unit : BitMatrix::identity(shape.getNumBits()))
    if (unit & *repeated & ~Bits(width - 1))
      corners.append(unit);
  for (Bits corner : corners.enumerate()) {
    if (!shape.contains(corner))
      continue;
    int64_t count = std::min(width, shape[n] - shape.unpack(corner, n));
    // Above 32 columns, the instructions on integers come in steps of 16.
    int64_t odd = elementBits == 8 && count > 32 ? count % 16 : 0;
    plan.patches.push_back({corner, count - odd});
    if (odd)
      plan.patches.push_back({corner + count - odd, odd});
  }
  return plan;
}

SmallVector<ThreadLayout, 3> tile::getWgmmaAccumulators(const TileShape &shape,
                                                        unsigned numWarps) {
  ThreadLayout fragment = getFragment(shape);
  Bits taken = fragment.registers.concat(fragment.getThreads()).getSupport();
  // Columns split from the top, which keeps instructions wide.
  BitMatrix rows, columns;
  BitMatrix units = BitMatrix::identity(shape.getNumBits());
  Bits alongN = shape.getMask(shape.getRank() - 1);
  for (Bits unit : units)
    if (!(unit & (taken | alongN)) && splitsEvenly(shape, unit))
      rows.append(unit);
  for (Bits unit : llvm::reverse(units))
    if ((unit & alongN & ~taken) && splitsEvenly(shape, unit))
      columns.append(unit);

  SmallVector<ThreadLayout, 3> layouts;
  unsigned numBits = llvm::Log2_32(numWarps / kWarpsPerWarpgroup);
  unsigned most = std::min(numBits, rows.size());
  for (unsigned numRowBits : llvm::reverse(llvm::seq(most + 1))) {
    BitMatrix warpgroups = rows.slice(0, numRowBits)
                               .concat(columns.slice(0, numBits - numRowBits));
    if (warpgroups.size() < numBits && !layouts.empty())
      break;
    while (warpgroups.size() < numBits)
      warpgroups.append(0);
    ThreadLayout &layout = layouts.emplace_back(fragment);
    layout.warps = layout.warps.concat(warpgroups);
    for (Bits unit : units)
      if (!(unit & (taken | warpgroups.getSupport())))
        layout.registers.append(unit);
  }
  return layouts;
}
