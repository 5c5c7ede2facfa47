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

#include "Cluster.h"
#include "Warpgroup.h"

namespace tile::sim {

class BlockRunner {
public:
  BlockRunner(Cluster &cluster, unsigned rank);

  /// Starts the block with this linear index.
  void start(int64_t block);

  /// Gives each warp a turn. Returns false on a fault, or if cancelled.
  bool runWarps();

  /// Once no thread of the cluster can go on, these report those that have not
  /// exited, and what those that have left unfinished.
  void reportDeadlock();
  void checkExit();

  std::string takeOutput() { return std::exchange(output, {}); }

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
    /// The phase of the cluster's barrier that it has arrived in, until it has
    /// waited for it.
    std::optional<unsigned> clusterPhase;
    std::vector<Register> registers;
    WgmmaState wgmmas;
    /// How many of its warpgroup's instructions it has executed.
    size_t numGroupSteps = 0;
    /// What `setmaxnreg` has left each thread, and when.
    unsigned registerLimit = 0;
    SmallVector<Access, 1> resizes;
  };

  /// One thread's copies of one kind that are in flight.
  struct CopyGroups {
    unsigned numCommitted = 0;
    /// Each with the number of its group, the oldest first.
    std::vector<std::pair<Access, unsigned>> copies;
  };

  struct Thread {
    CopyGroups copies, storeReads, storeWrites;
    /// Its last `fence.mbarrier_init`, as the work of an agent of its own.
    std::optional<Stamp> initFence;
  };

  struct Barrier {
    unsigned numArrived = 0, numExpected = 0;
    Clock clock;
    /// One lane for each warp that has arrived, and did so the time before.
    SmallVector<Access, 8> arrivals, earlierArrivals;
  };

  // BlockRunner.cpp
  bool runWarp();
  Step runPath(Path path);
  Step execute(const Instruction &instruction);
  void addPath(Path path);
  Step executeReturn();
  Step executePrint(const Instruction &instruction);
  std::string describeWait(const Path &path);

  // ExecuteMemory.cpp
  Step executeAccess(const Instruction &instruction);
  Step executeAtomic(const Instruction &instruction);
  Step executeMatrixAccess(const Instruction &instruction);
  Step executeCopy(const Instruction &instruction);
  Step commit(CopyGroups Thread::*kind);
  Step wait(CopyGroups Thread::*kind, unsigned numLeft);
  void countShared(SharedInstruction kind, const Instruction &instruction,
                   LaneMask active);

  // Fields.cpp
  Step loadField(const Instruction &instruction);
  Step storeField(const Instruction &instruction);

  // ExecuteWarp.cpp
  Step executeShuffle(const Instruction &instruction);
  Step executeElect(const Instruction &instruction);
  Step executeMma(const Instruction &instruction);

  /// Blocks until all live lanes among the first operand's are here.
  Step gatherMembers(const Instruction &instruction);

  // ExecuteWarpgroup.cpp
  Step executeWarpgroup(const Instruction &instruction);
  Step agreeWithGroup(const Instruction &instruction);
  Step executeResize(const Instruction &instruction);
  Step executeWgmmaWait(unsigned numLeft);
  Step checkWgmmaRegisters(const Instruction &instruction);
  Step checkSettled(Slot slot);
  Step trackRegisters(const Instruction &instruction);
  void checkGroupsAgreed();

  // ExecuteWgmma.cpp
  Step executeWgmma(const Instruction &instruction);
  bool readOperand(uint64_t bits, bool isTransposed, Time time,
                   MutableArrayRef<OperandRow> rows);

  // ExecuteCluster.cpp
  Step executeMapShared(const Instruction &instruction);
  Step executeInitFence();
  Step executeClusterArrive(bool isRelaxed);
  Step executeClusterWait();

  // ExecuteBarriers.cpp
  Step executeSyncWarp(const Instruction &instruction);
  Step executeBarrier(const Instruction &instruction);
  Step executeFence(const Instruction &instruction);

  // ExecuteMBarriers.cpp
  Step executeMBarrierInit(const Instruction &instruction);
  Step executeMBarrierArrive(const Instruction &instruction);
  Step executeMBarrierCredit(const Instruction &instruction);
  Step executeMBarrierWait(const Instruction &instruction);
  MBarrier *findMBarrier(uint32_t address, unsigned lane);
  MBarrier *useMBarrier(uint32_t address, Access access, bool isRemote = false);
  MBarrier *joinPhase(uint32_t address, Access access, bool isRemote);
  MBarrier *addCopy(uint32_t address, Access copy, bool isRemote = false);
  bool knowsEnd(const PhaseEnd &end, unsigned lane) const;
  Step completePhase(MBarrier &barrier);

  // ExecuteTma.cpp
  struct TmaTransfer;
  Step executeTmaCopy(const Instruction &instruction, unsigned lane);
  Step refuseTmaCopy(unsigned lane, const Twine &reason);
  Step describeBox(const Instruction &instruction, unsigned lane,
                   TmaTransfer &transfer);
  Step describeBulk(const Instruction &instruction, unsigned lane,
                    TmaTransfer &transfer);
  Step loadChunks(const Instruction &instruction, unsigned lane,
                  const TmaTransfer &transfer, std::optional<unsigned> target);
  Step storeChunks(const Instruction &instruction, unsigned lane,
                   const TmaTransfer &transfer);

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

  /// The same, numbered through the cluster as `ordering` has them.
  unsigned getClusterWarp() const {
    return rank * warps.size() + getWarpIndex();
  }
  unsigned getAgent(unsigned lane) const {
    return getClusterWarp() * kWarpSize + lane;
  }
  bool knows(unsigned lane, Access earlier) const {
    return ordering.knows(getAgent(lane), ordering.getCompletion(earlier));
  }
  std::string describeThread(Access access) const {
    return memory.describeThread(ordering.getThread(access));
  }

  Time addEvent(Timing timing = Timing::Immediate,
                const std::optional<Reduction> &reduction = {}) {
    return ordering.addEvent(pc, getClusterWarp(), timing, reduction);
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

  Cluster &cluster;
  Launch &launch = cluster.launch;
  Fault &fault = cluster.fault;
  Ordering &ordering = cluster.ordering;
  CheckedMemory &memory = cluster.memory;
  std::vector<SimCounts> &counts = cluster.counts;
  unsigned rank;
  std::string output;

  Grid blockId = {};
  std::vector<Warp> warps;
  std::vector<Thread> threads;
  std::array<Barrier, 16> barriers;
  /// What the first warp of each warpgroup to get so far has executed.
  std::vector<std::vector<GroupStep>> groupSteps;
  /// What warps have given up and none has taken, in registers a lane.
  unsigned freeRegisters = 0;
  /// What the threads knew when they exited.
  Clock exited;

  // What is running.
  Warp *warp = nullptr;
  ProgramCounter pc = 0;
  LaneMask lanes = 0;
};

} // namespace tile::sim

#endif // TILE_LIB_SIM_BLOCKRUNNER_H
