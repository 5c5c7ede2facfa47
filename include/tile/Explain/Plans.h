//===- Plans.h - What conversions and slices cost ---------------*- C++ -*-===//

#ifndef TILE_EXPLAIN_PLANS_H
#define TILE_EXPLAIN_PLANS_H

#include "tile/Explain/Document.h"
#include "tile/Explain/Input.h"
#include "tile/Plan/Slice.h"

namespace tile {

/// Whether `windows` of a tile are free, and else the least repair.
Expected<Explanation> explainSlices(const AnyLayout &layout,
                                    ArrayRef<SliceWindow> windows,
                                    const Dtype &dtype, bool wantsPictures);

} // namespace tile

#endif // TILE_EXPLAIN_PLANS_H
