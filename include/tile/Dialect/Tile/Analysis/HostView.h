//===- HostView.h - A memref as the host sees it ----------------*- C++ -*-===//

#ifndef TILE_DIALECT_TILE_ANALYSIS_HOSTVIEW_H
#define TILE_DIALECT_TILE_ANALYSIS_HOSTVIEW_H

#include "mlir/IR/Value.h"
#include "tile/Runtime/Manifest.h"

namespace tile {

/// A view of an argument that the launcher can compute. All is in elements.
struct HostView {
  unsigned argument = 0;
  /// From the argument's aligned pointer.
  HostExpr offset;
  SmallVector<HostExpr, 0> sizes;
  SmallVector<HostExpr, 0> strides;
};

/// `memref` in terms of its kernel's arguments, if it follows from them alone.
std::optional<HostView> getHostView(mlir::Value memref);

/// `left kind right`, folded where that is easy.
HostExpr combine(HostExpr::Kind kind, HostExpr left, HostExpr right);

} // namespace tile

#endif // TILE_DIALECT_TILE_ANALYSIS_HOSTVIEW_H
