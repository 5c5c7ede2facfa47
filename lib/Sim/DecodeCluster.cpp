//===- DecodeCluster.cpp - Decodes the ops of clusters --------------------===//

#include "Decoder.h"

using namespace mlir;
using namespace tile;
using namespace tile::sim;

bool sim::isRemote(Value pointer) {
  return cast<LLVM::LLVMPointerType>(pointer.getType()).getAddressSpace() ==
         unsigned(NVVM::NVVMMemorySpace::SharedCluster);
}

Slot Decoder::getSharedBase() {
  Slot base = getConstant(kSharedBase);
  if (llvm::product_of(cluster) == 1)
    return base;
  Slot rank = readRegister(Opcode::BlockRank);
  Instruction &map = emit(Opcode::MapShared, "", {base, rank});
  map.results = {createSlot()};
  return map.results.front();
}

Decoder::Outcome Decoder::decodeClusterRegister(StringRef name) {
  if (name == "cluster.ctarank")
    return define({readRegister(Opcode::BlockRank)});
  if (name == "cluster.nctarank")
    return define({getConstant(llvm::product_of(cluster))});

  auto [kind, axis] = name.rsplit('.');
  unsigned dim = StringRef("xyz").find(axis);
  if (kind == "cluster.nctaid")
    return define({getConstant(cluster[dim])});
  if (kind == "nclusterid")
    return define({getConstant(grid[dim] / cluster[dim])});
  if (kind != "clusterid" && kind != "cluster.ctaid")
    return std::nullopt;
  return define({compute(
      kind == "clusterid" ? "llvm.udiv" : "llvm.urem", 32,
      {readRegister(Opcode::BlockId, dim), getConstant(cluster[dim])})});
}

Decoder::Outcome Decoder::decodeClusterOp() {
  if (auto map = dyn_cast<NVVM::MapaOp>(op)) {
    if (!isRemote(map.getRes()))
      return refuse("expected a pointer to shared memory, not a generic one");
    defineResults(emit(Opcode::MapShared, "mapa", getSlots(op->getOperands())));
  } else if (isa<NVVM::ClusterArriveOp, NVVM::ClusterArriveRelaxedOp>(op)) {
    emit(Opcode::ClusterArrive, "barrier.cluster").immediate =
        isa<NVVM::ClusterArriveRelaxedOp>(op);
  } else if (isa<NVVM::ClusterWaitOp>(op)) {
    emit(Opcode::ClusterWait, "barrier.cluster");
  } else if (isa<NVVM::FenceMbarrierInitOp>(op)) {
    emit(Opcode::InitFence, "fence.mbarrier_init");
  } else {
    return std::nullopt;
  }
  return success();
}
