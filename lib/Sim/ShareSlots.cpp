//===- ShareSlots.cpp - Linear-scan allocation of slots -------------------===//
//
// A slot takes 256 bytes in each warp, so one for each value of an unrolled
// kernel would fit no cache. Writes spare the lanes that are off, which makes
// each lane an ordinary thread, for which ordinary live ranges hold.
//
//===----------------------------------------------------------------------===//

#include "Program.h"

using namespace tile;
using namespace tile::sim;

namespace {
struct LiveRange {
  ProgramCounter first = ~0u, last = 0;
};
} // namespace

static void forEachSlot(Instruction &instruction,
                        llvm::function_ref<void(Slot &)> visit) {
  auto visitRegister = [&](Slot &slot) {
    if (!(slot & kConstantSlot))
      visit(slot);
  };
  visitRegister(instruction.predicate);
  llvm::for_each(instruction.operands, visitRegister);
  llvm::for_each(instruction.results, visitRegister);
}

static std::vector<LiveRange> computeLiveRanges(Program &program) {
  std::vector<LiveRange> ranges(program.numRegisters);
  SmallVector<LiveRange> loops;
  for (auto [index, instruction] : llvm::enumerate(program.instructions)) {
    ProgramCounter pc = index;
    forEachSlot(instruction, [&](Slot slot) {
      ranges[slot] = {std::min(ranges[slot].first, pc), pc};
    });
    if (instruction.opcode == Opcode::Jump && instruction.target <= pc)
      loops.push_back({instruction.target, pc});
  }

  // What is live where a loop starts stays so to its end.
  llvm::sort(loops, [](LiveRange a, LiveRange b) { return a.first < b.first; });
  for (LiveRange &range : ranges) {
    const LiveRange *loop = llvm::partition_point(
        loops, [&](LiveRange other) { return other.first <= range.first; });
    for (; loop != loops.end() && loop->first <= range.last; ++loop)
      range.last = std::max(range.last, loop->last);
  }
  return ranges;
}

void sim::shareSlots(Program &program) {
  constexpr Slot kUnassigned = ~Slot(0);
  std::vector<LiveRange> ranges = computeLiveRanges(program);
  std::vector<Slot> assigned(ranges.size(), kUnassigned);
  std::vector<SmallVector<Slot, 2>> endingAt(program.instructions.size());
  SmallVector<Slot> available;

  program.numRegisters = 0;
  for (auto [pc, instruction] : llvm::enumerate(program.instructions)) {
    forEachSlot(instruction, [&](Slot &slot) {
      if (assigned[slot] == kUnassigned) {
        assigned[slot] = available.empty() ? program.numRegisters++
                                           : available.pop_back_val();
        endingAt[ranges[slot].last].push_back(assigned[slot]);
      }
      slot = assigned[slot];
    });
    // Only now, so that no result shares the slot of an operand.
    available.append(endingAt[pc]);
  }
}
