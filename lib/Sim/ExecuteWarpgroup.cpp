//===- ExecuteWarpgroup.cpp - The rules of warpgroup instructions ---------===//
//
// Each warp executes its quarter of a warpgroup instruction on its own, for
// none of them orders memory among the four. A list of what the fastest warp
// did lets the others be compared with it.
//
// A wgmma computes its result when it is issued. The history of each slot then
// makes a fault of every use that could tell the difference.
//
//===----------------------------------------------------------------------===//

#include "BlockRunner.h"

using namespace tile;
using namespace tile::sim;

BlockRunner::Step BlockRunner::agreeWithGroup(const Instruction &instruction) {
  GroupStep step{pc, getWarpIndex()};
  if (instruction.opcode == Opcode::Wgmma) {
    const Wgmma &wgmma = launch.program.wgmmas[instruction.immediate];
    for (unsigned index : llvm::seq(unsigned(wgmma.hasRegisterA), 2u)) {
      const Register &descriptor =
          read(instruction, index * wgmma.getNumOperandsOfA());
      if (!llvm::all_equal(descriptor))
        return fail("divergent warpgroup: the lanes of warp {0} give a wgmma "
                    "different descriptors of {1}",
                    step.warp, "AB"[index]);
      step.descriptors[index] = descriptor.front();
    }
  }

  std::vector<GroupStep> &steps = groupSteps[step.warp / kWarpsPerWarpgroup];
  if (warp->numGroupSteps == steps.size())
    steps.push_back(step);
  const GroupStep &first = steps[warp->numGroupSteps++];
  if (first.pc != pc) {
    fail("divergent warpgroup: warp {0} executes this instruction where warp "
         "{1} executes another",
         step.warp, first.warp);
    fault.add(launch.getLocation(first.pc), "warp {0} is here", first.warp);
    return Step::Failed;
  }
  for (unsigned index : {0, 1})
    if (step.descriptors[index] != first.descriptors[index])
      return fail("divergent warpgroup: the descriptor of {0} is {1:x} in warp "
                  "{2}, but {3:x} in warp {4}",
                  "AB"[index], step.descriptors[index], step.warp,
                  first.descriptors[index], first.warp);
  return Step::Done;
}

void BlockRunner::checkGroupsAgreed() {
  for (auto [index, each] : llvm::enumerate(warps)) {
    ArrayRef<GroupStep> steps = groupSteps[index / kWarpsPerWarpgroup];
    if (each.numGroupSteps == steps.size())
      continue;
    const GroupStep &missed = steps[each.numGroupSteps];
    return fault.add(launch.getLocation(missed.pc),
                     "divergent warpgroup: warp {0} executes this instruction, "
                     "but warp {1} exits without it",
                     missed.warp, index);
  }
}

/// `setmaxnreg` moves registers between a warp and the block's pool, which
/// starts empty.
BlockRunner::Step BlockRunner::executeResize(const Instruction &instruction) {
  unsigned before = warp->registerLimit, after = instruction.immediate;
  bool grows = instruction.opcode == Opcode::GrowRegisters;
  if (grows ? after < before : after > before)
    return fail(
        "illegal setmaxnreg: warp {0} has {1} registers a thread, so it "
        "cannot {2} them to {3}",
        getWarpIndex(), before, grows ? "increase" : "decrease", after);
  if (size_t count = warp->resizes.size()) {
    unsigned first = llvm::alignDown(getWarpIndex(), kWarpsPerWarpgroup);
    for (const Warp &other : ArrayRef(warps).slice(first, kWarpsPerWarpgroup))
      if (other.resizes.size() < count || !knows(0, other.resizes[count - 1]))
        return fail("illegal setmaxnreg: the warpgroup of warp {0} has not met "
                    "at a barrier since its last one",
                    getWarpIndex());
  }
  if (after > before + freeRegisters)
    return Step::Blocked;
  freeRegisters += before - after;
  warp->registerLimit = after;
  warp->resizes.push_back({addEvent(), 0});
  return agreeWithGroup(instruction);
}

BlockRunner::Step BlockRunner::executeWgmmaWait(unsigned numLeft) {
  WgmmaState &state = warp->wgmmas;
  auto end = llvm::find_if(state.inFlight, [&](WgmmaState::Issue issue) {
    return state.numCommitted - issue.group <= numLeft;
  });
  if (end == state.inFlight.begin())
    return Step::Done;
  Stamp stamp{state.agent, addEvent()};
  for (WgmmaState::Issue issue : llvm::make_range(state.inFlight.begin(), end))
    for (unsigned lane : Lanes{lanes})
      ordering.complete({issue.time, lane}, stamp);
  state.inFlight.erase(state.inFlight.begin(), end);
  Clock clock;
  clock.advance(stamp.agent, stamp.time + 1);
  ordering.acquire(getClusterWarp(), lanes, clock);
  return Step::Done;
}

/// Fails unless `slot` holds a value that an ordinary instruction may read.
BlockRunner::Step BlockRunner::checkSettled(Slot slot) {
  const SlotHistory &history = warp->wgmmas.histories[slot];
  if (history.successor) {
    fail("missing wait: warp {0} uses the result of a wgmma that a later one "
         "went on to overwrite with no wait in between",
         getWarpIndex());
    fault.add(getLocation({history.successor}), "the later wgmma is here");
    return Step::Failed;
  }
  if (!warp->wgmmas.isInFlight(history.wgmma))
    return Step::Done;
  fail("missing wait: warp {0} uses an accumulator that a wgmma may still be "
       "writing",
       getWarpIndex());
  fault.add(getLocation({history.wgmma}), "the wgmma is here");
  return Step::Failed;
}

/// Checks and records what an instruction does with registers.
BlockRunner::Step BlockRunner::trackRegisters(const Instruction &instruction) {
  if (instruction.opcode == Opcode::Wgmma)
    return Step::Done;
  WgmmaState &state = warp->wgmmas;
  if (instruction.opcode == Opcode::Move) {
    Slot source = instruction.operands.front();
    state.histories[instruction.results.front()] =
        source & kConstantSlot ? SlotHistory() : state.histories[source];
    return Step::Done;
  }

  // What only regroups bits is no access to a GPU's registers.
  unsigned fencesNeeded = instruction.family.empty() ? 0 : state.numFences + 1;
  for (Slot slot : instruction.operands) {
    if (slot & kConstantSlot)
      continue;
    SlotHistory &history = state.histories[slot];
    fencesNeeded = std::max(fencesNeeded, history.fencesNeeded);
    if (!history.wgmma)
      continue;
    if (checkSettled(slot) == Step::Failed)
      return Step::Failed;
    history.fencesNeeded = fencesNeeded;
  }
  for (Slot slot : instruction.results)
    state.histories[slot] = {.fencesNeeded = fencesNeeded};
  return Step::Done;
}

BlockRunner::Step
BlockRunner::checkWgmmaRegisters(const Instruction &instruction) {
  const Program &program = launch.program;
  const Wgmma &wgmma = program.wgmmas[instruction.immediate];
  WgmmaState &state = warp->wgmmas;
  if (state.numFences == 0)
    return fail("missing wgmma.fence: warp {0} has executed none before its "
                "first wgmma",
                getWarpIndex());
  if (wgmma.hasRegisterA &&
      llvm::any_of(state.inFlight, [&](WgmmaState::Issue issue) {
        return ordering.getProgramCounter(issue.time) == pc;
      }))
    return fail("missing wait: warp {0} issues this wgmma again while the last "
                "one may still be reading A from the same registers",
                getWarpIndex());

  auto hasSameShape = [&](Time time) {
    const Wgmma &other =
        program.wgmmas[program.instructions[ordering.getProgramCounter(time)]
                           .immediate];
    return other.n == wgmma.n && other.k == wgmma.k;
  };
  for (auto [index, slot] : llvm::enumerate(instruction.operands)) {
    bool isC = index > wgmma.getNumOperandsOfA();
    bool isA = wgmma.hasRegisterA && index < wgmma.getNumOperandsOfA();
    if (slot & kConstantSlot)
      continue;
    const SlotHistory &history = state.histories[slot];
    bool isChained = isC && history.wgmma && !history.successor &&
                     hasSameShape(history.wgmma);
    if (!isChained && checkSettled(slot) == Step::Failed)
      return Step::Failed;
    if ((isA || isC) && history.fencesNeeded > state.numFences)
      return fail("missing wgmma.fence: warp {0} has touched a register of {1} "
                  "since its last one",
                  getWarpIndex(), isA ? "A" : "the accumulator");
  }
  return Step::Done;
}

BlockRunner::Step
BlockRunner::executeWarpgroup(const Instruction &instruction) {
  if (lanes != kAllLanes)
    return Step::Blocked;
  if (llvm::alignTo(getWarpIndex() + 1, kWarpsPerWarpgroup) > warps.size())
    return fail("divergent warpgroup: warp {0} is in no whole warpgroup, for "
                "the block has {1} warps",
                getWarpIndex(), warps.size());
  Opcode opcode = instruction.opcode;
  if (opcode == Opcode::GrowRegisters || opcode == Opcode::CutRegisters)
    return executeResize(instruction);
  if (agreeWithGroup(instruction) == Step::Failed)
    return Step::Failed;

  if (opcode == Opcode::Wgmma)
    return checkWgmmaRegisters(instruction) == Step::Failed
               ? Step::Failed
               : executeWgmma(instruction);
  if (opcode == Opcode::WgmmaWait)
    return executeWgmmaWait(instruction.immediate);
  WgmmaState &state = warp->wgmmas;
  ++(opcode == Opcode::WgmmaFence ? state.numFences : state.numCommitted);
  return Step::Done;
}
