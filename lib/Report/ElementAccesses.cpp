//===- ElementAccesses.cpp - Accesses that follow no plan -----------------===//

#include "ElementAccesses.h"

using namespace tile;
using namespace tile::detail;

ElementAccesses tile::detail::countElementAccesses(
    const ThreadLayout &threads, Direction direction, unsigned elementBits,
    llvm::function_ref<std::optional<int64_t>(Bits)> locate) {
  bool stores = direction == Direction::Store;
  auto instruction =
      stores ? SharedInstruction::Store : SharedInstruction::Load;
  Bits idle = stores ? threads.getReplicaThreadBits() : 0;
  BitMatrix byThread = threads.getThreads();
  SmallVector<Bits> registers = threads.getLiveRegisters();
  ElementAccesses busiest;
  for (unsigned first = 0; first < threads.getNumThreads();
       first += kWarpSize) {
    ElementAccesses warp;
    for (Bits offset : registers) {
      // A lane with nothing to load reads offset 0.
      WarpAccess access = {instruction, llvm::divideCeil(elementBits, 8u),
                           stores ? 0 : kAllLanes};
      for (unsigned lane = 0; lane < kWarpSize; ++lane) {
        Bits element = offset ^ byThread.apply(first + lane);
        if (((first + lane) & idle) || !threads.shape.contains(element))
          continue;
        if (std::optional<int64_t> place = locate(element)) {
          access.activeLanes |= bit(lane);
          access.shared[lane] = *place * elementBits / 8;
        }
      }
      warp.count += access.activeLanes != 0;
      warp.wavefronts += countWavefronts(access);
    }
    if (warp.wavefronts.actual > busiest.wavefronts.actual)
      busiest = warp;
  }
  return busiest;
}
