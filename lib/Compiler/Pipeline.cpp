//===- Pipeline.cpp - From tile IR to NVVM --------------------------------===//

#include "tile/Compiler/Pipeline.h"

#include "mlir/Pass/PassRegistry.h"
#include "tile/Conversion/TileToNVVM/Passes.h"
#include "tile/Conversion/ToTile/Passes.h"
#include "tile/Dialect/Tile/Transforms/Passes.h"

#include <mutex>

using namespace mlir;
using namespace tile;

void tile::buildLayoutPipeline(OpPassManager &manager, StringRef target) {
  if (!target.empty())
    manager.addPass(createSetTargetPass({target.str()}));
  manager.addPass(createCheckKernelsPass());
  manager.addPass(createDecomposeOpsPass());
  manager.addPass(createSimplifyKernelsPass());
  manager.addPass(createExpandPrintsPass());

  manager.addPass(createSplitDotPass());
  manager.addPass(createLegalizeSlicesPass());
  manager.addPass(createRemoveConversionsPass());
  manager.addPass(createRetargetWarpsPass());

  manager.addPass(createStageLoadsPass());
  manager.addPass(createSelectDotsPass());
  manager.addPass(createSelectCopiesPass());
  manager.addPass(createStageStoresPass());
  manager.addPass(createAssignLayoutsPass());
  manager.addPass(createLegalizeSlicesPass());
  manager.addPass(createRemoveConversionsPass());
}

void tile::buildSchedulePipeline(OpPassManager &manager) {
  manager.addPass(createSpecializeWarpsPass());
  manager.addPass(createPipelinePass());
  manager.addPass(createExpandConversionsPass());

  manager.addPass(createLowerAsyncPass());
  manager.addPass(createAllocateSharedPass());
  manager.addPass(createOverlapDotsPass());
  manager.addPass(createInsertBarriersPass());
}

void tile::buildCodegenPipeline(OpPassManager &manager) {
  manager.addPass(createConvertTileToNVVMPass());
  manager.addPass(createConvertKernelToLLVMPass());
}

void tile::buildLowerToNVVMPipeline(OpPassManager &manager, StringRef target) {
  buildLayoutPipeline(manager, target);
  buildSchedulePipeline(manager);
  buildCodegenPipeline(manager);
}

namespace {
struct LowerToNVVMOptions : PassPipelineOptions<LowerToNVVMOptions> {
  Option<std::string> target{
      *this, "target",
      llvm::cl::desc("sm_80, sm_86, sm_89 or sm_90a; if left out, the module's "
                     "tile.target, or else sm_80")};
};
} // namespace

static void registerEachPass() {
  registerTilePasses();
  registerTileToNVVMPasses();
  registerToTilePasses();
  PassPipelineRegistration<LowerToNVVMOptions>(
      "tile-lower-to-nvvm", "Lowers each kernel to the llvm and nvvm dialects",
      [](OpPassManager &manager, const LowerToNVVMOptions &options) {
        buildLowerToNVVMPipeline(manager, options.target);
      });
}

void tile::registerPasses() {
  static std::once_flag once;
  std::call_once(once, registerEachPass);
}
