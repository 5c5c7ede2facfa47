//===- Dialect.cpp - The tile dialect in MLIR's C API ---------------------===//

#include "tile-c/Dialect.h"

#include "mlir/CAPI/Pass.h"
#include "mlir/CAPI/Registration.h"
#include "mlir/CAPI/Utils.h"
#include "tile/Compiler/CompileKernel.h"
#include "tile/Compiler/Compiler.h"
#include "tile/Compiler/Pipeline.h"
#include "tile/Dialect/Tile/IR/Layouts.h"
#include "tile/Dialect/Tile/IR/TileInterfaces.h"
#include "tile/Layout/LayoutText.h"

using namespace mlir;
using namespace tile;

MLIR_DEFINE_CAPI_DIALECT_REGISTRATION(Tile, tile, TileDialect)

void mlirTileRegisterDialects(MlirDialectRegistry registry) {
  registerDialects(*unwrap(registry));
}

static MLIRContext *withDialect(MLIRContext *context) {
  context->loadDialect<TileDialect>();
  return context;
}

bool mlirAttributeIsATileThreadLayout(MlirAttribute attr) {
  return isa<ThreadLayoutAttr>(unwrap(attr));
}

bool mlirAttributeIsATileSharedLayout(MlirAttribute attr) {
  return isa<SharedLayoutAttr>(unwrap(attr));
}

static MlirAttribute toLayoutAttr(Location loc, Expected<LayoutSpec> spec) {
  if (Error error = spec ? spec->verify() : spec.takeError()) {
    emitError(loc, toString(std::move(error)));
    return wrap(Attribute());
  }
  return wrap(getLayoutAttr(withDialect(loc.getContext()), *spec));
}

MlirAttribute mlirTileBlockedAttrGetChecked(MlirLocation loc, intptr_t rank,
                                            const int64_t *sizePerThread,
                                            const int64_t *threadsPerWarp,
                                            const int64_t *warpsPerCTA,
                                            const int64_t *order) {
  auto read = [&](const int64_t *list) { return Dims(list, list + rank); };
  BlockedSpec spec{read(sizePerThread), read(threadsPerWarp), read(warpsPerCTA),
                   read(order)};
  return toLayoutAttr(unwrap(loc), LayoutSpec(spec));
}

MlirAttribute mlirTileLayoutAttrParse(MlirLocation loc, MlirStringRef text) {
  return toLayoutAttr(unwrap(loc), parseLayout(unwrap(text)));
}

bool mlirTypeIsATileShared(MlirType type) {
  return isa<SharedType>(unwrap(type));
}

MlirTypeID mlirTileSharedTypeGetTypeID() {
  return wrap(SharedType::getTypeID());
}

MlirType mlirTileSharedTypeGetChecked(MlirLocation loc, intptr_t rank,
                                      const int64_t *shape,
                                      MlirType elementType,
                                      MlirAttribute layout) {
  withDialect(unwrap(loc).getContext());
  return wrap(SharedType::getChecked([&] { return emitError(unwrap(loc)); },
                                     ArrayRef(shape, rank), unwrap(elementType),
                                     unwrap(layout)));
}

MlirAttribute mlirTileSharedTypeGetLayout(MlirType type) {
  return wrap(cast<SharedType>(unwrap(type)).getLayout());
}

bool mlirTypeIsATileToken(MlirType type) {
  return isa<TokenType>(unwrap(type));
}

MlirTypeID mlirTileTokenTypeGetTypeID() { return wrap(TokenType::getTypeID()); }

MlirType mlirTileTokenTypeGet(MlirContext context) {
  return wrap(TokenType::get(withDialect(unwrap(context))));
}

void mlirTileRegisterPasses() { tile::registerPasses(); }

void mlirTileBuildLowerToNVVMPipeline(MlirOpPassManager manager,
                                      MlirStringRef target) {
  buildLowerToNVVMPipeline(*unwrap(manager), unwrap(target));
}

MlirLogicalResult mlirTileCompileToBundle(MlirModule module, MlirStringRef name,
                                          MlirStringRef target,
                                          MlirStringCallback callback,
                                          void *userData) {
  FailureOr<FunctionOpInterface> kernel =
      findKernel(unwrap(module), unwrap(name));
  if (failed(kernel))
    return mlirLogicalResultFailure();
  FailureOr<CompiledKernel> compiled = compileKernel(*kernel, unwrap(target));
  if (failed(compiled))
    return mlirLogicalResultFailure();
  mlir::detail::CallbackOstream stream(callback, userData);
  compiled->writeBundle(stream);
  return mlirLogicalResultSuccess();
}
