//===- BlockRunner.cpp - Schedules warps and their paths ------------------===//

#include "BlockRunner.h"

using namespace tile;
using namespace tile::sim;

BlockRunner::BlockRunner(Cluster &cluster, unsigned rank)
    : cluster(cluster), rank(rank), warps(launch.getNumWarps()) {
  for (Warp &each : warps)
    each.registers.resize(launch.program.numRegisters);
}

void BlockRunner::write(Slot slot, const Register &value) {
  Register &target = warp->registers[slot];
  if (lanes == kAllLanes)
    target = value;
  else
    for (unsigned lane : Lanes{lanes})
      target[lane] = value[lane];
}

LaneMask BlockRunner::select(Slot slot) const {
  if (slot == kTrueSlot)
    return lanes;
  const Register &value = read(slot);
  LaneMask set = 0;
  for (unsigned lane = 0; lane < kWarpSize; ++lane)
    set |= LaneMask(value[lane] != 0) << lane;
  return set & lanes;
}

BlockRunner::Step BlockRunner::executeReturn() {
  for (unsigned lane : Lanes{lanes}) {
    // A TMA store may outlive the block once it has read shared memory.
    Thread &thread = threads[getThread(lane)];
    for (CopyGroups *groups : {&thread.copies, &thread.storeReads}) {
      if (groups->copies.empty())
        continue;
      fault.add(getLocation(groups->copies.front().first),
                "missing wait: thread {0} exits while this copy is in flight",
                getThread(lane));
      return Step::Failed;
    }
  }
  if (!warp->wgmmas.inFlight.empty()) {
    fault.add(getLocation({warp->wgmmas.inFlight.front().time}),
              "missing wait: thread {0} exits while this wgmma is in flight",
              getThread(*Lanes{lanes}));
    return Step::Failed;
  }
  if (launch.getClusterSize() > 1)
    ordering.release(getClusterWarp(), lanes, exited);
  warp->liveLanes &= ~lanes;
  if (warp->liveLanes == 0 && warp->clusterPhase != cluster.barrier.phase)
    --cluster.barrier.missingWarps;
  cluster.barrier.liveWarps -= warp->liveLanes == 0;
  return Step::Done;
}

BlockRunner::Step BlockRunner::executePrint(const Instruction &instruction) {
  for (unsigned lane : Lanes{lanes}) {
    auto arguments = llvm::map_to_vector(
        instruction.operands, [&](Slot slot) { return read(slot)[lane]; });
    printFormat(launch.program.formats[instruction.immediate], arguments,
                output);
  }
  return Step::Done;
}

BlockRunner::Step BlockRunner::execute(const Instruction &instruction) {
  Register value;
  switch (instruction.opcode) {
  case Opcode::Compute: {
    LaneOperands operands{read(instruction, 0), read(instruction, 1),
                          read(instruction, 2), instruction.source,
                          instruction.result};
    if (lanes == kAllLanes) {
      instruction.function(warp->registers[instruction.results[0]], operands);
      return Step::Done;
    }
    instruction.function(value, operands);
    write(instruction.results[0], value);
    return Step::Done;
  }
  case Opcode::Move:
    write(instruction.results[0], read(instruction, 0));
    return Step::Done;
  case Opcode::ThreadId:
    std::iota(value.begin(), value.end(), getThread(0));
    write(instruction.results[0], value);
    return Step::Done;
  case Opcode::BlockId:
    value.fill(blockId[instruction.immediate]);
    write(instruction.results[0], value);
    return Step::Done;
  case Opcode::BlockRank:
    value.fill(rank);
    write(instruction.results[0], value);
    return Step::Done;
  case Opcode::Jump:
  case Opcode::Branch:
    return Step::Done;
  case Opcode::Return:
    return executeReturn();
  case Opcode::Trap:
    return fail("thread {0} traps", getThread(*Lanes{lanes}));
  case Opcode::Print:
    return executePrint(instruction);
  case Opcode::Load:
  case Opcode::Store:
    return executeAccess(instruction);
  case Opcode::LoadField:
    return loadField(instruction);
  case Opcode::StoreField:
    return storeField(instruction);
  case Opcode::Atomic:
    return executeAtomic(instruction);
  case Opcode::LoadMatrix:
  case Opcode::StoreMatrix:
    return executeMatrixAccess(instruction);
  case Opcode::CopyAsync:
    return executeCopy(instruction);
  case Opcode::CommitCopies:
    return commit(&Thread::copies);
  case Opcode::WaitCopies:
    return wait(&Thread::copies, instruction.immediate);
  case Opcode::Shuffle:
    return executeShuffle(instruction);
  case Opcode::Elect:
    return executeElect(instruction);
  case Opcode::Mma:
    return executeMma(instruction);
  case Opcode::Wgmma:
  case Opcode::WgmmaFence:
  case Opcode::WgmmaCommit:
  case Opcode::WgmmaWait:
  case Opcode::GrowRegisters:
  case Opcode::CutRegisters:
    return executeWarpgroup(instruction);
  case Opcode::MapShared:
    return executeMapShared(instruction);
  case Opcode::ClusterArrive:
    return executeClusterArrive(instruction.immediate);
  case Opcode::ClusterWait:
    return executeClusterWait();
  case Opcode::InitFence:
    return executeInitFence();
  case Opcode::SyncWarp:
    return executeSyncWarp(instruction);
  case Opcode::BarrierSync:
  case Opcode::BarrierArrive:
    return executeBarrier(instruction);
  case Opcode::ProxyFence:
    return executeFence(instruction);
  case Opcode::MBarrierInit:
  case Opcode::MBarrierInval:
    return executeMBarrierInit(instruction);
  case Opcode::MBarrierArrive:
    return executeMBarrierArrive(instruction);
  case Opcode::MBarrierCredit:
    return executeMBarrierCredit(instruction);
  case Opcode::MBarrierWait:
    return executeMBarrierWait(instruction);
  case Opcode::TensorLoad:
  case Opcode::TensorStore:
  case Opcode::BulkLoad:
  case Opcode::BulkStore:
    for (unsigned lane : Lanes{select(instruction.predicate)})
      if (executeTmaCopy(instruction, lane) == Step::Failed)
        return Step::Failed;
    return Step::Done;
  case Opcode::CommitStores:
    commit(&Thread::storeWrites);
    return commit(&Thread::storeReads);
  case Opcode::WaitStores:
    wait(&Thread::storeWrites, instruction.immediate);
    [[fallthrough]];
  case Opcode::WaitStoreReads:
    return wait(&Thread::storeReads, instruction.immediate);
  }
  llvm_unreachable("unknown opcode");
}

void BlockRunner::addPath(Path path) {
  if (path.lanes == 0)
    return;
  Path *place = llvm::partition_point(
      warp->paths, [&](const Path &other) { return other.pc < path.pc; });
  if (place != warp->paths.end() && place->pc == path.pc)
    *place = {path.pc, path.lanes | place->lanes};
  else
    warp->paths.insert(place, path);
}

/// Runs `path` to its next branch, or until it waits or returns.
BlockRunner::Step BlockRunner::runPath(Path path) {
  lanes = path.lanes;
  bool tracksRegisters = !launch.program.wgmmas.empty();
  for (pc = path.pc;; ++pc) {
    const Instruction &instruction = launch.program.instructions[pc];
    if (tracksRegisters && trackRegisters(instruction) == Step::Failed)
      return Step::Failed;
    Step step = execute(instruction);
    if (step == Step::Blocked)
      addPath({pc, lanes, /*isBlocked=*/true});
    if (step != Step::Done)
      return step;
    cluster.hasProgressed = true;
    counts[pc].instructions += select(instruction.predicate) != 0;

    switch (instruction.opcode) {
    case Opcode::Branch: {
      LaneMask taken = select(instruction.operands[0]);
      addPath({pc + 1, taken});
      addPath({instruction.target, lanes & ~taken});
      return step;
    }
    case Opcode::Jump:
      addPath({instruction.target, lanes});
      return step;
    case Opcode::BarrierSync:
      // Even the last warp to arrive yields, so that faults name low threads.
      addPath({pc + 1, lanes, /*isBlocked=*/true});
      return step;
    case Opcode::Return:
      return step;
    default:
      break;
    }
  }
}

bool BlockRunner::runWarp() {
  for (Path &path : warp->paths)
    path.isBlocked = false;
  while (!warp->barrier) {
    Path *next = llvm::find_if(
        warp->paths, [](const Path &path) { return !path.isBlocked; });
    if (next == warp->paths.end())
      break;
    Path path = *next;
    warp->paths.erase(next);
    if (runPath(path) == Step::Failed ||
        cluster.isCancelled.load(std::memory_order_relaxed))
      return false;
    if (ordering.isExhausted()) {
      fail("the block has run more than {0} memory instructions, which is the "
           "simulator's limit; spread the work over more blocks",
           Ordering::kMaxEvents);
      return false;
    }
  }
  return true;
}

bool BlockRunner::runWarps() {
  return llvm::all_of(warps, [&](Warp &each) {
    warp = &each;
    return runWarp();
  });
}

/// What `path`, which is stuck at `pc`, waits for.
std::string BlockRunner::describeWait(const Path &path) {
  if (warp->barrier) {
    const Barrier &barrier = barriers[*warp->barrier];
    return formatv("at barrier {0}, which {1} of {2} threads have reached",
                   *warp->barrier, barrier.numArrived, barrier.numExpected);
  }
  const Instruction &instruction = launch.program.instructions[pc];
  if (instruction.opcode == Opcode::MBarrierWait) {
    uint32_t address = read(instruction, 0)[*Lanes{path.lanes}];
    const MBarrier &barrier = cluster.mbarriers[address];
    return formatv("for phase {0} of an mbarrier, which lacks {1} of {2} "
                   "arrivals and has been sent {3} of {4} bytes; it lies at "
                   "shared byte {5}",
                   barrier.numCompleted, barrier.missingArrivals,
                   barrier.arrivalsPerPhase, barrier.issuedBytes,
                   barrier.expectedBytes, mapShared(address, 0) - kSharedBase);
  }
  if (path.lanes == kAllLanes && instruction.opcode == Opcode::ClusterWait)
    return formatv("at the cluster's barrier, which {0} warps have not reached",
                   cluster.barrier.missingWarps);
  if (path.lanes == kAllLanes && instruction.opcode == Opcode::GrowRegisters)
    return formatv("to grow from {0} to {1} registers, but other warps have "
                   "left only {2} a thread in the block's pool",
                   warp->registerLimit, instruction.immediate, freeRegisters);
  return formatv("for the rest of its warp; only lanes {0:x8} are here",
                 path.lanes);
}

void BlockRunner::reportDeadlock() {
  // One remark for each place, in which the first thread stands for all.
  llvm::DenseSet<ProgramCounter> reported;
  for (Warp &each : warps) {
    warp = &each;
    for (const Path &path : each.paths) {
      pc = each.barrier ? path.pc - 1 : path.pc;
      if (reported.insert(pc).second)
        fail("{0}{1} waits {2}", fault.remarks.empty() ? "deadlock: " : "",
             memory.describeThread(getAgent(*Lanes{path.lanes})),
             describeWait(path));
    }
  }
}

void BlockRunner::checkExit() {
  for (auto &[address, barrier] : cluster.mbarriers) {
    if (getSharedRank(address) != rank)
      continue;
    if (!barrier.copies.empty())
      return fault.add(getLocation(barrier.copies.front()),
                       "missing wait: the block exits while this copy of {0} "
                       "is in flight",
                       describeThread(barrier.copies.front()));
  }
  for (auto [thread, arrival] : cluster.remoteArrivals[rank])
    if (!exited.knows(ordering.getCompletion(arrival)))
      return fault.add(getLocation(arrival),
                       "exited block: {0} arrives at an mbarrier of block {1}, "
                       "which may have exited; it must first wait for that "
                       "phase, or at the cluster's barrier",
                       describeThread(arrival), formatList(blockId));
  checkGroupsAgreed();
}

void BlockRunner::start(int64_t block) {
  unsigned numThreads = launch.manifest.numThreads;
  blockId = launch.getBlockId(block);
  threads.assign(numThreads, {});
  barriers = {};
  groupSteps.assign(llvm::divideCeil(warps.size(), kWarpsPerWarpgroup), {});
  freeRegisters = 0;
  exited = {};
  for (auto [index, each] : llvm::enumerate(warps)) {
    each = {.registers = std::move(each.registers)};
    each.liveLanes = llvm::maskTrailingOnes<LaneMask>(
        std::min<unsigned>(kWarpSize, numThreads - index * kWarpSize));
    each.paths = {{0, each.liveLanes}};
    each.registerLimit = launch.program.initialRegisters;
    if (!launch.program.wgmmas.empty()) {
      each.wgmmas.agent = ordering.addAgent();
      each.wgmmas.histories.resize(each.registers.size());
    }
  }
}
