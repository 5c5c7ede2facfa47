//===- Plannable.cpp - The layouts that planners take ---------------------===//

#include "Plannable.h"

#include "tile/Hardware/Target.h"

using namespace tile;

void detail::noteWideWarps(Document &document, const ThreadLayout &threads) {
  if (threads.getWarpSize() > kWarpSize)
    document.addParagraph(formatv("Each warp of {0} lanes runs as two of {1}, "
                                  "and the figures are for one of those.",
                                  threads.getWarpSize(), kWarpSize));
}

Error detail::checkPlannable(const ThreadLayout &threads) {
  if (threads.registers.getRank() > llvm::Log2_64(kMaxElementsPerThread))
    return makeError("expected at most {0} elements a thread, got {1}; take a "
                     "smaller shape or more warps",
                     kMaxElementsPerThread, bit(threads.registers.getRank()));
  return Error::success();
}
