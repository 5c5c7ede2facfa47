//===- OptTool.cpp - tile-opt ---------------------------------------------===//

#include "mlir/Conversion/NVVMToLLVM/NVVMToLLVM.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "mlir/Transforms/Passes.h"
#include "tile/Compiler/Compiler.h"
#include "tile/Compiler/Pipeline.h"
#include "tile/Tools/Tools.h"

using namespace mlir;

static constexpr llvm::StringLiteral kOverview = R"(Runs passes on tile IR.

Examples:
  tile-opt k.mlir --tile-legalize-slices --tile-remove-conversions
  tile-opt k.mlir --tile-lower-to-nvvm=target=sm_90a
  tile-opt k.mlir --tile-lower-to-nvvm --mlir-print-ir-after-all
)";

int tile::runOptTool(int argc, char **argv) {
  DialectRegistry registry;
  registerDialects(registry);
  registerPasses();
  registerTransformsPasses();
  registerPass([] { return createConvertNVVMToLLVMPass(); });
  return asMainReturnCode(MlirOptMain(argc, argv, kOverview, registry));
}
