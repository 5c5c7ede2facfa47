//===- Plannable.cpp - The layouts that planners take ---------------------===//

#include "Plannable.h"

#include "tile/Hardware/Target.h"
#include "tile/Layout/VerifiedSpecs.h"
#include "tile/Plan/SplitWarps.h"

using namespace tile;

/// The most elements of a thread that are planned for, as a logarithm.
constexpr unsigned kMaxPlannedRegisterBits = 12;

ThreadLayout detail::toNvidiaWarps(const ThreadLayout &threads,
                                   const std::optional<LayoutSpec> &written) {
  if (threads.getWarpSize() == kWarpSize)
    return threads;
  return buildThreadLayout(splitWarps(written ? *written : toSpec(threads)),
                           threads.shape);
}

void detail::noteWideWarps(Document &document, const ThreadLayout &threads) {
  if (threads.getWarpSize() > kWarpSize)
    document.addParagraph(formatv("Each warp of {0} lanes runs as two of {1}, "
                                  "and the figures are for one of those.",
                                  threads.getWarpSize(), kWarpSize));
}

Error detail::checkPlannable(const ThreadLayout &threads) {
  if (threads.registers.getRank() > kMaxPlannedRegisterBits)
    return makeError("expected at most {0} elements a thread, got {1}; take a "
                     "smaller shape or more warps",
                     bit(kMaxPlannedRegisterBits),
                     bit(threads.registers.getRank()));
  return Error::success();
}
