//===- Promises.cpp - Promises from actual arguments ----------------------===//

#include "tile/Compiler/Compiler.h"
#include "tile/Dialect/Tile/IR/Kernel.h"
#include "tile/Dialect/Tile/IR/Layouts.h"

#include <numeric>

using namespace mlir;
using namespace tile;

/// No instruction gains from an alignment of more than this.
static constexpr uint64_t kMaxAlignBytes = 16;

/// The bits whose factors `tile.align` may promise of `array`.
static uint64_t getCommonBits(MemRefType type, const Argument &array) {
  uint64_t bits = getStorageBits(type.getElementType());
  uint64_t common =
      8 * reinterpret_cast<uintptr_t>(array.data) + array.offset * bits;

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
      common |= stride * bits;
  }
  return common;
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

  for (auto [index, type, argument] :
       llvm::enumerate(kernel.getArgumentTypes(), arguments)) {
    auto memref = dyn_cast<MemRefType>(type);
    if (!memref && (!type.isIntOrIndex() || type.isInteger(1)))
      continue;
    uint64_t promise = memref ? llvm::MinAlign(getCommonBits(memref, argument),
                                               8 * kMaxAlignBytes) /
                                    8
                              : llvm::MinAlign(argument.scalar, maxMultiple);
    // A sub-byte array may start, or have rows that start, inside a byte.
    if (promise == 0)
      continue;
    StringRef name = memref ? kAlignAttrName : kMultipleOfAttrName;
    if (auto written = kernel.getArgAttrOfType<IntegerAttr>(index, name))
      promise = std::lcm(promise, written.getValue().getLimitedValue());
    kernel.setArgAttr(index, name, builder.getI64IntegerAttr(promise));
  }
}
