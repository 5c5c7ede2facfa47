//===- SplitWarps.cpp - From 64 lanes to 32 -------------------------------===//

#include "tile/Plan/SplitWarps.h"

#include "tile/Hardware/Target.h"
#include "tile/Layout/VerifiedSpecs.h"

using namespace tile;

LayoutSpec tile::splitWarps(LayoutSpec spec) {
  if (auto *blocked = std::get_if<BlockedSpec>(&spec)) {
    for (int64_t dim : llvm::reverse(blocked->order))
      if (blocked->threadsPerWarp[dim] > 1 &&
          llvm::product_of(blocked->threadsPerWarp) > kWarpSize) {
        blocked->threadsPerWarp[dim] /= 2;
        blocked->warpsPerCTA[dim] *= 2;
      }
  } else if (auto *linear = std::get_if<LinearSpec>(&spec)) {
    if (linear->lanes.size() > kLaneBits)
      linear->warps.insert(linear->warps.begin(), linear->lanes.pop_back_val());
  } else if (auto *slice = std::get_if<SliceSpec>(&spec)) {
    slice->parent = splitWarps(*slice->parent);
  } else if (auto *operand = std::get_if<DotOperandSpec>(&spec)) {
    operand->parent = splitWarps(*operand->parent);
  }
  return spec;
}

ThreadLayout tile::toNvidiaWarps(const ThreadLayout &threads,
                                 const std::optional<LayoutSpec> &written) {
  if (threads.getWarpSize() == kWarpSize)
    return threads;
  return buildThreadLayout(splitWarps(written ? *written : toSpec(threads)),
                           threads.shape);
}
