//===- SetTarget.cpp - Sets the GPU to compile for ------------------------===//

#include "mlir/IR/SymbolTable.h"
#include "tile/Dialect/Tile/IR/Kernel.h"
#include "tile/Dialect/Tile/Transforms/Passes.h"
#include "tile/Hardware/Target.h"

namespace tile {
#define GEN_PASS_DEF_SETTARGETPASS
#include "tile/Dialect/Tile/Transforms/Passes.h.inc"
} // namespace tile

using namespace mlir;
using namespace tile;

namespace {
struct SetTarget : tile::impl::SetTargetPassBase<SetTarget> {
  using Base::Base;

  void runOnOperation() override {
    Operation *root = getOperation();
    Expected<Target> known = Target::get(target);
    if (!known || !root->hasTrait<OpTrait::SymbolTable>()) {
      emitError(
          root->getLoc(),
          known ? "only a module can have a target; run tile-set-target on one"
                : toString(known.takeError()));
      return signalPassFailure();
    }
    root->walk([](Operation *op) {
      op->removeDiscardableAttr(kTargetAttrName);
      op->removeDiscardableAttr(kSynchronizedAttrName);
    });
    root->setAttr(kTargetAttrName, StringAttr::get(&getContext(), known->name));
  }
};
} // namespace
