//===- ExecuteTma.cpp - Tiled copies by the tensor memory accelerator -----===//
//
// A box lies densely in shared memory, its innermost dimension first, and moves
// in chunks of 16 bytes. The manifest and the launch have checked the tensor
// map; the rules here are those of the instruction.
//
//===----------------------------------------------------------------------===//

#include "BlockRunner.h"

using namespace tile;
using namespace tile::sim;

static constexpr unsigned kChunkBytes = 16;
static constexpr unsigned kBoxAlignment = 128;

/// The global address of each row of a box at inner coordinate 0, or 0 for a
/// row outside the tensor.
static std::vector<uint64_t> getRows(const ResolvedTensorMap &map,
                                     ArrayRef<int64_t> start) {
  std::vector<uint64_t> rows = {reinterpret_cast<uintptr_t>(map.base)};
  for (size_t dim = start.size() - 1; dim > 0; --dim) {
    std::vector<uint64_t> inner;
    for (uint64_t row : rows) {
      for (int64_t step = 0; step < map.box[dim];
           step += map.elementStrides[dim]) {
        int64_t index = start[dim] + step;
        bool isInside = row != 0 && index >= 0 && index < map.sizes[dim];
        inner.push_back(isInside ? row + index * map.strideBytes[dim - 1] : 0);
      }
    }
    rows = std::move(inner);
  }
  return rows;
}

const ResolvedTensorMap *
BlockRunner::checkTensorCopy(const Instruction &instruction, unsigned lane,
                             ArrayRef<int64_t> start) {
  auto refuse = [&](const Twine &reason) {
    fail("illegal TMA copy by thread {0}: {1}", getThread(lane), reason.str());
    return nullptr;
  };
  uint64_t place = read(instruction, 0)[lane] - Launch::kFirstMapAddress;
  uint64_t index = place / Launch::kMapBytes;
  if (place % Launch::kMapBytes != 0 || index >= launch.tensorMaps.size())
    return refuse("its descriptor is none of the kernel's tensor maps");
  const std::optional<ResolvedTensorMap> &map = launch.tensorMaps[index];
  if (!map)
    return refuse(formatv("tensor map {0} does not exist for these arguments, "
                          "for a size or stride is out of its range",
                          index));
  if (start.size() != map->sizes.size())
    return refuse(formatv("it has {0} coordinates for a tensor of rank {1}",
                          start.size(), map->sizes.size()));

  int64_t rowBytes = map->box[0] * map->elementBytes;
  if (map->swizzleBytes != 0 && rowBytes != map->swizzleBytes)
    return refuse(
        formatv("the simulator does not model rows of {0} bytes under "
                "a swizzle of {1}",
                rowBytes, map->swizzleBytes));
  if (unsigned excess = read(instruction, 1)[lane] % kBoxAlignment)
    return refuse(formatv("its shared address is {0} past a multiple of {1} "
                          "bytes",
                          excess, kBoxAlignment));
  if (start[0] * map->elementBytes % kChunkBytes != 0)
    return refuse(formatv("its inner coordinate {0} is at byte {1}, not a "
                          "multiple of {2}",
                          start[0], start[0] * map->elementBytes, kChunkBytes));
  if (instruction.opcode == Opcode::TensorStore &&
      *llvm::min_element(start) < 0)
    return refuse(formatv("a store may not start at the negative coordinates "
                          "{0}",
                          formatList(start)));
  return &*map;
}

/// A multicast is one copy for each block in its mask, to the same offsets.
BlockRunner::Step BlockRunner::executeTensorCopy(const Instruction &instruction,
                                                 unsigned lane) {
  if (!instruction.isRemote)
    return copyBox(instruction, lane, /*target=*/std::nullopt);
  auto ranks = uint32_t(read(instruction, 3)[lane]);
  if (ranks == 0 || ranks >> launch.getClusterSize() != 0)
    return fail("illegal TMA copy by thread {0}: its multicast mask is {1:x}, "
                "but the cluster has {2} blocks",
                getThread(lane), ranks, launch.getClusterSize());
  for (unsigned target : Lanes{ranks})
    if (copyBox(instruction, lane, target) == Step::Failed)
      return Step::Failed;
  return Step::Done;
}

BlockRunner::Step BlockRunner::copyBox(const Instruction &instruction,
                                       unsigned lane,
                                       std::optional<unsigned> target) {
  auto getShared = [&](unsigned operand) {
    uint32_t address = read(instruction, operand)[lane];
    return target ? mapShared(address, *target) : address;
  };
  bool isLoad = instruction.opcode == Opcode::TensorLoad;
  SmallVector<int64_t, 5> start;
  for (Slot slot : llvm::drop_begin(instruction.operands, isLoad ? 4 : 2))
    start.push_back(int32_t(read(slot)[lane]));
  const ResolvedTensorMap *map = checkTensorCopy(instruction, lane, start);
  if (!map)
    return Step::Failed;

  // A store finishes with shared memory before it does with global memory.
  Access onShared{addEvent(Timing::AsyncProxy), lane};
  Access onGlobal =
      isLoad ? onShared : Access{addEvent(Timing::AsyncProxy), lane};
  MBarrier *barrier = nullptr;
  if (isLoad) {
    barrier = addCopy(getShared(2), onShared, instruction.isRemote);
    if (!barrier)
      return Step::Failed;
  } else {
    Thread &thread = threads[getThread(lane)];
    unsigned group = thread.storeReads.numCommitted;
    thread.storeReads.copies.emplace_back(onShared, group);
    thread.storeWrites.copies.emplace_back(onGlobal, group);
  }

  int64_t first = start[0] * map->elementBytes;
  int64_t last = first + map->box[0] * map->elementBytes;
  int64_t tensorBytes = map->sizes[0] * map->elementBytes;
  uint32_t next = getShared(1);
  for (uint64_t row : getRows(*map, start)) {
    for (int64_t byte = first; byte < last;
         byte += kChunkBytes, next += kChunkBytes) {
      bool isInside = row != 0 && byte >= 0 && byte < tensorBytes;
      std::byte *shared = memory.accessShared(
          {onShared, swizzle(next, map->swizzleBytes), kChunkBytes, kChunkBytes,
           isLoad, instruction.isRemote},
          instruction.buffer, /*discards=*/!isInside);
      if (!shared)
        return Step::Failed;
      if (isLoad) {
        std::memset(shared, 0, kChunkBytes);
        barrier->issuedBytes += kChunkBytes;
      }
      if (!isInside)
        continue;

      // A load stops at the tensor's edge, but a store writes the whole chunk.
      unsigned inside = std::min<int64_t>(kChunkBytes, tensorBytes - byte);
      unsigned bytes = isLoad ? inside : kChunkBytes;
      std::byte *global = memory.accessGlobal(
          {onGlobal, row + byte, bytes, kChunkBytes, !isLoad});
      if (!global) {
        if (bytes != inside)
          fail(
              "a TMA store writes whole chunks of {0} bytes, and a row of this "
              "tensor has {1}",
              kChunkBytes, tensorBytes);
        return Step::Failed;
      }
      std::memcpy(isLoad ? shared : global, isLoad ? global : shared, bytes);
      // A multicast reads its bytes once.
      if (!target || *target == *Lanes{LaneMask(read(instruction, 3)[lane])})
        (isLoad ? counts[pc].globalBytesRead : counts[pc].globalBytesWritten) +=
            bytes;
    }
  }
  return Step::Done;
}
