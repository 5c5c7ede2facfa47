//===- ExecuteTma.cpp - Copies by the tensor memory accelerator -----------===//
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

/// The chunks of one instruction, in the order of shared memory.
struct BlockRunner::TmaTransfer {
  struct Chunk {
    uint64_t global = 0;
    /// The bytes of it that lie inside the tensor.
    unsigned inside = 0;
  };

  std::vector<Chunk> chunks;
  unsigned swizzleBytes = 0;
  /// Those of a row of the tensor.
  int64_t rowBytes = 0;
  std::optional<Reduction> reduction;
};

static bool isLoad(const Instruction &instruction) {
  return instruction.opcode == Opcode::TensorLoad ||
         instruction.opcode == Opcode::BulkLoad;
}

/// `op` on the elements of `map`, if TMA has that.
static std::optional<Reduction> getReduction(Reduction::Operator op,
                                             const ResolvedTensorMap &map) {
  using enum Reduction::Operator;
  ScalarType type{uint8_t(8 * map.elementBytes),
                  map.format == TensorMap::Format::BFloat};
  Reduction reduction{op, Reduction::Format::Float, type};
  bool exists = op == Add || (type.width == 16 && (op == Min || op == Max));
  if (map.format == TensorMap::Format::Unsigned) {
    reduction.format = Reduction::Format::Unsigned;
    exists = type.width >= 32;
  } else if (map.format == TensorMap::Format::Signed) {
    reduction.format = Reduction::Format::Signed;
    exists = op != Add || type.width == 32;
  }
  return exists ? std::optional(reduction) : std::nullopt;
}

BlockRunner::Step BlockRunner::refuseTmaCopy(unsigned lane,
                                             const Twine &reason) {
  return fail("illegal TMA copy by thread {0}: {1}", getThread(lane),
              reason.str());
}

BlockRunner::Step BlockRunner::describeBox(const Instruction &instruction,
                                           unsigned lane,
                                           TmaTransfer &transfer) {
  auto refuse = [&](const Twine &reason) {
    return refuseTmaCopy(lane, reason);
  };
  SmallVector<int64_t, 5> start;
  for (Slot slot :
       llvm::drop_begin(instruction.operands, isLoad(instruction) ? 4 : 2))
    start.push_back(int32_t(read(slot)[lane]));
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

  int64_t boxBytes = map->box[0] * map->elementBytes;
  int64_t first = start[0] * map->elementBytes;
  if (map->swizzleBytes != 0 && boxBytes != map->swizzleBytes)
    return refuse(
        formatv("the simulator does not model rows of {0} bytes under "
                "a swizzle of {1}",
                boxBytes, map->swizzleBytes));
  if (unsigned excess = read(instruction, 1)[lane] % kBoxAlignment)
    return refuse(formatv("its shared address is {0} past a multiple of {1} "
                          "bytes",
                          excess, kBoxAlignment));
  if (first % kChunkBytes != 0)
    return refuse(formatv("its inner coordinate {0} is at byte {1}, not a "
                          "multiple of {2}",
                          start[0], first, kChunkBytes));
  if (!isLoad(instruction) && *llvm::min_element(start) < 0)
    return refuse(formatv("a store may not start at the negative coordinates "
                          "{0}",
                          formatList(start)));
  if (instruction.reduction) {
    transfer.reduction = getReduction(instruction.reduction->op, *map);
    if (!transfer.reduction)
      return refuse("TMA lacks this reduction for the tensor map's elements");
  }

  transfer.swizzleBytes = map->swizzleBytes;
  transfer.rowBytes = map->sizes[0] * map->elementBytes;
  for (uint64_t row : getRows(*map, start)) {
    for (int64_t byte = first; byte < first + boxBytes; byte += kChunkBytes) {
      int64_t left = row != 0 && byte >= 0 ? transfer.rowBytes - byte : 0;
      transfer.chunks.push_back(
          {row + byte, unsigned(std::clamp<int64_t>(left, 0, kChunkBytes))});
    }
  }
  return Step::Done;
}

/// The accesses check the alignment of the two addresses.
BlockRunner::Step BlockRunner::describeBulk(const Instruction &instruction,
                                            unsigned lane,
                                            TmaTransfer &transfer) {
  auto bytes = uint32_t(read(instruction.operands.back())[lane]);
  if (bytes % kChunkBytes != 0 || bytes > launch.manifest.sharedBytes)
    return refuseTmaCopy(lane,
                         formatv("it moves {0} bytes; expected a multiple "
                                 "of {1} that fits in shared memory",
                                 bytes, kChunkBytes));
  for (uint32_t byte = 0; byte < bytes; byte += kChunkBytes)
    transfer.chunks.push_back({read(instruction, 0)[lane] + byte, kChunkBytes});
  return Step::Done;
}

BlockRunner::Step BlockRunner::executeTmaCopy(const Instruction &instruction,
                                              unsigned lane) {
  TmaTransfer transfer;
  bool isBulk = instruction.opcode == Opcode::BulkLoad ||
                instruction.opcode == Opcode::BulkStore;
  if ((isBulk ? describeBulk(instruction, lane, transfer)
              : describeBox(instruction, lane, transfer)) == Step::Failed)
    return Step::Failed;
  if (!isLoad(instruction))
    return storeChunks(instruction, lane, transfer);
  for (TmaTransfer::Chunk chunk : transfer.chunks)
    counts[pc].globalBytesRead += chunk.inside;
  if (!instruction.isRemote)
    return loadChunks(instruction, lane, transfer, /*target=*/std::nullopt);

  // A multicast is one copy for each block in its mask, to the same offsets.
  auto ranks = uint32_t(read(instruction, 3)[lane]);
  if (ranks == 0 || ranks >> launch.getClusterSize() != 0)
    return refuseTmaCopy(lane, formatv("its multicast mask is {0:x}, but the "
                                       "cluster has {1} blocks",
                                       ranks, launch.getClusterSize()));
  for (unsigned target : Lanes{ranks})
    if (loadChunks(instruction, lane, transfer, target) == Step::Failed)
      return Step::Failed;
  return Step::Done;
}

BlockRunner::Step BlockRunner::loadChunks(const Instruction &instruction,
                                          unsigned lane,
                                          const TmaTransfer &transfer,
                                          std::optional<unsigned> target) {
  auto getShared = [&](unsigned operand) {
    uint32_t address = read(instruction, operand)[lane];
    return target ? mapShared(address, *target) : address;
  };
  Access access{addEvent(Timing::AsyncProxy), lane};
  MBarrier *barrier = addCopy(getShared(2), access, instruction.isRemote);
  if (!barrier)
    return Step::Failed;
  for (auto [index, chunk] : llvm::enumerate(transfer.chunks)) {
    std::byte *shared = memory.accessShared(
        {access,
         swizzle(getShared(1) + index * kChunkBytes, transfer.swizzleBytes),
         kChunkBytes, kChunkBytes, /*isWrite=*/true, instruction.isRemote},
        instruction.buffer);
    if (!shared)
      return Step::Failed;
    std::memset(shared, 0, kChunkBytes);
    barrier->issuedBytes += kChunkBytes;
    if (!chunk.inside)
      continue;
    std::byte *global = memory.accessGlobal(
        {access, chunk.global, chunk.inside, kChunkBytes, /*isWrite=*/false});
    if (!global)
      return Step::Failed;
    std::memcpy(shared, global, chunk.inside);
  }
  return Step::Done;
}

static void reduceChunk(const Reduction &reduction, const std::byte *shared,
                        std::byte *global) {
  unsigned bytes = reduction.type.width / 8;
  for (unsigned first = 0; first < kChunkBytes; first += bytes) {
    uint64_t term = 0;
    std::memcpy(&term, shared + first, bytes);
    reduction.apply(global + first, term);
  }
}

BlockRunner::Step BlockRunner::storeChunks(const Instruction &instruction,
                                           unsigned lane,
                                           const TmaTransfer &transfer) {
  // A store finishes with shared memory before it does with global memory.
  Access onShared{addEvent(Timing::AsyncProxy), lane};
  Access onGlobal{
      addEvent(transfer.reduction ? Timing::AsyncAtomic : Timing::AsyncProxy,
               transfer.reduction),
      lane};
  Thread &thread = threads[getThread(lane)];
  unsigned group = thread.storeReads.numCommitted;
  thread.storeReads.copies.emplace_back(onShared, group);
  thread.storeWrites.copies.emplace_back(onGlobal, group);

  std::unique_lock lock(launch.atomicMutex, std::defer_lock);
  if (transfer.reduction)
    lock.lock();
  uint32_t first = read(instruction, 1)[lane];
  for (auto [index, chunk] : llvm::enumerate(transfer.chunks)) {
    std::byte *shared = memory.accessShared(
        {onShared, swizzle(first + index * kChunkBytes, transfer.swizzleBytes),
         kChunkBytes, kChunkBytes, /*isWrite=*/false},
        instruction.buffer, /*discards=*/!chunk.inside);
    if (!shared)
      return Step::Failed;
    if (!chunk.inside)
      continue;
    // Unlike a load, it does not stop at an edge within a chunk.
    std::byte *global = memory.accessGlobal(
        {onGlobal, chunk.global, kChunkBytes, kChunkBytes, /*isWrite=*/true});
    if (!global) {
      if (chunk.inside != kChunkBytes)
        fail("a TMA store writes whole chunks of {0} bytes, and a row of this "
             "tensor has {1}",
             kChunkBytes, transfer.rowBytes);
      return Step::Failed;
    }
    if (transfer.reduction)
      reduceChunk(*transfer.reduction, shared, global);
    else
      std::memcpy(global, shared, kChunkBytes);
    counts[pc].globalBytesWritten += kChunkBytes;
  }
  return Step::Done;
}
