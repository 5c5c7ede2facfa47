//===- ChooseStages.h - How deep a ring is ----------------------*- C++ -*-===//

#ifndef TILE_LIB_DIALECT_TILE_TRANSFORMS_PIPELINING_CHOOSESTAGES_H
#define TILE_LIB_DIALECT_TILE_TRANSFORMS_PIPELINING_CHOOSESTAGES_H

#include "StagedCopies.h"
#include "tile/Hardware/Target.h"

namespace tile::detail {

/// The bytes of the rings of `copies`.
int64_t getRingBytes(ArrayRef<StagedCopy> copies, int64_t numStages);

/// How many stages the rings of `copies` get, where 1 means no ring. A written
/// `tile.stages` is obeyed, or refused with an error. Otherwise it is the best
/// count that `freeBytes` allow, for a block of `numWarps`.
mlir::FailureOr<int64_t> chooseStages(mlir::scf::ForOp loop,
                                      ArrayRef<StagedCopy> copies,
                                      int64_t freeBytes, unsigned numWarps,
                                      const Target &target);

/// The registers in which each thread holds the tiles among `values`.
int64_t countRegisters(mlir::ValueRange values);

} // namespace tile::detail

#endif // TILE_LIB_DIALECT_TILE_TRANSFORMS_PIPELINING_CHOOSESTAGES_H
