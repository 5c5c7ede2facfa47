//===- Plans.h - What conversions and slices cost ---------------*- C++ -*-===//

#ifndef TILE_EXPLAIN_PLANS_H
#define TILE_EXPLAIN_PLANS_H

#include "tile/Explain/Document.h"
#include "tile/Explain/Input.h"
#include "tile/Plan/Conversion.h"
#include "tile/Plan/Slice.h"

namespace tile {

/// The plan of a conversion between layouts of threads, its cost, and why each
/// better one was refused.
Expected<Explanation> explainConversion(const AnyLayout &from,
                                        const AnyLayout &to, const Dtype &dtype,
                                        const Target &target,
                                        bool wantsPictures);

/// The steps of `plan` in a few words each, such as "4 st.shared.v4.b32".
SmallVector<std::string> getSteps(const ConversionPlan &plan);

/// Whether `windows` of a tile are free, and else the least repair.
Expected<Explanation> explainSlices(const AnyLayout &layout,
                                    ArrayRef<SliceWindow> windows,
                                    const Dtype &dtype, bool wantsPictures);

} // namespace tile

#endif // TILE_EXPLAIN_PLANS_H
