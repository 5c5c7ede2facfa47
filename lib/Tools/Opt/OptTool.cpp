//===- OptTool.cpp - tile-opt ---------------------------------------------===//

#include "mlir/Conversion/NVVMToLLVM/NVVMToLLVM.h"
#include "mlir/Dialect/Linalg/TransformOps/DialectExtension.h"
#include "mlir/Dialect/Linalg/Transforms/TilingInterfaceImpl.h"
#include "mlir/Dialect/Transform/Transforms/Passes.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "mlir/Transforms/Passes.h"
#include "tile/Compiler/Compiler.h"
#include "tile/Compiler/Pipeline.h"
#include "tile/Compiler/Source.h"
#include "tile/Dialect/Tile/IR/TileDialect.h"
#include "tile/Tools/Opt/Dialects.h"
#include "tile/Tools/Support/CommandLine.h"
#include "tile/Tools/Support/Input.h"
#include "tile/Tools/Support/Output.h"
#include "tile/Tools/Tools.h"
#include "llvm/Support/InitLLVM.h"

using namespace mlir;
using namespace tile;

static constexpr llvm::StringLiteral kOverview = R"(Runs passes on tile IR.

Examples:
  tile-opt k.mlir --tile-legalize-slices --tile-remove-conversions
  tile-opt k.mlir --convert-to-tile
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

/// Does what upstream's main does, but with a screened input, and without
/// touching the output file if a pass fails.
static int optimize(StringRef inputPath, StringRef outputPath,
                    DialectRegistry &registry,
                    const MlirOptMainConfig &config) {
  auto file = readFile(inputPath);
  if (!file)
    return reportError(file.takeError());
  llvm::SourceMgr sources;
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);
  context.allowUnregisteredDialects(config.shouldAllowUnregisteredDialects() ||
                                    !config.getIrdlFile().empty());
  SourceMgrDiagnosticHandler printer(sources, &context);
  FailureOr<llvm::MemoryBufferRef> bytes =
      screenSource(std::move(*file), sources, context);
  if (failed(bytes))
    return 1;

  auto run = [&](raw_ostream &os) {
    return asMainReturnCode(MlirOptMain(
        os, llvm::MemoryBuffer::getMemBuffer(*bytes), registry, config));
  };
  if (outputPath == "-")
    return finishOutput(run(llvm::outs()));
  std::string output;
  llvm::raw_string_ostream stream(output);
  if (int status = run(stream))
    return status;
  return reportError(writeFiles(
      OutputFile{outputPath.str(), [&](raw_ostream &os) { os << output; }}));
}

int tile::runOptTool(int argc, char **argv) {
  // LLVM's back ends register hundreds of flags, of no use here.
  for (auto &entry : llvm::cl::getRegisteredOptions())
    if (!llvm::is_contained({"help", "help-hidden", "version"},
                            entry.second->ArgStr))
      entry.second->setHiddenFlag(llvm::cl::Hidden);

  DialectRegistry registry;
  registerOptDialects(registry);
  registerPasses();
  transform::registerInterpreterPass();
  transform::registerPreloadLibraryPass();
  registerTransformsPasses();
  registerPass([] { return createConvertNVVMToLLVMPass(); });
  llvm::cl::AddExtraVersionPrinter(printVersion);
  auto [input, output] =
      registerAndParseCLIOptions(argc, argv, kOverview, registry);
  MlirOptMainConfig config = MlirOptMainConfig::createFromCLOptions();
  if (config.shouldShowDialects() || config.shouldListPasses())
    return asMainReturnCode(MlirOptMain(argc, argv, input, output, registry));
  llvm::InitLLVM handlesSignals(argc, argv);
  return optimize(input, output, registry, config);
}
