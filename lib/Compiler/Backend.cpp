//===- Backend.cpp - From NVVM to PTX -------------------------------------===//
//
// LLVM is driven through its C API, whose headers cost no build time.
//
//===----------------------------------------------------------------------===//

#include "Libdevice.h"
#include "Trial.h"
#include "Workarounds.h"
#include "mlir/Conversion/GPUToNVVM/GPUToNVVMPass.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Conversion/NVVMToLLVM/NVVMToLLVM.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "mlir/Transforms/DialectConversion.h"
#include "tile/Compiler/Compiler.h"
#include "llvm-c/Core.h"
#include "llvm-c/Transforms/PassBuilder.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/OptBisect.h"
#include "llvm/Support/ScopedPrinter.h"

#include <mutex>

using namespace mlir;
using namespace tile;

static constexpr char kTriple[] = "nvptx64-nvidia-cuda";

/// The first version of PTX with TMA loads into the block's own shared memory.
static constexpr char kFeatures[] = "+ptx86";

/// A few of LLVM's passes take quadratic time, so kernels of this many
/// instructions go without them.
static constexpr unsigned kLongKernel = 8192;

namespace {
/// Skips passes of the back end that only tidy addresses, as ptxas does again.
struct BackendGate : llvm::OptPassGate {
  bool isEnabled() const override { return true; }
  bool shouldRunPass(StringRef name, StringRef) const override {
    // It would give each address in a loop a counter and registers of its own.
    if (name == "Loop Strength Reduction")
      return false;
    return !isLong ||
           (name != "slsr" && name != "gvn" && name != "codegenprepare");
  }

  bool isLong = false;
};
} // namespace

static LLVMTargetMachineRef createMachine(const std::string &target) {
  static std::once_flag once;
  std::call_once(once, [] {
    LLVMInitializeNVPTXTargetInfo();
    LLVMInitializeNVPTXTarget();
    LLVMInitializeNVPTXTargetMC();
    LLVMInitializeNVPTXAsmPrinter();
  });
  return LLVMCreateTargetMachine(
      LLVMGetTargetFromName("nvptx64"), kTriple, target.c_str(), kFeatures,
      LLVMCodeGenLevelAggressive, LLVMRelocDefault, LLVMCodeModelDefault);
}

/// Converts the ops that only the simulator takes as they are.
static LogicalResult finishConversion(gpu::GPUModuleOp module) {
  MLIRContext *context = module.getContext();
  LLVMTypeConverter converter(context);
  RewritePatternSet patterns(context);
  populateGpuToNVVMConversionPatterns(converter, patterns);
  populateNVVMToLLVMConversionPatterns(patterns);
  ConversionTarget target(*context);
  target.addLegalDialect<LLVM::LLVMDialect>();
  target.addIllegalOp<gpu::PrintfOp>();
  return applyPartialConversion(module, target, std::move(patterns));
}

static std::unique_ptr<llvm::Module> translate(const LoweredKernel &kernel,
                                               llvm::LLVMContext &context) {
  OwningOpRef<gpu::GPUModuleOp> module =
      kernel.function->getParentOfType<gpu::GPUModuleOp>().clone();
  if (failed(finishConversion(*module)))
    return nullptr;
  return translateModuleToLLVMIR(*module, context, kernel.manifest.name);
}

/// A kernel is one function in which tiles are unrolled already, and ptxas
/// optimises it again. So one round of what tidies scalars and loops, and pairs
/// 16-bit arithmetic, does as well as -O2 in half the time. Functions from
/// libdevice need the whole of that.
static std::string getPasses(const llvm::Module &module, bool isLong) {
  if (llvm::count_if(module, [](const llvm::Function &function) {
        return !function.isDeclaration();
      }) > 1)
    return "default<O2>";
  return formatv("function(nvvm-intr-range,simplifycfg,early-cse,{0},"
                 "correlated-propagation,simplifycfg,reassociate,"
                 "loop-mssa(licm<no-allowspeculation>,loop-rotate,licm,"
                 "simple-loop-unswitch),loop(indvars,loop-deletion),"
                 "simplifycfg,early-cse<memssa>,bdce,{1}vector-combine,{0},"
                 "loop-mssa(licm),div-rem-pairs,simplifycfg)",
                 "instcombine<no-verify-fixpoint>",
                 isLong ? "" : "slp-vectorizer,");
}

/// Keeps the first error in a string. LLVM's own handler ends the process.
static void recordError(LLVMDiagnosticInfoRef info, void *string) {
  auto &error = *static_cast<std::string *>(string);
  if (LLVMGetDiagInfoSeverity(info) != LLVMDSError || !error.empty())
    return;
  char *description = LLVMGetDiagInfoDescription(info);
  error = StringRef(description).trim();
  LLVMDisposeMessage(description);
}

static Expected<std::string> generatePTX(LLVMTargetMachineRef machine,
                                         LLVMModuleRef module) {
  std::string error;
  LLVMContextRef context = LLVMGetModuleContext(module);
  LLVMContextSetDiagnosticHandler(context, recordError, &error);
  char *message = nullptr;
  LLVMMemoryBufferRef buffer = nullptr;
  if (LLVMTargetMachineEmitToMemoryBuffer(machine, module, LLVMAssemblyFile,
                                          &message, &buffer)) {
    error = message;
    LLVMDisposeMessage(message);
  }
  LLVMContextSetDiagnosticHandler(context, nullptr, nullptr);
  std::string ptx(LLVMGetBufferStart(buffer), LLVMGetBufferSize(buffer));
  LLVMDisposeMemoryBuffer(buffer);
  if (!error.empty())
    return llvm::createStringError(error);
  return ptx;
}

/// LLVM ends the process on an instruction that the target lacks, and NVVM's
/// ops seldom say which targets have them. So a child process goes first.
static Expected<std::string> tryGeneratingPTX(LLVMTargetMachineRef machine,
                                              LLVMModuleRef module) {
  constexpr tile::detail::Allowance kAmple = {std::chrono::minutes(1),
                                              uint64_t(1) << 34};
  auto generate = [&](llvm::function_ref<void()> excuseDelay) {
    excuseDelay();
    return generatePTX(machine, module).takeError();
  };
  auto describe = [](StringRef cause) {
    return cause.empty() ? "it crashed" : cause.split('\n').first.str();
  };
  if (Error error = tile::detail::runOnTrial(generate, kAmple, describe))
    return error;
  return generatePTX(machine, module);
}

static FailureOr<std::string> emit(const LoweredKernel &kernel, bool wantsPTX) {
  Location location = kernel.function->getLoc();
  if (Error error = Target::get(kernel.manifest.target).takeError())
    return emitError(location, toString(std::move(error)));
  BackendGate gate;
  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> translated = translate(kernel, context);
  if (!translated)
    return failure();

  LLVMModuleRef module = llvm::wrap(translated.get());
  LLVMTargetMachineRef machine = createMachine(kernel.manifest.target);
  LLVMTargetDataRef layout = LLVMCreateTargetDataLayout(machine);
  LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
  llvm::scope_exit dispose([&] {
    LLVMDisposePassBuilderOptions(options);
    LLVMDisposeTargetData(layout);
    LLVMDisposeTargetMachine(machine);
  });
  LLVMSetTarget(module, kTriple);
  LLVMSetModuleDataLayout(module, layout);

  if (Error error = linkLibdevice(*translated))
    return emitError(location, toString(std::move(error)));

  markProductsConvergent(*translated);
  LLVMPassBuilderOptionsSetLoopUnrolling(options, false);
  LLVMPassBuilderOptionsSetLoopVectorization(options, false);
  bool isLong = translated->getInstructionCount() >= kLongKernel;
  LLVMPassBuilderOptionsSetSLPVectorization(options, !isLong);
  if (Error error = llvm::unwrap(LLVMRunPasses(
          module, getPasses(*translated, isLong).c_str(), machine, options)))
    return emitError(location, toString(std::move(error)));
  avoidBackendFaults(*translated);
  copyWgmmaRegisters(*translated);
  if (!wantsPTX)
    return llvm::to_string(*translated);

  gate.isLong = isLong;
  context.setOptPassGate(gate);
  Expected<std::string> ptx = kernel.hasOwnInstructions
                                  ? tryGeneratingPTX(machine, module)
                                  : generatePTX(machine, module);
  if (!ptx)
    return emitError(location, "LLVM cannot emit PTX: ")
           << toString(ptx.takeError())
           << "; keep the kernel's own llvm and nvvm ops to what "
           << kernel.manifest.target << " has, or compile for another target";
  return keepWgmmaOrder(avoidPtxasFaults(hideFp8Constants(*ptx)));
}

FailureOr<std::string> tile::emitLLVM(const LoweredKernel &kernel) {
  return emit(kernel, /*wantsPTX=*/false);
}

FailureOr<std::string> tile::emitPTX(const LoweredKernel &kernel) {
  return emit(kernel, /*wantsPTX=*/true);
}
