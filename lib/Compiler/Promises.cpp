//===- Promises.cpp - Promises from actual arguments ----------------------===//

#include "tile/Compiler/Compiler.h"
#include "tile/Dialect/Tile/IR/Kernel.h"
#include "tile/Dialect/Tile/IR/Layouts.h"
#include "tile/Runtime/Launch.h"

#include <numeric>

using namespace mlir;
using namespace tile;

/// No instruction gains from an alignment of more than this.
static constexpr uint64_t kMaxAlignBytes = 16;

/// What both promise together, or `written` alone if that is past an i64.
static uint64_t combinePromises(uint64_t found, uint64_t written) {
  uint64_t both =
      llvm::SaturatingMultiply(found / std::gcd(found, written), written);
  return both <= INT64_MAX ? both : written;
}

void tile::addPromises(gpu::GPUFuncOp kernel, ArrayRef<Argument> arguments,
                       bool overlap) {
  Builder builder(kernel.getContext());
  if (overlap)
    kernel->setAttr(kMayAliasAttrName, builder.getUnitAttr());
  uint64_t maxMultiple = kMaxAlignBytes;
  for (Type type : kernel.getArgumentTypes())
    if (auto memref = dyn_cast<MemRefType>(type))
      maxMultiple =
          std::max(maxMultiple, 8 * kMaxAlignBytes /
                                    getStorageBits(memref.getElementType()));

  FailureOr<Manifest> signature = getManifest(kernel);
  if (failed(signature))
    return;
  for (auto [index, parameter, argument] :
       llvm::enumerate(signature->parameters, arguments)) {
    bool isMemref = parameter.kind == Parameter::Kind::Memref;
    uint64_t promise = findPromise(parameter, argument,
                                   isMemref ? kMaxAlignBytes : maxMultiple);
    if (promise == 0)
      continue;
    StringRef name = isMemref ? kAlignAttrName : kMultipleOfAttrName;
    if (auto written = kernel.getArgAttrOfType<IntegerAttr>(index, name))
      promise = combinePromises(promise, written.getValue().getLimitedValue());
    kernel.setArgAttr(index, name, builder.getI64IntegerAttr(promise));
  }
}
