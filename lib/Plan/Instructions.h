//===- Instructions.h - What the access planners share ----------*- C++ -*-===//

#ifndef TILE_LIB_PLAN_INSTRUCTIONS_H
#define TILE_LIB_PLAN_INSTRUCTIONS_H

#include "tile/Hardware/Wavefronts.h"
#include "tile/Plan/SharedAccess.h"

namespace tile {

/// An ldmatrix or stmatrix moves up to four matrices.
constexpr unsigned kMaxMatrixBits = 2;

/// The first register of each instruction that holds a live one, when an
/// instruction takes `first ^ vector(i)` and `others` span the rest.
SmallVector<Bits> getFirsts(const ThreadLayout &threads,
                            const BitMatrix &vector, const BitMatrix &others);

/// The lanes of the first warp that have none of `idleThreadBits` and whose
/// coordinate `first ^ addresses(lane)` is an element of `shape`.
LaneMask getActiveLanes(const TileShape &shape, const BitMatrix &addresses,
                        Bits first, Bits idleThreadBits);

/// One instruction that moves `bitsPerLane`, as yet without addresses.
WarpAccess getBareAccess(SharedAccessKind kind, Direction direction,
                         unsigned bitsPerLane);

} // namespace tile

#endif // TILE_LIB_PLAN_INSTRUCTIONS_H
