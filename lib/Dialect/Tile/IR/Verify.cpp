//===- Verify.cpp - The rules for tiles -----------------------------------===//

#include "tile/Dialect/Tile/IR/Verify.h"

#include "tile/Dialect/Tile/IR/Kernel.h"
#include "tile/Dialect/Tile/IR/Layouts.h"

using namespace mlir;
using namespace tile;

static Error verifyElementType(Type type) {
  if (isa<IndexType, Float4E2M1FNType, Float8E4M3FNType, Float8E5M2Type,
          Float8E8M0FNUType, Float16Type, BFloat16Type, Float32Type,
          Float64Type>(type))
    return Error::success();
  if (type.isSignedInteger() || type.isUnsignedInteger())
    return makeError("expected signless integers, got {0}; write i{1}, and "
                     "choose the sign in each op",
                     type, type.getIntOrFloatBitWidth());
  for (unsigned width : {1, 2, 4, 8, 16, 32, 64})
    if (type.isInteger(width))
      return Error::success();
  return makeError("expected elements of i1, i2, i4, i8, i16, i32, i64, index, "
                   "f4E2M1FN, f8E4M3FN, f8E5M2, f8E8M0FNU, f16, bf16, f32 or "
                   "f64, got {0}; use the next wider of these",
                   type);
}

Error tile::verifyElements(ArrayRef<int64_t> shape, Type elementType) {
  if (shape.empty())
    return makeError("expected at least 1 dimension, got 0; use a scalar, or "
                     "an extent of 1");
  if (Error error = TileShape::verify(shape))
    return error;
  return verifyElementType(elementType);
}

Error tile::verifyThreadLayout(Attribute layout, ArrayRef<int64_t> shape,
                               Operation *op) {
  Expected<ThreadLayout> threads = getThreadLayout(layout, shape);
  if (!threads)
    return threads.takeError();
  if (threads->getWarpSize() != getWarpSize(op))
    return makeError("the layout has {0} lanes in a warp, but the kernel has "
                     "{1}; change the layout, or set tile.warp_size = {0} on "
                     "the kernel",
                     threads->getWarpSize(), getWarpSize(op));
  unsigned numWarps = threads->getNumWarps();
  if (numWarps != getNumWarps(op))
    return makeError("the layout has {0} warp{1}, but the kernel has {2}; "
                     "change the layout, or set tile.num_warps = {0} on the "
                     "kernel",
                     numWarps, numWarps == 1 ? "" : "s", getNumWarps(op));
  return Error::success();
}

Error tile::verifyTile(RankedTensorType type, Operation *op) {
  if (Error error = verifyElements(type.getShape(), type.getElementType()))
    return error;
  if (!type.getEncoding())
    return Error::success();
  return verifyThreadLayout(type.getEncoding(), type.getShape(), op);
}
