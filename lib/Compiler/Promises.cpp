//===- Promises.cpp - Promises from actual arguments ----------------------===//

#include "tile/Compiler/Compiler.h"
#include "tile/Dialect/Tile/IR/Kernel.h"
#include "tile/Dialect/Tile/IR/Layouts.h"

#include <numeric>

using namespace mlir;
using namespace tile;

/// No instruction gains from more than this many bytes or elements.
static constexpr uint64_t kMaxPromise = 16;

/// The number whose factors `tile.align` may promise of `array`.
static uint64_t getCommonBytes(MemRefType type, const Argument &array) {
  uint64_t bytes = llvm::divideCeil(getStorageBits(type.getElementType()), 8);
  uint64_t common =
      reinterpret_cast<uintptr_t>(array.data) + array.offset * bytes;

  // The strides are those that the kernel will get.
  SmallVector<int64_t> strides = type.getStridesAndOffset().first;
  int64_t dense = 1;
  bool hasUnit = false;
  for (auto [stride, actual, size] :
       llvm::reverse(llvm::zip_equal(strides, array.strides, array.sizes))) {
    if (ShapedType::isDynamic(stride))
      stride = type.getLayout().isIdentity() ? dense : actual;
    dense *= size;
    if (stride != 1 || std::exchange(hasUnit, true))
      common |= stride * bytes;
  }
  return common;
}

void tile::addPromises(gpu::GPUFuncOp kernel, ArrayRef<Argument> arguments,
                       bool overlap) {
  Builder builder(kernel.getContext());
  if (overlap)
    kernel->setAttr(kMayAliasAttrName, builder.getUnitAttr());
  for (auto [index, type, argument] :
       llvm::enumerate(kernel.getArgumentTypes(), arguments)) {
    auto memref = dyn_cast<MemRefType>(type);
    if (!memref && (!type.isIntOrIndex() || type.isInteger(1)))
      continue;
    uint64_t common =
        memref ? getCommonBytes(memref, argument) : argument.scalar;
    uint64_t promise = llvm::MinAlign(common, kMaxPromise);
    StringRef name = memref ? kAlignAttrName : kMultipleOfAttrName;
    if (auto written = kernel.getArgAttrOfType<IntegerAttr>(index, name))
      promise = std::lcm(promise, written.getValue().getLimitedValue());
    kernel.setArgAttr(index, name, builder.getI64IntegerAttr(promise));
  }
}
