//===- Plannable.h - The layouts that planners take -------------*- C++ -*-===//

#ifndef TILE_LIB_EXPLAIN_PLANNABLE_H
#define TILE_LIB_EXPLAIN_PLANNABLE_H

#include "tile/Explain/Document.h"
#include "tile/Layout/LayoutSpec.h"

namespace tile::detail {

/// Checks that a thread has few enough elements to plan for.
Error checkPlannable(const ThreadLayout &threads);

/// `threads` with each warp of 64 lanes as two of 32, as the compiler runs it.
/// The order of the warps follows from how it was `written`.
ThreadLayout toNvidiaWarps(const ThreadLayout &threads,
                           const std::optional<LayoutSpec> &written = {});

/// Says so in `document`, if that changes `threads`.
void noteWideWarps(Document &document, const ThreadLayout &threads);

} // namespace tile::detail

#endif // TILE_LIB_EXPLAIN_PLANNABLE_H
