//===- Dialect.h - The tile dialect in MLIR's C API ---------------*- C -*-===//
//
// Ops are built with MlirOperationState, as for any dialect. A function that
// fails emits a diagnostic.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_C_DIALECT_H
#define TILE_C_DIALECT_H

#include "mlir-c/IR.h"
#include "mlir-c/Pass.h"

#ifdef __cplusplus
extern "C" {
#endif

MLIR_DECLARE_CAPI_DIALECT_REGISTRATION(Tile, tile);

/// Adds the tile dialect and those that kernels and their lowering use.
MLIR_CAPI_EXPORTED void mlirTileRegisterDialects(MlirDialectRegistry registry);

//===----------------------------------------------------------------------===//
// Layouts and types. Those that make one load the dialect.
//===----------------------------------------------------------------------===//

MLIR_CAPI_EXPORTED bool mlirAttributeIsATileThreadLayout(MlirAttribute attr);
MLIR_CAPI_EXPORTED bool mlirAttributeIsATileSharedLayout(MlirAttribute attr);

/// A `#tile.blocked` from four arrays of `rank` numbers, or null.
MLIR_CAPI_EXPORTED MlirAttribute mlirTileBlockedAttrGetChecked(
    MlirLocation loc, intptr_t rank, const int64_t *sizePerThread,
    const int64_t *threadsPerWarp, const int64_t *warpsPerCTA,
    const int64_t *order);

/// A layout of any kind from its text, ours or Triton's, or null.
MLIR_CAPI_EXPORTED MlirAttribute mlirTileLayoutAttrParse(MlirLocation loc,
                                                         MlirStringRef text);

MLIR_CAPI_EXPORTED bool mlirTypeIsATileShared(MlirType type);
MLIR_CAPI_EXPORTED MlirTypeID mlirTileSharedTypeGetTypeID(void);

/// A `!tile.shared`, or null. `layout` may be null. The `mlirShapedType`
/// functions give its shape and element type.
MLIR_CAPI_EXPORTED MlirType mlirTileSharedTypeGetChecked(MlirLocation loc,
                                                         intptr_t rank,
                                                         const int64_t *shape,
                                                         MlirType elementType,
                                                         MlirAttribute layout);

/// Null if the buffer has no layout.
MLIR_CAPI_EXPORTED MlirAttribute mlirTileSharedTypeGetLayout(MlirType type);

MLIR_CAPI_EXPORTED bool mlirTypeIsATileToken(MlirType type);
MLIR_CAPI_EXPORTED MlirTypeID mlirTileTokenTypeGetTypeID(void);
MLIR_CAPI_EXPORTED MlirType mlirTileTokenTypeGet(MlirContext context);

//===----------------------------------------------------------------------===//
// Compiling. An empty target is the module's `tile.target`, or else sm_80.
//===----------------------------------------------------------------------===//

/// Makes `tile-lower-to-nvvm` and all of its passes known by name.
MLIR_CAPI_EXPORTED void mlirTileRegisterPasses(void);

/// Adds the passes of `tile-lower-to-nvvm`.
MLIR_CAPI_EXPORTED void
mlirTileBuildLowerToNVVMPipeline(MlirOpPassManager manager,
                                 MlirStringRef target);

/// Compiles a copy of the kernel called `name`, or of the only one if that is
/// empty, and passes the bundle for `tileKernelLoad` to `callback` in pieces.
/// The kernel may be lowered already.
MLIR_CAPI_EXPORTED MlirLogicalResult mlirTileCompileToBundle(
    MlirModule module, MlirStringRef name, MlirStringRef target,
    MlirStringCallback callback, void *userData);

#ifdef __cplusplus
}
#endif

#endif // TILE_C_DIALECT_H
