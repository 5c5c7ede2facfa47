//===- Overwrites.cpp - Whether a buffer keeps its contents ---------------===//

#include "Overwrites.h"

using namespace mlir;
using namespace tile;

/// The most ops to look past, which keeps passes linear.
constexpr unsigned kMaxSinkDistance = 256;

static bool mayOverwrite(Operation *op, Value buffer,
                         const KernelAnalysis &analysis) {
  auto effects = getEffectsRecursively(op);
  if (!effects)
    return true;
  return llvm::any_of(
      *effects, [&](const MemoryEffects::EffectInstance &effect) {
        if (!isa<MemoryEffects::Write>(effect.getEffect()))
          return false;
        // A wait changes no buffer that it was legal to read before it.
        Value written = effect.getValue();
        if (!written || !isa<SharedType>(written.getType()))
          return !written && !isa<AsyncWaitOp>(op);
        auto left = analysis.getSources(written),
             right = analysis.getSources(buffer);
        return left.empty() || right.empty() ||
               llvm::any_of(left, [&](const BufferSource &source) {
                 return llvm::any_of(right, [&](const BufferSource &other) {
                   return source.allocation == other.allocation;
                 });
               });
      });
}

bool tile::detail::staysUnwritten(LocalLoadOp load, Operation *user,
                                  const KernelAnalysis &analysis) {
  Operation *last = load->getBlock()->findAncestorOpInBlock(*user);
  Operation *next = load->getNextNode();
  for (unsigned distance = 0; next && distance < kMaxSinkDistance; ++distance) {
    if (next == user)
      return true;
    if (mayOverwrite(next, load.getBuffer(), analysis))
      return false;
    if (next == last)
      return true;
    next = next->getNextNode();
  }
  return false;
}
