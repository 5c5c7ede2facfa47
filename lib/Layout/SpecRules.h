//===- SpecRules.h - What the layout kinds' sources share -------*- C++ -*-===//

#ifndef TILE_LIB_LAYOUT_SPECRULES_H
#define TILE_LIB_LAYOUT_SPECRULES_H

#include "tile/Layout/LayoutSpec.h"

namespace tile::detail {

/// A visitor of a variant made of one lambda for each alternative.
template <typename... Lambdas>
struct Overloaded : Lambdas... {
  using Lambdas::operator()...;
};
template <typename... Lambdas>
Overloaded(Lambdas...) -> Overloaded<Lambdas...>;

/// The values as in "[1, 0]".
std::string toString(ArrayRef<int64_t> values);

/// The smallest extents, all powers of two, that hold each of `bases`.
Dims getSpannedExtents(ArrayRef<Dims> bases, unsigned rank);

/// `bases` packed as in `shape`, without the bits that it lacks.
BitMatrix pack(ArrayRef<Dims> bases, const TileShape &shape);

/// The matrix of a spec that passed `verify` and fits the rank of `shape`.
Expected<SharedLayout> buildSharedLayout(const LayoutSpec &spec,
                                         const TileShape &shape);

} // namespace tile::detail

#endif // TILE_LIB_LAYOUT_SPECRULES_H
