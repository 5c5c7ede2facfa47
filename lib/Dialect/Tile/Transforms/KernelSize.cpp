//===- KernelSize.cpp - The limits on a kernel's size ---------------------===//

#include "KernelSize.h"

#include "Queries.h"
#include "SharedBudget.h"
#include "tile/Dialect/Tile/Analysis/OpPlans.h"
#include "tile/Dialect/Tile/IR/Kernel.h"
#include "tile/Support/Limits.h"

using namespace mlir;
using namespace tile;
using namespace tile::detail;

/// The elements of a tile or a buffer that fall to each thread around `op`.
static uint64_t getEvenShare(ShapedType type, Operation *op) {
  return llvm::divideCeil(type.getNumElements(),
                          getNumWarps(op) * getWarpSize(op));
}

/// The same, but as many as the layout of a tile gives a thread, if it has one.
static uint64_t getShare(Type type, Operation *op) {
  if (isTile(type) && getLayoutAttr(type))
    return getThreadLayout(type).countLiveRegisters(kMaxElementsPerThread);
  return getEvenShare(cast<ShapedType>(type), op);
}

/// The bits of a value that one thread holds, if a tile is spread evenly.
static uint64_t countHeldBits(Type type, Operation *op) {
  if (auto tile = dyn_cast<RankedTensorType>(type))
    return getEvenShare(tile, op) * getStorageBits(tile.getElementType());
  auto vector = dyn_cast<VectorType>(type);
  uint64_t bits = getStorageBits(vector ? vector.getElementType() : type);
  if (vector)
    for (uint64_t extent : vector.getShape())
      bits = llvm::SaturatingMultiply(bits, extent);
  return bits;
}

static LogicalResult checkValueSize(Value value, Operation *op) {
  Type type = value.getType();
  if (auto memref = dyn_cast<MemRefType>(type);
      memref && memref.getRank() > kMaxMemrefRank)
    return emitError(value.getLoc())
           << "expected a memref of at most " << kMaxMemrefRank
           << " dimensions, got " << memref.getRank()
           << "; merge neighbouring dimensions";
  uint64_t registers = llvm::divideCeil(countHeldBits(type, op), 32);
  if (registers <= kMaxRegistersPerValue)
    return success();
  return emitError(value.getLoc())
         << "expected a value that takes at most " << kMaxRegistersPerValue
         << " registers in each thread, but " << type << " takes " << registers
         << " and a GPU has " << kMaxRegistersPerThread << "; "
         << (isTile(type) ? "loop over smaller tiles, or raise tile.num_warps"
                          : "use a smaller type");
}

static uint64_t getMagnitude(int64_t number) {
  return ShapedType::isDynamic(number) ? 0 : llvm::AbsoluteValue(number);
}

/// The elements that an array of `type` spans at least, unless it is empty.
static uint64_t getLeastReach(MemRefType type) {
  uint64_t reach = 1;
  if (type.getLayout().isIdentity()) {
    // Its strides may overflow.
    for (int64_t size : type.getShape())
      if (size > 1)
        reach = llvm::SaturatingMultiply<uint64_t>(reach, size);
  } else if (type.isStrided()) {
    auto [strides, offset] = type.getStridesAndOffset();
    reach += getMagnitude(offset);
    for (auto [size, stride] : llvm::zip(type.getShape(), strides))
      if (size > 1)
        reach = llvm::SaturatingMultiplyAdd<uint64_t>(
            size - 1, getMagnitude(stride), reach);
  }
  return reach;
}

/// Only of arguments, because a view that is never used may hold any numbers.
static LogicalResult checkReach(Value argument) {
  auto type = dyn_cast<MemRefType>(argument.getType());
  if (!type || getLeastReach(type) <=
                   8 * kMaxReachBytes / getStorageBits(type.getElementType()))
    return success();
  return emitError(argument.getLoc())
         << "expected an array that spans at most 2^"
         << llvm::Log2_64(kMaxReachBytes) << " bytes, got " << type
         << "; correct its sizes, strides or offset, or make them dynamic";
}

static LogicalResult checkCopySize(Operation *op) {
  auto copy = dyn_cast<GlobalAccessOp>(op);
  Attribute layout = copy ? op->getAttr("layout") : Attribute();
  if (!layout)
    return success();
  ThreadLayout threads = cantFail(getThreadLayout(
      layout, cast<ShapedType>(copy.getLocal().getType()).getShape()));
  if (!isTooLarge(threads))
    return success();
  return emitError(op->getLoc())
         << "expected at most " << kMaxElementsPerThread
         << " elements of a copy in each thread, but its layout gives each "
         << threads.countLiveRegisters()
         << "; spread the threads over the long dimensions, or leave the "
            "layout out";
}

/// About how many instructions `op` becomes, without the ops in its regions.
static uint64_t estimateInstructions(Operation *op) {
  // A global access has an address and a bounds test besides.
  constexpr uint64_t kPerAccess = 8;
  // An mma.sync of 16x8x16 does this many of a thread's products.
  constexpr uint64_t kProductsPerMma = 64;

  if (auto dot = dyn_cast<DotOp>(op))
    return llvm::divideCeil(getShare(dot.getType(), op) *
                                dot.getA().getType().getShape().back(),
                            getMmaInput(dot) ? kProductsPerMma : 1);
  if (usesTma(op))
    return kPerAccess;
  if (auto access = dyn_cast<GlobalAccessOp>(op)) {
    Value local = access.getLocal();
    uint64_t share = getShare(local.getType(), op);
    // A copy takes whole vectors if it can.
    if (!isTile(local.getType()))
      share = llvm::divideCeil(share * getElementBits(local), kMaxVectorBits);
    return kPerAccess * share;
  }
  uint64_t count = 1;
  if (isa<ExtractSliceOp>(op) || op->hasTrait<OpTrait::ConstantLike>())
    return count;
  for (TypeRange types :
       {TypeRange(op->getOperands()), TypeRange(op->getResults())})
    for (Type type : types)
      if (isTile(type))
        count = std::max(count, getShare(type, op));
  return count;
}

/// Lowering writes out the ops of `region` `numCopies` times.
static LogicalResult checkRegionSize(Region &region, unsigned depth,
                                     uint64_t numCopies,
                                     uint64_t &numInstructions) {
  if (depth > kMaxRegionDepth)
    return emitError(region.getLoc())
           << "expected loops and branches nested at most " << kMaxRegionDepth
           << " deep, got more; merge loops, or conditions with arith.andi";
  for (Operation &op : region.getOps()) {
    for (Value result : op.getResults())
      if (failed(checkValueSize(result, &op)))
        return failure();
    if (failed(checkCopySize(&op)))
      return failure();
    if (isa<ConcatOp>(op) && op.getNumOperands() > kMaxPieces)
      return emitError(op.getLoc())
             << "expected at most " << kMaxPieces << " pieces, got "
             << op.getNumOperands()
             << "; use larger pieces, or store them to a buffer in a loop";
    uint64_t own = numCopies * estimateInstructions(&op);
    numInstructions += own;
    if (numInstructions > kMaxInstructions)
      return emitError(op.getLoc())
             << "expected at most " << kMaxInstructions
             << " instructions in a thread's code, but the ops up to here make "
                "more; write loops instead of repeating ops, use smaller "
                "tiles, or raise tile.num_warps";
    for (Region &inner : op.getRegions())
      if (failed(checkRegionSize(inner, depth + 1,
                                 isa<ReduceOp, ScanOp>(op) ? own : numCopies,
                                 numInstructions)))
        return failure();
  }
  return success();
}

LogicalResult tile::detail::checkSize(FunctionOpInterface kernel) {
  for (Value argument : kernel.getArguments())
    if (failed(checkValueSize(argument, kernel)) ||
        failed(checkReach(argument)))
      return failure();
  uint64_t numInstructions = 0;
  return checkRegionSize(kernel.getFunctionBody(), /*depth=*/0, /*numCopies=*/1,
                         numInstructions);
}

LogicalResult tile::detail::checkBufferSizes(FunctionOpInterface kernel) {
  int64_t bytes = 0;
  kernel.walk([&](AllocOp op) {
    // The target may not be set yet, so only what none can hold is refused.
    int64_t own = getAllocationBytes(op.getType());
    if (getEvenShare(op.getType(), op) > kMaxElementsPerThread ||
        (!op->use_empty() && own > Target::getAll().back().sharedBytesPerBlock))
      bytes = std::max(bytes, own);
  });
  if (!bytes)
    return success();
  FailureOr<Target> target = getTarget(kernel);
  if (failed(target))
    return failure();
  if (bytes <= target->sharedBytesPerBlock)
    return success();
  return refuseSharedBytes(kernel, bytes, /*reserved=*/0, *target);
}
