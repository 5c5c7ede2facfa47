//===- BlockRunner.h - Runs one block, a warp at a time ---------*- C++ -*-===//
//
// A warp runs until all its lanes wait or have returned, and then the next one
// has its turn. Lanes that branch apart form *paths*. The path with the lowest
// program counter runs first, and paths that meet merge.
//
// A copy moves its bytes when it is issued, but stays in flight until the last
// moment that the rules allow. Any access that could tell the difference is a
// fault.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_SIM_BLOCKRUNNER_H
#define TILE_LIB_SIM_BLOCKRUNNER_H

#include "CheckedMemory.h"
#include "tile/Sim/Simulator.h"

#include <map>

namespace tile::sim {

class BlockRunner {
public:
  /// A block gives up, without a fault, once `isCancelled` is set.
  BlockRunner(Launch &launch, const std::atomic<bool> &isCancelled);

  /// Runs the block with this linear index. Returns whether it finished.
  bool run(int64_t block);

  /// Of the last block.
  const Fault &getFault() const { return fault; }
  std::string takeOutput() { return std::exchange(output, {}); }

  /// For each instruction, over all blocks.
  ArrayRef<SimCounts> getCounts() const { return counts; }

private:
  /// What an instruction did: it ran, it must be tried again, or it faulted.
  enum class Step { Done, Blocked, Failed };

  struct Path {
    ProgramCounter pc;
    LaneMask lanes;
    bool isBlocked = false;
  };

  struct Warp {
    /// Sorted by program counter; without the path that is running.
    SmallVector<Path, 2> paths;
    LaneMask liveLanes = 0;
    /// The barrier that it has arrived at and waits for.
    std::optional<unsigned> barrier;
    std::vector<Register> registers;
  };

  /// One thread's copies of one kind that are in flight.
  struct CopyGroups {
    unsigned numCommitted = 0;
    /// Each with the number of its group, the oldest first.
    std::vector<std::pair<Access, unsigned>> copies;
  };

  struct Thread {
    CopyGroups copies, storeReads, storeWrites;
  };

  struct Barrier {
    unsigned numArrived = 0, numExpected = 0;
    Clock clock;
  };

  struct MBarrier {
    /// The address holds this mbarrier while this is its last write.
    Access init;
    unsigned agent = 0;
    int64_t arrivalsPerPhase = 0, missingArrivals = 0;
    int64_t expectedBytes = 0, issuedBytes = 0;
    unsigned numCompleted = 0;
    Access lastArrival;
    /// The TMA loads of the current phase.
    std::vector<Access> copies;
    /// What the arrivals so far knew, and those of the completed phases.
    Clock arrived, completed;
    /// The waits that have passed during the current phase.
    std::vector<std::pair<Time, LaneMask>> waits;
  };

  // BlockRunner.cpp
  bool runWarp();
  Step runPath(Path path);
  Step execute(const Instruction &instruction);
  void addPath(Path path);
  Step executeReturn();
  Step executePrint(const Instruction &instruction);
  void reportDeadlock();

  // ExecuteMemory.cpp
  Step executeAccess(const Instruction &instruction);
  Step executeAtomic(const Instruction &instruction);
  Step executeMatrixAccess(const Instruction &instruction);
  Step executeCopy(const Instruction &instruction);
  Step commit(CopyGroups Thread::*kind);
  Step wait(CopyGroups Thread::*kind, unsigned numLeft);
  void countShared(SharedInstruction kind, const Instruction &instruction,
                   LaneMask active);

  // ExecuteWarp.cpp
  Step executeShuffle(const Instruction &instruction);
  Step executeElect(const Instruction &instruction);
  Step executeMma(const Instruction &instruction);

  /// Blocks until all live lanes among the first operand's are here.
  Step gatherMembers(const Instruction &instruction);

  // ExecuteBarriers.cpp
  Step executeSyncWarp(const Instruction &instruction);
  Step executeBarrier(const Instruction &instruction);
  Step executeFence(const Instruction &instruction);
  Step executeMBarrierInit(const Instruction &instruction);
  Step executeMBarrierArrive(const Instruction &instruction);
  Step executeMBarrierWait(const Instruction &instruction);
  MBarrier *findMBarrier(uint32_t address, unsigned lane);
  MBarrier *useMBarrier(uint32_t address, Access access);
  Step completePhase(MBarrier &barrier);

  // ExecuteTma.cpp
  Step executeTensorCopy(const Instruction &instruction, unsigned lane);
  const ResolvedTensorMap *checkTensorCopy(const Instruction &instruction,
                                           unsigned lane,
                                           ArrayRef<int64_t> start);

  const Register &read(Slot slot) const {
    return slot & kConstantSlot ? launch.program.constants[slot ^ kConstantSlot]
                                : warp->registers[slot];
  }
  const Register &read(const Instruction &instruction, unsigned operand) const {
    return read(instruction.operands[operand]);
  }

  /// Writes the lanes that are running.
  void write(Slot slot, const Register &value);

  /// The running lanes in which `slot` is not zero.
  LaneMask select(Slot slot) const;

  unsigned getWarpIndex() const { return warp - warps.data(); }
  unsigned getThread(unsigned lane) const {
    return getWarpIndex() * kWarpSize + lane;
  }
  Time addEvent(Timing timing = Timing::Immediate) {
    return ordering.addEvent(pc, getWarpIndex(), timing);
  }
  mlir::Location getLocation(Access access) const {
    return launch.getLocation(ordering.getProgramCounter(access.time));
  }

  /// Reports a fault of the current instruction.
  template <typename... Args>
  Step fail(const char *format, Args &&...args) {
    fault.add(launch.getLocation(pc), format, std::forward<Args>(args)...);
    return Step::Failed;
  }

  Launch &launch;
  const std::atomic<bool> &isCancelled;
  Fault fault;
  Ordering ordering;
  CheckedMemory memory;
  std::string output;
  std::vector<SimCounts> counts;

  Grid blockId = {};
  std::vector<Warp> warps;
  std::vector<Thread> threads;
  std::array<Barrier, 16> barriers;
  std::map<uint32_t, MBarrier> mbarriers;
  /// Whether any instruction has run in this round of the warps.
  bool hasProgressed = false;

  // What is running.
  Warp *warp = nullptr;
  ProgramCounter pc = 0;
  LaneMask lanes = 0;
};

} // namespace tile::sim

#endif // TILE_LIB_SIM_BLOCKRUNNER_H
