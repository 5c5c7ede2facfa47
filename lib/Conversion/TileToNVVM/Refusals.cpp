//===- Refusals.cpp - Why a kernel cannot be lowered ----------------------===//

#include "Refusals.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "tile/Dialect/Tile/IR/Kernel.h"

#include <thread>

using namespace mlir;
using namespace tile;

LogicalResult
tile::convertOrRefuse(MLIRContext *context, StringRef reason,
                      llvm::function_ref<LogicalResult()> convert) {
  bool isExplained = false;
  std::optional<Location> location;
  std::string what = "a value";
  // Passes on other modules may report at the same time.
  auto intercept = [&, thread = std::this_thread::get_id()](Diagnostic &said) {
    if (std::this_thread::get_id() != thread ||
        said.getSeverity() != DiagnosticSeverity::Error)
      return failure();
    std::string message = said.str();
    StringRef text = message;
    if (!text.consume_front("failed to legalize ")) {
      isExplained = true;
      return failure();
    }
    location = said.getLocation();
    if (text.consume_front("operation '"))
      what = ("'" + text.split('\'').first + "'").str();
    return success();
  };
  {
    ScopedDiagnosticHandler handler(context, intercept);
    if (succeeded(convert()))
      return success(!isExplained);
  }
  if (location && !isExplained)
    emitError(*location) << "cannot lower " << what << ": " << reason;
  return failure();
}

bool tile::mayLackBarriers(Operation *kernel, const KernelAnalysis &analysis) {
  if (kernel->hasAttr(kSynchronizedAttrName))
    return false;
  // Arrays that may overlap share the null key.
  DenseMap<Value, unsigned> numAccesses;
  SmallVector<Value> written;
  bool hasBuffer = false;
  kernel->walk([&](Operation *op) {
    hasBuffer |= isa<AllocOp>(op);
    if (!isa<GlobalAccessOp, memref::LoadOp, memref::StoreOp>(op))
      return;
    for (Value operand : op->getOperands()) {
      if (!isa<MemRefType>(operand.getType()))
        continue;
      for (Value root : analysis.getRoots(operand)) {
        Value key = kernel->hasAttr(kMayAliasAttrName) ? Value() : root;
        numAccesses[key] += op->getParentOfType<LoopLikeOpInterface>() ? 2 : 1;
        if (hasEffect<MemoryEffects::Write>(op, operand))
          written.push_back(key);
      }
    }
  });
  return hasBuffer || llvm::any_of(written, [&](Value array) {
           return numAccesses[array] > 1;
         });
}
