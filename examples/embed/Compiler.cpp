//===- Compiler.cpp - A compiler that embeds TileLayout -------------------===//
//
// `demo-compile TARGET` builds one kernel, and writes it three times:
//
//   kernel.mlir  lowered, which tile-run can simulate
//   kernel.h     the PTX and the manifest, for launch_with_driver.c
//   kernel.tile  a bundle, for launch_with_runtime.c
//
//===----------------------------------------------------------------------===//

#include "Demo.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Transforms/Passes.h"
#include "tile/Compiler/CompileKernel.h"
#include "tile/Compiler/Pipeline.h"
#include "tile/Dialect/Tile/IR/Kernel.h"
#include "tile/Dialect/Tile/IR/TileOps.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;

constexpr int64_t kRowsPerBlock = 128, kColumns = 16;

/// `dst = sort_rows(src)`, with every layout left to the compiler.
static void buildKernel(ImplicitLocOpBuilder &builder) {
  Type i32 = builder.getI32Type();
  auto array = MemRefType::get({ShapedType::kDynamic, kColumns}, i32);
  auto kernel = gpu::GPUFuncOp::create(
      builder, "sort_rows", builder.getFunctionType({array, array}, {}));
  kernel->setAttr(gpu::GPUDialect::getKernelFuncAttrName(),
                  builder.getUnitAttr());
  kernel->setAttr(tile::kNumWarpsAttrName, builder.getI64IntegerAttr(4));
  // TileLayout's buffers will start after these bytes.
  kernel->setAttr(tile::kSharedBytesAttrName, builder.getI64IntegerAttr(256));
  for (unsigned index : {0, 1})
    kernel.setArgAttr(index, tile::kAlignAttrName,
                      builder.getI64IntegerAttr(16));

  builder.setInsertionPointToStart(&kernel.getBody().front());
  Value block = gpu::BlockIdOp::create(builder, gpu::Dimension::x);
  Value row = arith::MulIOp::create(
      builder, block, arith::ConstantIndexOp::create(builder, kRowsPerBlock));
  SmallVector<Value> at = {row, arith::ConstantIndexOp::create(builder, 0)};
  auto type = RankedTensorType::get({kRowsPerBlock, kColumns}, i32);
  Value rows = tile::LoadOp::create(builder, type, kernel.getArgument(0), at,
                                    /*fill=*/Value());
  Value sorted = demo::SortRowsOp::create(builder, type, rows);
  tile::StoreOp::create(builder, sorted, kernel.getArgument(1), at);
  gpu::ReturnOp::create(builder);
}

namespace {
/// Stores negative numbers as zero. It runs when layouts have been chosen, so
/// its constant takes the layout of the stored tile along with its type.
struct ClampStores : PassWrapper<ClampStores, OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(ClampStores)

  void runOnOperation() override {
    getOperation()->walk([](tile::StoreOp store) {
      ImplicitLocOpBuilder builder(store.getLoc(), store);
      Value value = store.getValue();
      Value zero = arith::ConstantOp::create(
          builder, builder.getZeroAttr(value.getType()));
      store.getValueMutable().assign(
          arith::MaxSIOp::create(builder, value, zero));
    });
  }
};
} // namespace

static FailureOr<tile::CompiledKernel> compile(ModuleOp module,
                                               StringRef target) {
  PassManager passes(module.getContext());
  tile::buildLayoutPipeline(passes, target);
  passes.addPass(std::make_unique<ClampStores>());
  passes.addPass(createCanonicalizerPass());
  tile::buildSchedulePipeline(passes);
  tile::buildCodegenPipeline(passes);
  if (failed(passes.run(module)))
    return failure();
  auto kernels = module.lookupSymbol<gpu::GPUModuleOp>("kernels");
  return tile::compileKernel(
      kernels.lookupSymbol<FunctionOpInterface>("sort_rows"));
}

static void writeHeader(const tile::CompiledKernel &code, raw_ostream &os) {
  const tile::Manifest &manifest = code.manifest;
  os << "#define KERNEL_NAME \"" << manifest.name << "\"\n"
     << "#define KERNEL_THREADS " << manifest.numThreads << "\n"
     << "#define KERNEL_SHARED_BYTES " << manifest.sharedBytes << "\n"
     << "#define KERNEL_PTX \"";
  os.write_escaped(code.ptx) << "\"\n";
}

static bool writeFile(StringRef path, function_ref<void(raw_ostream &)> write) {
  llvm::Error error = llvm::writeToOutput(path, [&](raw_ostream &os) {
    write(os);
    return llvm::Error::success();
  });
  bool isWritten = !error;
  logAllUnhandledErrors(std::move(error), llvm::errs(), "error: ");
  return isWritten;
}

int main(int argc, char **argv) {
  DialectRegistry registry;
  tile::registerDialects(registry);
  MLIRContext context(registry);
  context.loadDialect<tile::TileDialect, demo::DemoDialect>();
  llvm::SourceMgr sources;
  SourceMgrDiagnosticHandler printer(sources, &context);

  ImplicitLocOpBuilder builder(UnknownLoc::get(&context), &context);
  OwningOpRef<ModuleOp> module = ModuleOp::create(builder);
  builder.setInsertionPointToStart(module->getBody());
  builder.setInsertionPointToStart(
      gpu::GPUModuleOp::create(builder, "kernels").getBody());
  buildKernel(builder);

  FailureOr<tile::CompiledKernel> code =
      compile(*module, argc > 1 ? argv[1] : "sm_80");
  return !(succeeded(code) &&
           writeFile("kernel.mlir", [&](auto &os) { module->print(os); }) &&
           writeFile("kernel.h", [&](auto &os) { writeHeader(*code, os); }) &&
           writeFile("kernel.tile", [&](auto &os) { code->writeBundle(os); }));
}
