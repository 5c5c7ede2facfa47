//===- ExecuteMemory.cpp - Loads, stores, matrices and cp.async -----------===//

#include "BlockRunner.h"

using namespace tile;
using namespace tile::sim;

static_assert(std::endian::native == std::endian::little,
              "registers are copied to and from memory as bytes");

void BlockRunner::countShared(SharedInstruction kind,
                              const Instruction &instruction, LaneMask active) {
  if (!launch.countsWavefronts || active == 0)
    return;
  WarpAccess access{kind, instruction.bytes, active, read(instruction, 0)};
  for (uint64_t &address : access.shared)
    address = uint32_t(address);
  if (instruction.opcode == Opcode::CopyAsync)
    access.global = read(instruction, 1);
  Wavefronts wavefronts = countWavefronts(access);
  counts[pc].wavefronts += wavefronts.actual;
  counts[pc].idealWavefronts += wavefronts.ideal;
}

BlockRunner::Step BlockRunner::executeAccess(const Instruction &instruction) {
  bool isWrite = instruction.opcode == Opcode::Store;
  bool isShared = instruction.space == Space::Shared;
  ArrayRef<Slot> values = ArrayRef(instruction.operands).drop_front();
  ArrayRef<Slot> results = instruction.results;
  for (auto [result, otherwise] : llvm::zip(results, values))
    write(result, read(otherwise));
  LaneMask active = select(instruction.predicate);
  if (active == 0)
    return Step::Done;

  Time time = addEvent();
  unsigned bytes = instruction.bytes;
  unsigned wordBytes = bytes / (isWrite ? values : results).size();
  for (unsigned lane : Lanes{active}) {
    Request request{
        {time, lane}, read(instruction, 0)[lane], bytes, bytes, isWrite};
    std::byte *data = isShared
                          ? memory.accessShared(request, instruction.buffer)
                          : memory.accessGlobal(request);
    if (!data)
      return Step::Failed;
    for (Slot slot : isWrite ? values : results) {
      if (isWrite)
        std::memcpy(data, &read(slot)[lane], wordBytes);
      else
        std::memcpy(&(warp->registers[slot][lane] = 0), data, wordBytes);
      data += wordBytes;
    }
  }

  if (isShared)
    countShared(isWrite ? SharedInstruction::Store : SharedInstruction::Load,
                instruction, active);
  else
    (isWrite ? counts[pc].globalBytesWritten : counts[pc].globalBytesRead) +=
        llvm::popcount(active) * bytes;
  return Step::Done;
}

BlockRunner::Step BlockRunner::executeAtomic(const Instruction &instruction) {
  Time time = addEvent(Timing::Atomic, instruction.reduction);
  unsigned bytes = instruction.bytes;
  std::lock_guard lock(launch.atomicMutex);
  for (unsigned lane : Lanes{lanes}) {
    std::byte *data = memory.accessGlobal({{time, lane},
                                           read(instruction, 0)[lane],
                                           bytes,
                                           bytes,
                                           /*isWrite=*/true});
    if (!data)
      return Step::Failed;
    warp->registers[instruction.results[0]][lane] =
        instruction.reduction->apply(data, read(instruction, 1)[lane]);
    counts[pc].globalBytesWritten += bytes;
  }
  return Step::Done;
}

/// Lane 8i + r addresses row r of the 8x8 matrix i. Lane 4r + c holds elements
/// 2c and 2c + 1 of that row or, transposed, of column r.
///
/// The rows are touched on behalf of the lanes that address them.
BlockRunner::Step
BlockRunner::executeMatrixAccess(const Instruction &instruction) {
  if (lanes != kAllLanes)
    return Step::Blocked;
  constexpr unsigned kRows = 8;
  bool isWrite = instruction.opcode == Opcode::StoreMatrix;
  ArrayRef<Slot> matrices = isWrite
                                ? ArrayRef(instruction.operands).drop_front()
                                : ArrayRef(instruction.results);
  Time time = addEvent();
  for (auto [index, slot] : llvm::enumerate(matrices)) {
    std::array<std::byte *, kRows> rows;
    for (unsigned row = 0; row < kRows; ++row) {
      unsigned lane = index * kRows + row;
      rows[row] = memory.accessShared({{time, lane},
                                       read(instruction, 0)[lane],
                                       instruction.bytes,
                                       instruction.bytes,
                                       isWrite},
                                      instruction.buffer);
      if (!rows[row])
        return Step::Failed;
    }

    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      uint64_t word = isWrite ? read(slot)[lane] : 0;
      for (unsigned half = 0; half < 2; ++half) {
        unsigned row = lane / 4, column = lane % 4 * 2 + half;
        if (instruction.isTransposed)
          std::swap(row, column);
        std::byte *element = rows[row] + 2 * column;
        std::byte *held = reinterpret_cast<std::byte *>(&word) + 2 * half;
        std::memcpy(isWrite ? element : held, isWrite ? held : element, 2);
      }
      if (!isWrite)
        warp->registers[slot][lane] = word;
    }
  }
  countShared(isWrite ? SharedInstruction::StoreMatrix
                      : SharedInstruction::LoadMatrix,
              instruction, getMatrixLanes(matrices.size()));
  return Step::Done;
}

BlockRunner::Step BlockRunner::executeCopy(const Instruction &instruction) {
  LaneMask active = select(instruction.predicate);
  if (active == 0)
    return Step::Done;
  Time time = addEvent(Timing::Deferred);
  unsigned bytes = instruction.bytes;
  for (unsigned lane : Lanes{active}) {
    Access access{time, lane};
    unsigned sourceBytes = read(instruction, 2)[lane];
    if (sourceBytes > bytes)
      return fail("thread {0} gives a cp.async of {1} bytes a source of {2}",
                  getThread(lane), bytes, int(sourceBytes));
    std::byte *target = memory.accessShared(
        {access, read(instruction, 0)[lane], bytes, bytes, /*isWrite=*/true},
        instruction.buffer);
    if (!target)
      return Step::Failed;
    std::memset(target, 0, bytes);
    if (sourceBytes != 0) {
      std::byte *source =
          memory.accessGlobal({access, read(instruction, 1)[lane], sourceBytes,
                               bytes, /*isWrite=*/false});
      if (!source)
        return Step::Failed;
      std::memcpy(target, source, sourceBytes);
      counts[pc].globalBytesRead += sourceBytes;
    }
    CopyGroups &groups = threads[getThread(lane)].copies;
    groups.copies.emplace_back(access, groups.numCommitted);
  }
  countShared(instruction.copy, instruction, active);
  return Step::Done;
}

BlockRunner::Step BlockRunner::commit(CopyGroups Thread::*kind) {
  for (unsigned lane : Lanes{lanes})
    ++(threads[getThread(lane)].*kind).numCommitted;
  return Step::Done;
}

BlockRunner::Step BlockRunner::wait(CopyGroups Thread::*kind,
                                    unsigned numLeft) {
  Time time = addEvent();
  for (unsigned lane : Lanes{lanes}) {
    auto &[numCommitted, copies] = threads[getThread(lane)].*kind;
    auto copy = copies.begin();
    for (; copy != copies.end() && numCommitted - copy->second > numLeft;
         ++copy)
      ordering.complete(copy->first, {getAgent(lane), time});
    copies.erase(copies.begin(), copy);
  }
  return Step::Done;
}
