//===- Plannable.h - The layouts that planners take -------------*- C++ -*-===//

#ifndef TILE_LIB_EXPLAIN_PLANNABLE_H
#define TILE_LIB_EXPLAIN_PLANNABLE_H

#include "tile/Explain/Document.h"
#include "tile/Plan/SplitWarps.h"

namespace tile::detail {

/// Checks that a thread has few enough elements to plan for.
Error checkPlannable(const ThreadLayout &threads);

/// Says in `document` that `toNvidiaWarps` changes `threads`, if it does.
void noteWideWarps(Document &document, const ThreadLayout &threads);

} // namespace tile::detail

#endif // TILE_LIB_EXPLAIN_PLANNABLE_H
