//===- KernelManifest.h - A kernel's manifest in the IR ---------*- C++ -*-===//

#ifndef TILE_CONVERSION_TILETONVVM_KERNELMANIFEST_H
#define TILE_CONVERSION_TILETONVVM_KERNELMANIFEST_H

#include "mlir/Interfaces/FunctionInterfaces.h"
#include "tile/Runtime/Manifest.h"

namespace tile {

/// The manifest of a lowered kernel. Of one that is not, the part that its
/// source settles: name, aliasing and parameters.
mlir::FailureOr<Manifest> getManifest(mlir::FunctionOpInterface kernel);

/// Attaches `manifest` as `tile.manifest`, which marks `kernel` as lowered. The
/// attribute mirrors the JSON form, with a unit attribute for null.
void setManifest(mlir::FunctionOpInterface kernel, const Manifest &manifest);

} // namespace tile

#endif // TILE_CONVERSION_TILETONVVM_KERNELMANIFEST_H
