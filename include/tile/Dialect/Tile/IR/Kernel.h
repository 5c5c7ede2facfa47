//===- Kernel.h - What surrounds a tile op ----------------------*- C++ -*-===//

#ifndef TILE_DIALECT_TILE_IR_KERNEL_H
#define TILE_DIALECT_TILE_IR_KERNEL_H

#include "mlir/Interfaces/FunctionInterfaces.h"
#include "tile/Support/LLVM.h"

namespace tile {

constexpr llvm::StringLiteral kAlignAttrName = "tile.align";
constexpr llvm::StringLiteral kBufferAttrName = "tile.buffer";
constexpr llvm::StringLiteral kBuffersAttrName = "tile.buffers";
constexpr llvm::StringLiteral kKeepAttrName = "tile.keep";
constexpr llvm::StringLiteral kManifestAttrName = "tile.manifest";
constexpr llvm::StringLiteral kMayAliasAttrName = "tile.may_alias";
constexpr llvm::StringLiteral kMayFallBackAttrName = "tile.may_fall_back";
constexpr llvm::StringLiteral kMultipleOfAttrName = "tile.multiple_of";
constexpr llvm::StringLiteral kNumWarpsAttrName = "tile.num_warps";
constexpr llvm::StringLiteral kSharedBytesAttrName = "tile.shared_bytes";
constexpr llvm::StringLiteral kSpecializeWarpsAttrName =
    "tile.specialize_warps";
constexpr llvm::StringLiteral kStagesAttrName = "tile.stages";
constexpr llvm::StringLiteral kSynchronizedAttrName = "tile.synchronized";
constexpr llvm::StringLiteral kTargetAttrName = "tile.target";
constexpr llvm::StringLiteral kWarpSizeAttrName = "tile.warp_size";

/// The functions in or at `root` that are not yet lowered and that have
/// `tile.num_warps` or a tile op. Passes leave every other function alone.
SmallVector<mlir::FunctionOpInterface> getKernels(mlir::Operation *root);

/// The warps that execute `op` together, and the lanes of each. `op` may be the
/// kernel itself.
unsigned getNumWarps(mlir::Operation *op);
unsigned getWarpSize(mlir::Operation *op);

/// The blocks in a cluster of the kernel around `op`, which may be the kernel.
unsigned getBlocksPerCluster(mlir::Operation *op);

/// How `op` atomically combines elements with those in global memory: "add",
/// "min" and so on. Empty if it does not.
StringRef getAtomicReduction(mlir::Operation *op);

/// Whether `op` has `tile.keep`.
bool isKept(mlir::Operation *op);

} // namespace tile

#endif // TILE_DIALECT_TILE_IR_KERNEL_H
