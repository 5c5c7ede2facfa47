//===- ChooseStages.cpp - How deep a ring is ------------------------------===//

#include "ChooseStages.h"

#include "../KernelRules.h"
#include "../Synchronisation/TokenFlow.h"
#include "tile/Hardware/Occupancy.h"

using namespace mlir;
using namespace tile;
using namespace tile::detail;

/// With fewer stages a copy has under a trip to arrive, and more than the most
/// hide no further latency.
constexpr int64_t kFewestGoodStages = 3;
constexpr int64_t kMostGoodStages = 8;

/// Warps that issue their own copies also hide latency by being many, so their
/// rings grow beyond this count only while they stay below this size.
constexpr int64_t kThreadCopyStages = 4;
constexpr int64_t kThreadCopyBytes = 48 * 1024;

/// What a thread needs besides the tiles that a loop carries, at a guess.
constexpr int64_t kWorkingRegisters = 56;

int64_t tile::detail::countRegisters(ValueRange values) {
  int64_t bits = 0;
  for (Value value : values)
    if (isTile(value.getType()) && getLayoutAttr(value.getType()))
      bits += getThreadLayout(value.getType())
                  .countLiveRegisters(kMaxElementsPerThread) *
              getElementBits(value);
  return llvm::divideCeil(bits, 32);
}

static llvm::SetVector<Operation *>
getAllocations(ArrayRef<StagedCopy> copies) {
  llvm::SetVector<Operation *> allocations;
  for (const StagedCopy &staged : copies)
    allocations.insert(staged.allocation);
  return allocations;
}

int64_t tile::detail::getRingBytes(ArrayRef<StagedCopy> copies,
                                   int64_t numStages) {
  int64_t bytes = 0;
  for (Operation *op : getAllocations(copies)) {
    auto allocation = cast<AllocOp>(op);
    SharedLayout ring =
        getSharedLayout(getRingType(allocation.getType(), numStages));
    bytes += llvm::alignTo(ring.getSize() * getElementBits(allocation) / 8,
                           kLineBytes);
  }
  return bytes;
}

/// Rings that fit by themselves are left to `tile-allocate-shared`, which knows
/// the exact budget.
static LogicalResult checkWrittenStages(scf::ForOp loop,
                                        ArrayRef<StagedCopy> copies,
                                        int64_t numStages, int64_t freeBytes,
                                        const Target &target) {
  int64_t bytes = getRingBytes(copies, numStages);
  if (numStages == 1 || bytes <= target.sharedBytesPerBlock)
    return success();
  InFlightDiagnostic error = emitError(loop.getLoc())
                             << "the loop's " << numStages << " stages need "
                             << bytes << " bytes of shared memory, but "
                             << target.name << " gives a block at most "
                             << target.sharedBytesPerBlock;
  for (Operation *op : getAllocations(copies)) {
    auto allocation = cast<AllocOp>(op);
    error.attachNote(op->getLoc())
        << getRingBytes(StagedCopy{allocation, {}, {}}, numStages)
        << " bytes in " << numStages << " stages for a buffer of "
        << getTileShape(allocation).str() << " "
        << allocation.getType().getElementType();
  }
  while (numStages > 1 && getRingBytes(copies, numStages) > freeBytes)
    --numStages;
  error.attachNote() << "write tile.stages = " << numStages
                     << ", leave it out, or use smaller tiles";
  return error;
}

FailureOr<int64_t> tile::detail::chooseStages(scf::ForOp loop,
                                              ArrayRef<StagedCopy> copies,
                                              int64_t freeBytes,
                                              unsigned numWarps,
                                              const Target &target) {
  if (std::optional<int64_t> written = getWrittenStages(loop)) {
    if (failed(checkWrittenStages(loop, copies, *written, freeBytes, target)))
      return failure();
    return *written;
  }

  int64_t numTma = llvm::count_if(
      copies, [](const StagedCopy &staged) { return usesTma(staged.copy); });
  int64_t most =
      numTma ? std::max<int64_t>(ordering::kMaxMbarriers / numTma, 2)
             : std::max(kThreadCopyStages,
                        kThreadCopyBytes /
                            std::max<int64_t>(getRingBytes(copies, 1), 1));
  most = std::min(most, kMostGoodStages);
  if (std::optional<APInt> trips = loop.getStaticTripCount())
    most = std::clamp<int64_t>(trips->getLimitedValue(most), 1, most);
  while (most > 1 && getRingBytes(copies, most) > freeBytes)
    --most;

  // A second block keeps the multiprocessor busy through the first's barriers
  // and epilogue, which is worth more than depth.
  int64_t otherBytes = target.sharedBytesPerBlock - freeBytes;
  unsigned registers =
      std::min<int64_t>(countRegisters(loop.getResults()) + kWorkingRegisters,
                        kMaxRegistersPerThread);
  for (int64_t count = most; count >= kFewestGoodStages; --count)
    if (getOccupancy(target, numWarps * kWarpSize,
                     otherBytes + getRingBytes(copies, count), registers)
            .blocks > 1)
      return count;
  return most;
}
