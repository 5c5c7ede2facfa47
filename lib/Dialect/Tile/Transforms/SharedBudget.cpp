//===- SharedBudget.cpp - The shared memory that scratch may take ---------===//

#include "SharedBudget.h"

#include "Queries.h"
#include "tile/Dialect/Tile/IR/Kernel.h"
#include "tile/Plan/Conversion.h"
#include "tile/Plan/Reshape.h"

#include <numeric>

using namespace mlir;
using namespace tile;
using namespace tile::detail;

/// With less, a large conversion takes many rounds.
constexpr unsigned kFairScratchBytes = 16384;

/// What mbarriers and the alignment of swizzled buffers may take besides.
constexpr int64_t kSlackBytes = 1024;

int64_t tile::detail::getReservedBytes(Operation *kernel) {
  auto bytes = kernel->getAttrOfType<IntegerAttr>(kSharedBytesAttrName);
  return bytes ? bytes.getInt() : 0;
}

/// The last position at which `user` keeps `allocation` alive.
unsigned SharedBudget::findEnd(AllocOp allocation, Operation *user) const {
  Block *block = allocation->getBlock();
  Operation *ancestor = block->findAncestorOpInBlock(*user);
  return positions.at(ancestor ? ancestor : &block->back()).last;
}

SharedBudget::SharedBudget(Operation *kernel, const KernelAnalysis &analysis,
                           const Target &target, ArrayRef<Operation *> ignored)
    : target(target), positions(numberOps(kernel)) {
  DenseMap<Operation *, unsigned> ends;
  kernel->walk([&](Operation *op) {
    for (Value operand : op->getOperands()) {
      if (!isa<SharedType>(operand.getType()))
        continue;
      for (BufferSource &source : analysis.getSources(operand)) {
        unsigned &end = ends[source.allocation];
        end = std::max(end, findEnd(source.allocation, op));
        if (isa<AsyncCopyOp, AsyncStoreOp>(op))
          for (Operation *taker : op->getUsers())
            end = std::max(end, findEnd(source.allocation, taker));
      }
    }
  });

  for (Operation *allocation : ignored)
    ends.erase(allocation);

  freeBytes.resize(positions.size() + 1);
  int64_t reserved = getReservedBytes(kernel);
  freeBytes[0] = target.sharedBytesPerBlock - kSlackBytes - reserved;
  for (auto [op, end] : ends) {
    auto allocation = cast<AllocOp>(op);
    // One that has been placed is among the reserved bytes.
    if (allocation.getOffset() && *allocation.getOffset() < uint64_t(reserved))
      continue;
    int64_t bytes =
        llvm::alignTo(getAllocationBytes(allocation.getType()), kLineBytes);
    freeBytes[positions.at(op).first] -= bytes;
    freeBytes[end + 1] += bytes;
  }
  std::partial_sum(freeBytes.begin(), freeBytes.end(), freeBytes.begin());
}

unsigned SharedBudget::getFreeBytes(Operation *op) const {
  while (!positions.contains(op))
    op = op->getNextNode();
  return std::max<int64_t>(freeBytes[positions.at(op).first], 0);
}

unsigned SharedBudget::getScratchBytes(Operation *op) const {
  return std::min(getFreeBytes(op), kMaxScratchBytes);
}

int64_t SharedBudget::getSpareBytes(Operation *scope) const {
  auto lacksLayout = [](Type type) {
    return isTile(type) && !getLayoutAttr(type);
  };
  int64_t spare = target.sharedBytesPerBlock;
  scope->walk([&](Operation *op) {
    int64_t bytes = getFreeBytes(op);
    if (auto user = dyn_cast<ScratchOp>(op);
        user && !user.getScratch() && getWarpSize(op) == kWarpSize &&
        llvm::none_of(op->getOperandTypes(), lacksLayout) &&
        llvm::none_of(op->getResultTypes(), lacksLayout))
      bytes -= countScratchBytes(user, kFairScratchBytes, target);
    spare = std::min(spare, bytes);
  });
  return spare;
}

int64_t tile::detail::countScratchBytes(ScratchOp op, unsigned maxBytes,
                                        const Target &target) {
  Value source = op->getOperand(0);
  ThreadLayout layout = getThreadLayout(source.getType());
  if (auto reduce = dyn_cast<ReduceOp>(*op))
    return countCombineBytes(reduce, layout);
  if (auto scan = dyn_cast<ScanOp>(*op))
    return countCombineBytes(scan, layout);
  if (auto reshape = dyn_cast<ReshapeOp>(*op))
    return getReshapedLayout(layout, getTileShape(reshape))
               ? 0
               : getReshapeScratchBytes(layout.shape, getElementBits(source));
  return planConversion(layout, getThreadLayout(op->getResultTypes()[0]),
                        getElementBits(source), target, maxBytes)
      .scratchBytes;
}

LogicalResult tile::detail::refuseSharedBytes(Operation *kernel, int64_t needed,
                                              int64_t reserved,
                                              const Target &target) {
  InFlightDiagnostic error =
      mlir::emitError(kernel->getLoc())
      << "the kernel needs " << needed << " bytes of shared memory, but "
      << target.name << " gives a block at most " << target.sharedBytesPerBlock;
  kernel->walk([&](AllocOp op) {
    SharedType type = op.getType();
    int64_t bytes = getAllocationBytes(type);
    Diagnostic &note = error.attachNote(op.getLoc());
    note << bytes << " bytes ";
    if (llvm::any_of(op->getUsers(), llvm::IsaPred<StageOp>))
      note << "in " << type.getDimSize(0) << " stages ";
    if (llvm::any_of(op->getUsers(), llvm::IsaPred<MbarrierInitOp>))
      note << "for the mbarriers of TMA loads";
    else if (llvm::any_of(op->getUsers(), llvm::IsaPred<ScratchOp>))
      note << "of scratch, to pass a tile between threads";
    else
      note << "for a buffer of " << TileShape(type.getShape()).str() << " "
           << type.getElementType();
  });
  if (reserved)
    error.attachNote() << reserved << " bytes are reserved by "
                       << kSharedBytesAttrName;
  error.attachNote() << "use fewer stages or smaller tiles; buffers share "
                        "bytes only if they are not in use at the same time";
  return error;
}
