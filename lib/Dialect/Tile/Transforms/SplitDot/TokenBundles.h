//===- TokenBundles.h - Several tokens in the place of one ------*- C++ -*-===//

#ifndef TILE_LIB_DIALECT_TILE_TRANSFORMS_SPLITDOT_TOKENBUNDLES_H
#define TILE_LIB_DIALECT_TILE_TRANSFORMS_SPLITDOT_TOKENBUNDLES_H

#include "mlir/IR/Operation.h"
#include "tile/Support/LLVM.h"
#include "llvm/ADT/EquivalenceClasses.h"

namespace tile::detail {

/// Makes further tokens follow a token through `scf` ops to its waits. Tokens
/// that meet in a loop or a branch form a bundle, in which `tile.no_token`
/// makes up for those that have fewer followers.
class TokenBundles {
public:
  explicit TokenBundles(mlir::Operation *kernel);

  /// Whether `token`, and all that it meets, pass only through known ops.
  bool canFollow(mlir::Value token) const;

  /// Records that `followers`, which dominate the uses of `token`, follow it.
  void follow(mlir::Value token, ArrayRef<mlir::Value> followers);

  /// Extends the `scf` ops, which replaces them, and the waits.
  void rewrite();

private:
  /// An operand whose owner needs `count` more for its followers.
  struct Extension {
    mlir::Operation *owner;
    unsigned operand;
    unsigned count;
  };

  mlir::Value getLeader(mlir::Value token) const;
  void widen(mlir::Operation *op, ArrayRef<unsigned> counts,
             SmallVectorImpl<Extension> &extensions);

  mlir::Operation *kernel;
  llvm::EquivalenceClasses<void *> bundles;
  llvm::DenseSet<mlir::Value> opaqueLeaders;
  llvm::DenseMap<mlir::Value, unsigned> countsByLeader;
  llvm::DenseMap<mlir::Value, SmallVector<mlir::Value>> followersByToken;
};

} // namespace tile::detail

#endif // TILE_LIB_DIALECT_TILE_TRANSFORMS_SPLITDOT_TOKENBUNDLES_H
