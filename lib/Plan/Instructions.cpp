//===- Instructions.cpp - What the access planners share ------------------===//

#include "Instructions.h"

using namespace tile;

SmallVector<Bits> tile::getFirsts(const ThreadLayout &threads,
                                  const BitMatrix &vector,
                                  const BitMatrix &others) {
  SmallVector<Bits> firsts = others.enumerate();
  if (!threads.shape.hasExcess())
    return firsts;
  SmallVector<Bits> live = threads.getLiveRegisters();
  llvm::sort(live);
  SmallVector<Bits> members = vector.enumerate();
  llvm::erase_if(firsts, [&](Bits first) {
    return llvm::none_of(members, [&](Bits member) {
      return llvm::binary_search(live, first ^ member);
    });
  });
  return firsts;
}

LaneMask tile::getActiveLanes(const TileShape &shape,
                              const BitMatrix &addresses, Bits first,
                              Bits idleThreadBits) {
  LaneMask active = 0;
  for (unsigned lane = 0; lane < kWarpSize; ++lane)
    if (!(lane & idleThreadBits) &&
        shape.contains(first ^ addresses.apply(lane)))
      active |= bit(lane);
  return active;
}

WarpAccess tile::getBareAccess(SharedAccessKind kind, Direction direction,
                               unsigned bitsPerLane) {
  bool loads = direction == Direction::Load;
  if (kind == SharedAccessKind::Plain)
    return {loads ? SharedInstruction::Load : SharedInstruction::Store,
            std::clamp(bitsPerLane, 8u, kMaxVectorBits) / 8};
  return {loads ? SharedInstruction::LoadMatrix
                : SharedInstruction::StoreMatrix,
          kMaxVectorBits / 8, getMatrixLanes(bitsPerLane / 32)};
}
