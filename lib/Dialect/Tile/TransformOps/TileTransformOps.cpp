//===- TileTransformOps.cpp - Ops for the transform dialect ---------------===//

#include "tile/Dialect/Tile/TransformOps/Extension.h"

#include "llvm/Config/abi-breaking.h"

// With assertions, the transform dialect's headers call checks that only an
// MLIR with assertions defines.
#if !LLVM_ENABLE_ABI_BREAKING_CHECKS && !defined(NDEBUG)
#define NDEBUG
#endif

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Transform/IR/TransformDialect.h"
#include "mlir/Dialect/Transform/Interfaces/TransformInterfaces.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Pass/PassManager.h"
#include "tile/Dialect/Tile/IR/Kernel.h"
#include "tile/Dialect/Tile/IR/TileOps.h"
#include "tile/Dialect/Tile/Transforms/Passes.h"

#define GET_OP_CLASSES
#include "tile/Dialect/Tile/TransformOps/TileTransformOps.h.inc"
#define GET_OP_CLASSES
#include "tile/Dialect/Tile/TransformOps/TileTransformOps.cpp.inc"

using namespace mlir;
using namespace tile;
using namespace tile::transform_ops;
using transform::TransformResults;
using transform::TransformRewriter;
using transform::TransformState;

using Effects = SmallVectorImpl<MemoryEffects::EffectInstance>;

/// The last operand holds the kernels, and any other points into them.
static void getKernelEffects(Operation *op, Effects &effects) {
  transform::onlyReadsHandle(op->getOpOperands().drop_back(), effects);
  transform::consumesHandle(op->getOpOperands().take_back(), effects);
  transform::producesHandle(op->getOpResults(), effects);
  transform::modifiesPayload(effects);
}

namespace {
/// Applies one of the ops, whose last operand holds the kernels.
class KernelTransform {
public:
  KernelTransform(Operation *op, TransformResults &results,
                  TransformState &state)
      : op(op), state(state),
        roots(llvm::to_vector(state.getPayloadOps(op->getOperands().back()))) {
    results.set(op->getOpResult(0), roots);
  }

  /// Sets an attribute on all ops of `handle`, which must be called `opName`,
  /// or on none.
  DiagnosedSilenceableFailure annotate(Value handle, StringRef opName,
                                       StringRef name, Attribute value);

  DiagnosedSilenceableFailure
  run(llvm::function_ref<void(OpPassManager &)> addPasses);

private:
  DiagnosedSilenceableFailure refuse(Operation *payload, const Twine &cause) {
    DiagnosedSilenceableFailure failure = emitSilenceableFailure(op, cause);
    failure.attachNote(payload->getLoc()) << "the payload op is here";
    return failure;
  }
  DiagnosedSilenceableFailure checkRoots();

  Operation *op;
  TransformState &state;
  SmallVector<Operation *> roots;
};
} // namespace

DiagnosedSilenceableFailure KernelTransform::checkRoots() {
  for (Operation *root : roots)
    if (getKernels(root).empty())
      return refuse(root, "expected a kernel or an op that holds one, got '" +
                              root->getName().getStringRef() +
                              "'; match the gpu.func with the tile ops");
  return DiagnosedSilenceableFailure::success();
}

/// What the verifier would say if `op` had the attribute.
static std::optional<std::string> tryAttribute(Operation *op, StringRef name,
                                               Attribute value) {
  std::optional<std::string> complaint;
  ScopedDiagnosticHandler handler(
      op->getContext(), [&](Diagnostic &said) { complaint = said.str(); });
  DictionaryAttr before = op->getAttrDictionary();
  op->setAttr(name, value);
  (void)verify(op, /*verifyRecursively=*/false);
  if (op->getInherentAttr(name))
    op->setInherentAttr(StringAttr::get(op->getContext(), name), {});
  op->setAttrs(before);
  return complaint;
}

DiagnosedSilenceableFailure KernelTransform::annotate(Value handle,
                                                      StringRef opName,
                                                      StringRef name,
                                                      Attribute value) {
  if (DiagnosedSilenceableFailure result = checkRoots(); !result.succeeded())
    return result;
  for (Operation *target : state.getPayloadOps(handle)) {
    StringRef actual = target->getName().getStringRef();
    if (actual != opName)
      return refuse(target, "expected '" + opName + "', got '" + actual + "'");
    if (llvm::none_of(
            roots, [&](Operation *root) { return root->isAncestor(target); }))
      return refuse(target, "expected each '" + opName +
                                "' to lie within the kernels after 'in'");
    if (std::optional<std::string> cause = tryAttribute(target, name, value))
      return refuse(target, *cause);
  }
  for (Operation *target : state.getPayloadOps(handle))
    target->setAttr(name, value);
  return DiagnosedSilenceableFailure::success();
}

DiagnosedSilenceableFailure
KernelTransform::run(llvm::function_ref<void(OpPassManager &)> addPasses) {
  if (DiagnosedSilenceableFailure result = checkRoots(); !result.succeeded())
    return result;
  for (Operation *root : roots)
    for (FunctionOpInterface kernel : getKernels(root)) {
      PassManager manager(kernel->getName());
      addPasses(manager);
      if (failed(manager.run(kernel)))
        return DiagnosedSilenceableFailure::definiteFailure();
    }
  return DiagnosedSilenceableFailure::success();
}

void SplitDotOp::getEffects(Effects &effects) {
  getKernelEffects(*this, effects);
}

DiagnosedSilenceableFailure SplitDotOp::apply(TransformRewriter &,
                                              TransformResults &results,
                                              TransformState &state) {
  KernelTransform kernels(*this, results, state);
  DiagnosedSilenceableFailure result = kernels.annotate(
      getDots(), DotOp::getOperationName(), "split", getSplitAttr());
  if (!result.succeeded())
    return result;
  return kernels.run(
      [](OpPassManager &manager) { manager.addPass(createSplitDotPass()); });
}

void LegalizeSlicesOp::getEffects(Effects &effects) {
  getKernelEffects(*this, effects);
}

DiagnosedSilenceableFailure LegalizeSlicesOp::apply(TransformRewriter &,
                                                    TransformResults &results,
                                                    TransformState &state) {
  return KernelTransform(*this, results, state).run([](OpPassManager &manager) {
    manager.addPass(createLegalizeSlicesPass());
    manager.addPass(createRemoveConversionsPass());
  });
}

void PipelineOp::getEffects(Effects &effects) {
  getKernelEffects(*this, effects);
}

DiagnosedSilenceableFailure PipelineOp::apply(TransformRewriter &,
                                              TransformResults &results,
                                              TransformState &state) {
  KernelTransform kernels(*this, results, state);
  DiagnosedSilenceableFailure result =
      kernels.annotate(getLoops(), scf::ForOp::getOperationName(),
                       kStagesAttrName, getStagesAttr());
  if (!result.succeeded())
    return result;
  return kernels.run(
      [](OpPassManager &manager) { manager.addPass(createPipelinePass()); });
}

namespace {
struct TileTransformExtension
    : transform::TransformDialectExtension<TileTransformExtension> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(TileTransformExtension)
  using Base::Base;

  void init() {
    declareGeneratedDialect<TileDialect>();
    registerTransformOps<LegalizeSlicesOp, PipelineOp, SplitDotOp>();
  }
};
} // namespace

void tile::registerTransformDialectExtension(DialectRegistry &registry) {
  registry.insert<transform::TransformDialect>();
  registry.addExtensions<TileTransformExtension>();
}
