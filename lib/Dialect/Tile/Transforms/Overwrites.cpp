//===- Overwrites.cpp - Whether a buffer keeps its contents ---------------===//

#include "Overwrites.h"

using namespace mlir;
using namespace tile;

/// The most ops to look past, which keeps passes linear.
constexpr unsigned kMaxSinkDistance = 256;

static bool mayShareBytes(Value left, Value right,
                          const KernelAnalysis &analysis) {
  auto ofLeft = analysis.getSources(left), ofRight = analysis.getSources(right);
  return ofLeft.empty() || ofRight.empty() ||
         llvm::any_of(ofLeft, [&](const BufferSource &source) {
           return llvm::any_of(ofRight, [&](const BufferSource &other) {
             return source.allocation == other.allocation;
           });
         });
}

/// Whether `op` itself, apart from the ops in it, may write `buffer`.
static bool mayOverwrite(Operation *op, Value buffer,
                         const KernelAnalysis &analysis) {
  // A wait changes no buffer that it was legal to read before it.
  if (isa<AsyncWaitOp>(op))
    return false;
  auto interface = dyn_cast<MemoryEffectOpInterface>(op);
  if (!interface)
    return !op->hasTrait<OpTrait::HasRecursiveMemoryEffects>();
  SmallVector<MemoryEffects::EffectInstance> effects;
  interface.getEffects(effects);
  return llvm::any_of(
      effects, [&](const MemoryEffects::EffectInstance &effect) {
        if (!isa<MemoryEffects::Write>(effect.getEffect()))
          return false;
        Value written = effect.getValue();
        return !written || (isa<SharedType>(written.getType()) &&
                            mayShareBytes(written, buffer, analysis));
      });
}

bool tile::detail::staysUnwritten(LocalLoadOp load, Operation *user,
                                  const KernelAnalysis &analysis) {
  Operation *last = load->getBlock()->findAncestorOpInBlock(*user);
  Operation *next = load->getNextNode();
  for (unsigned distance = 0; next && distance < kMaxSinkDistance; ++distance) {
    if (next == user)
      return true;
    auto stopAtWrite = [&](Operation *op) {
      return WalkResult(failure(mayOverwrite(op, load.getBuffer(), analysis)));
    };
    if (next->walk(stopAtWrite).wasInterrupted())
      return false;
    if (next == last)
      return true;
    next = next->getNextNode();
  }
  return false;
}
