//===- TileAccess.cpp - The addresses of a planned access -----------------===//

#include "tile/Explain/TileAccess.h"

#include "tile/Layout/Subspace.h"

using namespace tile;
using llvm::KnownBits;

constexpr int64_t kMaxPitchBytes = int64_t(1) << 32;

TileAccess TileAccess::get(const SharedAccessPlan &plan,
                           const ThreadLayout &threads,
                           const SharedView &buffer, Direction direction) {
  using enum SharedInstruction;
  bool loads = direction == Direction::Load;
  TileAccess access = {
      loads ? Load : Store, llvm::divideCeil(plan.bitsPerLane, 8u),
      plan.firsts,          plan.addresses,
      plan.idleThreadBits,  buffer};
  access.excessReadsFirst = loads && plan.bitsPerLane >= 8;
  if (plan.kind == SharedAccessKind::Plain) {
    access.threads = threads;
    return access;
  }
  access.instruction = loads ? LoadMatrix : StoreMatrix;
  access.bytes = kMatrixRowBits / 8;
  unsigned numRows = 8 * plan.bitsPerLane / 32;
  access.idleThreadBits |= (kWarpSize - 1) & ~(numRows - 1);
  return access;
}

TileAccess TileAccess::get(const CopyPlan &plan, const ThreadLayout &threads,
                           const GlobalView &source, const SharedView &buffer) {
  using enum SharedInstruction;
  SharedInstruction copy = plan.bypassesL1 ? CpAsyncCg : CpAsyncCa;
  return {plan.isAsync ? copy : Store,
          llvm::divideCeil(plan.access.vectorSize * source.elementBits, 8u),
          plan.access.firsts,
          threads.getThreads(),
          plan.access.idleThreadBits,
          buffer,
          source,
          threads};
}

TileAccess TileAccess::getVectors(SharedInstruction instruction,
                                  const ThreadLayout &threads,
                                  unsigned vectorBits,
                                  const SharedView &buffer) {
  TileAccess access = {instruction,
                       llvm::divideCeil(buffer.elementBits << vectorBits, 8u),
                       threads.registers.slice(vectorBits).enumerate(),
                       threads.getThreads(),
                       0,
                       buffer};
  llvm::erase_if(access.firsts,
                 [&](Bits first) { return !threads.shape.contains(first); });
  if (instruction == SharedInstruction::LoadMatrix ||
      instruction == SharedInstruction::StoreMatrix)
    access.idleThreadBits = threads.lanes.getRedundantColumns();
  else
    access.threads = threads;
  return access;
}

WarpAccess TileAccess::getInstruction(Bits first) const {
  WarpAccess access = {instruction, bytes, 0};
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    Bits element = first ^ addresses.apply(lane);
    bool isExcess = !buffer.window.shape.contains(element);
    if ((lane & idleThreadBits) || (isExcess && !excessReadsFirst))
      continue;
    if (isExcess)
      element = 0;
    access.activeLanes |= bit(lane);
    access.shared[lane] =
        buffer.getTypicalOffset(element) * buffer.elementBits / 8;
    if (source)
      access.global[lane] = source->getTypicalAddress(element);
  }
  return access;
}

Wavefronts TileAccess::count() const {
  Wavefronts total;
  for (Bits first : firsts)
    total += countWavefronts(getInstruction(first));
  return total;
}

/// Whether each address of `access` is the start of a lane's bytes.
static bool isAligned(const TileAccess &access) {
  unsigned length = std::max(1u, 8 * access.bytes / access.buffer.elementBits);
  auto startsRun = [&](Bits element) {
    return access.buffer.getTypicalOffset(element) % length == 0;
  };
  return llvm::all_of(access.addresses, startsRun) &&
         llvm::all_of(access.firsts, startsRun);
}

std::optional<TileAccess>
TileAccess::withLayout(const SharedLayout &layout) const {
  TileAccess moved = *this;
  moved.buffer.layout = layout;
  if (moved.buffer.getRun(8 * bytes) != buffer.getRun(8 * bytes) ||
      !isAligned(moved))
    return std::nullopt;
  return moved;
}

std::optional<TileAccess>
TileAccess::withThreads(const ThreadLayout &others) const {
  BitMatrix run = buffer.getRun(8 * bytes);
  if (!Subspace(others.registers).contains(run) ||
      others.getReplicaThreadBits() != 0)
    return std::nullopt;
  TileAccess moved = *this;
  moved.threads = others;
  moved.addresses = others.getThreads();
  moved.idleThreadBits = 0;
  moved.firsts = Subspace(run).complement(others.registers).enumerate();
  llvm::erase_if(moved.firsts,
                 [&](Bits first) { return !others.shape.contains(first); });
  if (!isAligned(moved))
    return std::nullopt;
  return moved;
}

std::optional<unsigned> tile::getRowDim(const GlobalView &view) {
  for (unsigned dim = view.shape.getRank(); dim-- > 0;)
    if (dim != view.contiguousDim && view.shape[dim] > 1)
      return dim;
  return std::nullopt;
}

static KnownBits getConstant(uint64_t value) {
  return KnownBits::makeConstant(llvm::APInt(64, value));
}

Expected<GlobalView> tile::getPitchedView(const TileShape &shape,
                                          unsigned elementBits,
                                          unsigned contiguousDim,
                                          std::optional<int64_t> pitchBytes) {
  GlobalView view = {shape, elementBits, contiguousDim};
  view.strides.assign(shape.getRank(), KnownBits(64));
  view.strides[contiguousDim] = getConstant(1);
  view.alignmentBits = 8 * kLineBytes;
  view.start = getConstant(0);
  std::optional<unsigned> rowDim = getRowDim(view);
  if (!pitchBytes || !rowDim)
    return view;

  int64_t rowBytes =
      llvm::divideCeilSigned(shape[contiguousDim] * elementBits, 8);
  if (*pitchBytes < rowBytes || *pitchBytes > kMaxPitchBytes ||
      8 * *pitchBytes % elementBits != 0)
    return makeError("expected a pitch of whole elements, from a row's {0} "
                     "bytes to 2^32, got {1} bytes",
                     rowBytes, *pitchBytes);
  view.strides[*rowDim] = getConstant(8 * *pitchBytes / elementBits);
  view.alignmentBits = llvm::MinAlign(view.alignmentBits, 8 * *pitchBytes);
  return view;
}
