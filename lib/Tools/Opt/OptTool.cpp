//===- OptTool.cpp - tile-opt ---------------------------------------------===//

#include "mlir/Conversion/NVVMToLLVM/NVVMToLLVM.h"
#include "mlir/Dialect/Linalg/TransformOps/DialectExtension.h"
#include "mlir/Dialect/Linalg/Transforms/TilingInterfaceImpl.h"
#include "mlir/Dialect/Transform/Transforms/Passes.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "mlir/Transforms/Passes.h"
#include "tile/Compiler/Compiler.h"
#include "tile/Compiler/Pipeline.h"
#include "tile/Dialect/Tile/IR/TileDialect.h"
#include "tile/Tools/Opt/Dialects.h"
#include "tile/Tools/Tools.h"

using namespace mlir;

static constexpr llvm::StringLiteral kOverview = R"(Runs passes on tile IR.

Examples:
  tile-opt k.mlir --tile-legalize-slices --tile-remove-conversions
  tile-opt k.mlir --transform-interpreter --convert-to-tile
  tile-opt k.mlir --tile-lower-to-nvvm=target=sm_90a
  tile-opt k.mlir --tile-lower-to-nvvm --mlir-print-ir-after-all
)";

void tile::registerOptDialects(DialectRegistry &registry) {
  registerDialects(registry);
  linalg::registerTilingInterfaceExternalModels(registry);
  linalg::registerTransformDialectExtension(registry);
  // An attribute like `tile.align` is verified only if its dialect is loaded.
  registry.addExtension(+[](MLIRContext *context, gpu::GPUDialect *) {
    context->loadDialect<TileDialect>();
  });
}

int tile::runOptTool(int argc, char **argv) {
  DialectRegistry registry;
  registerOptDialects(registry);
  registerPasses();
  transform::registerInterpreterPass();
  transform::registerPreloadLibraryPass();
  registerTransformsPasses();
  registerPass([] { return createConvertNVVMToLLVMPass(); });
  return asMainReturnCode(MlirOptMain(argc, argv, kOverview, registry));
}
