//===- DecodeNVVM.cpp - Decodes the ops of the nvvm dialect ---------------===//

#include "Decoder.h"

using namespace mlir;
using namespace tile;
using namespace tile::sim;

static constexpr unsigned kMatrixRowBytes = 16;

Slot Decoder::readRegister(Opcode opcode, unsigned dim) {
  Instruction &instruction = emit(opcode, "alu");
  instruction.immediate = dim;
  instruction.results = {createSlot()};
  return instruction.results.front();
}

Decoder::Outcome Decoder::decodeSpecialRegister() {
  StringRef name = op->getName().getStringRef();
  if (!name.consume_front("nvvm.read.ptx.sreg."))
    return std::nullopt;
  auto [kind, axis] = name.split('.');
  unsigned dim = StringRef("xyz").find(axis);

  if (kind == "tid")
    return define({dim == 0 ? readRegister(Opcode::ThreadId) : kZeroSlot});
  if (kind == "ntid")
    return define({getConstant(dim == 0 ? numThreads : 1)});
  if (kind == "ctaid")
    return define({readRegister(Opcode::BlockId, dim)});
  if (kind == "nctaid")
    return define({getConstant(grid[dim])});
  if (kind == "warpsize")
    return define({getConstant(kWarpSize)});
  if (kind == "laneid")
    return define({compute(
        "llvm.and", 32,
        {readRegister(Opcode::ThreadId), getConstant(kWarpSize - 1)})});
  return decodeClusterRegister(name);
}

/// The format and the width of an input of `mma`.
static std::optional<std::pair<Mma::Input, unsigned>>
getMmaInput(std::optional<NVVM::MMATypes> type) {
  // Only f16 can be inferred from the operands, and so be left out.
  switch (type.value_or(NVVM::MMATypes::f16)) {
  case NVVM::MMATypes::f16:
    return {{Mma::Input::F16, 16}};
  case NVVM::MMATypes::bf16:
    return {{Mma::Input::BF16, 16}};
  case NVVM::MMATypes::tf32:
    return {{Mma::Input::TF32, 32}};
  case NVVM::MMATypes::s8:
    return {{Mma::Input::Signed, 8}};
  case NVVM::MMATypes::u8:
    return {{Mma::Input::Unsigned, 8}};
  default:
    return std::nullopt;
  }
}

LogicalResult Decoder::decodeMma(NVVM::MmaOp mma) {
  auto a = getMmaInput(mma.getMultiplicandAPtxType());
  auto b = getMmaInput(mma.getMultiplicandBPtxType());
  NVVM::MMAShapeAttr shape = mma.getShape();
  if (!a || !b || a->second != b->second || shape.getM() != 16 ||
      shape.getN() != 8 || mma.getLayoutA() != NVVM::MMALayout::row ||
      mma.getLayoutB() != NVVM::MMALayout::col)
    return refuse("expected m16n8, row by col, on f16, bf16, tf32, s8 or u8");

  Slots operands;
  for (OperandRange matrix : {mma.getOperandA(), mma.getOperandB()})
    operands.append(repack(getSlots(matrix),
                           getScalarType(matrix.front().getType()).width, 32));
  operands.append(getSlots(mma.getOperandC()));

  Instruction &instruction = emit(Opcode::Mma, "mma", operands);
  instruction.source = getScalarType(mma.getOperandC().front().getType());
  instruction.result =
      getScalarType(cast<LLVM::LLVMStructType>(mma.getType()).getBody()[0]);
  instruction.immediate = program.mmas.size();
  defineResults(instruction);
  program.mmas.push_back(
      {a->first, b->first, a->second, unsigned(shape.getK()),
       mma.getIntOverflowBehavior() == NVVM::MMAIntOverflow::satfinite});
  return success();
}

Decoder::Outcome Decoder::decodeWarpOp() {
  auto decodeMatrix = [&](auto matrix, Opcode opcode, StringRef family) {
    if (matrix.getShape().getM() != 8 || matrix.getShape().getN() != 8 ||
        matrix.getEltType() != NVVM::LdStMatrixEltType::B16)
      return refuse("expected the shape m8n8 and the type b16");
    Instruction &access = emit(opcode, family, getSlots(op->getOperands()));
    access.bytes = kMatrixRowBytes;
    access.isTransposed = matrix.getLayout() == NVVM::MMALayout::col;
    defineResults(access);
    return success();
  };

  if (auto load = dyn_cast<NVVM::LdMatrixOp>(op))
    return decodeMatrix(load, Opcode::LoadMatrix, "ldmatrix");
  if (auto store = dyn_cast<NVVM::StMatrixOp>(op))
    return decodeMatrix(store, Opcode::StoreMatrix, "stmatrix");
  if (auto mma = dyn_cast<NVVM::MmaOp>(op))
    return decodeMma(mma);
  if (auto shuffle = dyn_cast<NVVM::ShflOp>(op)) {
    Instruction &instruction =
        emit(Opcode::Shuffle, "shfl", getSlots(op->getOperands()));
    instruction.bytes = 4;
    instruction.immediate = unsigned(shuffle.getKind());
    defineResults(instruction);
    return success();
  }
  if (auto elect = dyn_cast<NVVM::ElectSyncOp>(op)) {
    defineResults(emit(Opcode::Elect, "elect",
                       getSlotOr(elect.getMembermask(), kAllLanes)));
    return success();
  }
  if (auto permute = dyn_cast<NVVM::PermuteOp>(op)) {
    if (permute.getMode() != NVVM::PermuteMode::DEFAULT)
      return refuse("only the default mode is supported");
    Slot result = compute("prmt.b32", 32, getSlots(op->getOperands()));
    program.instructions.back().family = "prmt";
    return define({result});
  }
  return std::nullopt;
}

Decoder::Outcome Decoder::decodeSynchronization() {
  auto emitBarrier = [&](Opcode opcode, Value id, Value threads) {
    emit(opcode, "bar", {getSlotOr(id, 0), getSlotOr(threads, numThreads)});
    return success();
  };
  auto emitFence = [&](ArrayRef<Space> spaces) {
    for (Space space : spaces)
      emit(Opcode::ProxyFence, space == spaces.front() ? "fence.proxy" : "")
          .space = space;
    return success();
  };
  auto emitMBarrier = [&](Opcode opcode, ArrayRef<Slot> operands,
                          Value predicate = {}) {
    if (!op->use_empty())
      return refuse("the state that an arrival returns is not supported");
    Instruction &instruction = emit(opcode, "mbarrier", operands);
    instruction.predicate = getSlotOr(predicate, 1);
    instruction.buffer = nullptr;
    instruction.isRemote = isRemote(op->getOperand(0));
    return success();
  };

  if (isa<NVVM::Barrier0Op>(op))
    return emitBarrier(Opcode::BarrierSync, {}, {});
  if (auto barrier = dyn_cast<NVVM::BarrierOp>(op))
    return barrier.getRes()
               ? refuse("reductions are not supported")
               : emitBarrier(Opcode::BarrierSync, barrier.getBarrierId(),
                             barrier.getNumberOfThreads());
  if (auto call = dyn_cast<LLVM::CallIntrinsicOp>(op);
      call && call.getIntrin() == "llvm.nvvm.barrier.cta.sync.aligned.count" &&
      call.getArgs().size() == 2 && !call.getResults())
    return emitBarrier(Opcode::BarrierSync, call.getArgs()[0],
                       call.getArgs()[1]);
  if (auto barrier = dyn_cast<NVVM::BarrierArriveOp>(op))
    return emitBarrier(Opcode::BarrierArrive, barrier.getBarrierId(),
                       barrier.getNumberOfThreads());
  if (auto sync = dyn_cast<NVVM::SyncWarpOp>(op)) {
    emit(Opcode::SyncWarp, "bar.warp", getSlot(sync.getMask()));
    return success();
  }

  if (auto fence = dyn_cast<NVVM::FenceProxyOp>(op)) {
    switch (fence.getKind()) {
    case NVVM::ProxyKind::async:
      return emitFence({Space::Shared, Space::Global});
    case NVVM::ProxyKind::async_shared:
      return emitFence(Space::Shared);
    case NVVM::ProxyKind::async_global:
      return emitFence(Space::Global);
    default:
      return refuse("only fences of the async proxy are supported");
    }
  }

  if (auto init = dyn_cast<NVVM::MBarrierInitOp>(op))
    return emitMBarrier(Opcode::MBarrierInit,
                        {getSlot(init.getAddr()), getSlot(init.getCount())},
                        init.getPredicate());
  if (auto inval = dyn_cast<NVVM::MBarrierInvalOp>(op))
    return emitMBarrier(Opcode::MBarrierInval, getSlot(inval.getAddr()));
  if (auto wait = dyn_cast<NVVM::MBarrierTryWaitParityOp>(op))
    return emitMBarrier(Opcode::MBarrierWait,
                        {getSlot(wait.getAddr()), getSlot(wait.getPhase())});
  if (auto credit = dyn_cast<NVVM::MBarrierCompleteTxOp>(op))
    return emitMBarrier(Opcode::MBarrierCredit, {getSlot(credit.getAddr()),
                                                 getSlot(credit.getTxcount())});
  if (auto expect = dyn_cast<NVVM::MBarrierExpectTxOp>(op))
    return emitMBarrier(
        Opcode::MBarrierArrive,
        {getSlot(expect.getAddr()), kZeroSlot, getSlot(expect.getTxcount())});
  if (auto arrive = dyn_cast<NVVM::MBarrierArriveOp>(op);
      arrive && !arrive.getRelaxed())
    return emitMBarrier(Opcode::MBarrierArrive,
                        {getSlot(arrive.getAddr()),
                         getSlotOr(arrive.getCount(), 1), kZeroSlot});
  if (auto arrive = dyn_cast<NVVM::MBarrierArriveExpectTxOp>(op);
      arrive && !arrive.getRelaxed())
    return emitMBarrier(Opcode::MBarrierArrive,
                        {getSlot(arrive.getAddr()), getConstant(1),
                         getSlot(arrive.getTxcount())},
                        arrive.getPredicate());
  return std::nullopt;
}

static std::optional<Reduction::Operator> getOperator(NVVM::TMAReduxKind kind) {
  switch (kind) {
  case NVVM::TMAReduxKind::ADD:
    return Reduction::Operator::Add;
  case NVVM::TMAReduxKind::MIN:
    return Reduction::Operator::Min;
  case NVVM::TMAReduxKind::MAX:
    return Reduction::Operator::Max;
  case NVVM::TMAReduxKind::AND:
    return Reduction::Operator::And;
  case NVVM::TMAReduxKind::OR:
    return Reduction::Operator::Or;
  case NVVM::TMAReduxKind::XOR:
    return Reduction::Operator::Xor;
  default:
    return std::nullopt;
  }
}

Decoder::Outcome Decoder::decodeCopy() {
  auto emitTensorCopy = [&](auto copy, Opcode opcode, Slots operands) {
    operands.append(getSlots(copy.getCoordinates()));
    emit(opcode, "cp.async.bulk.tensor", operands).predicate =
        getSlotOr(copy.getPredicate(), 1);
  };

  if (auto copy = dyn_cast<NVVM::CpAsyncOp>(op)) {
    SharedInstruction kind =
        copy.getModifier() == NVVM::LoadCacheModifierKind::CG
            ? SharedInstruction::CpAsyncCg
            : SharedInstruction::CpAsyncCa;
    Instruction &instruction =
        emit(Opcode::CopyAsync, getMnemonic(kind),
             {getSlot(copy.getDst()), getSlot(copy.getSrc()),
              getSlotOr(copy.getCpSize(), copy.getSize())});
    instruction.bytes = copy.getSize();
    instruction.copy = kind;
  } else if (isa<NVVM::CpAsyncCommitGroupOp>(op)) {
    emit(Opcode::CommitCopies, "cp.async.commit_group");
  } else if (auto wait = dyn_cast<NVVM::CpAsyncWaitGroupOp>(op)) {
    emit(Opcode::WaitCopies, "cp.async.wait_group").immediate = wait.getN();
  } else if (auto load =
                 dyn_cast<NVVM::CpAsyncBulkTensorGlobalToSharedClusterOp>(op)) {
    if (load.getMode() != NVVM::TMALoadMode::TILE)
      return refuse("only tiled copies are supported");
    emitTensorCopy(load, Opcode::TensorLoad,
                   {getSlot(load.getTmaDescriptor()), getSlot(load.getDstMem()),
                    getSlot(load.getMbar()),
                    getSlotOr(load.getMulticastMask(), 0)});
    program.instructions.back().isRemote = bool(load.getMulticastMask());
  } else if (auto store =
                 dyn_cast<NVVM::CpAsyncBulkTensorSharedCTAToGlobalOp>(op)) {
    if (store.getMode() != NVVM::TMAStoreMode::TILE)
      return refuse("only tiled copies are supported");
    emitTensorCopy(
        store, Opcode::TensorStore,
        {getSlot(store.getTmaDescriptor()), getSlot(store.getSrcMem())});
  } else if (auto reduce = dyn_cast<NVVM::CpAsyncBulkTensorReduceOp>(op)) {
    std::optional<Reduction::Operator> kind = getOperator(reduce.getRedKind());
    if (reduce.getMode() != NVVM::TMAStoreMode::TILE || !kind)
      return refuse("only tiled copies without inc and dec are supported");
    Slots operands = {getSlot(reduce.getTmaDescriptor()),
                      getSlot(reduce.getSrcMem())};
    operands.append(getSlots(reduce.getCoordinates()));
    emit(Opcode::TensorStore, "cp.reduce.async.bulk.tensor", operands)
        .reduction = Reduction{*kind};
    program.dependsOnBlockOrder |= kind == Reduction::Operator::Add;
  } else if (auto load =
                 dyn_cast<NVVM::CpAsyncBulkGlobalToSharedClusterOp>(op)) {
    emit(Opcode::BulkLoad, "cp.async.bulk",
         {getSlot(load.getSrcMem()), getSlot(load.getDstMem()),
          getSlot(load.getMbar()), getSlotOr(load.getMulticastMask(), 0),
          getSlot(load.getSize())})
        .isRemote = bool(load.getMulticastMask());
  } else if (auto store = dyn_cast<NVVM::CpAsyncBulkSharedCTAToGlobalOp>(op)) {
    if (store.getByteMask())
      return refuse("byte masks are not supported");
    emit(Opcode::BulkStore, "cp.async.bulk",
         {getSlot(store.getDstMem()), getSlot(store.getSrcMem()),
          getSlot(store.getSize())});
  } else if (isa<NVVM::PrefetchOp>(op)) {
    // It changes nothing that a kernel can see.
    return success();
  } else if (isa<NVVM::CpAsyncBulkCommitGroupOp>(op)) {
    emit(Opcode::CommitStores, "cp.async.bulk.commit_group");
  } else if (auto wait = dyn_cast<NVVM::CpAsyncBulkWaitGroupOp>(op)) {
    emit(wait.getRead() ? Opcode::WaitStoreReads : Opcode::WaitStores,
         "cp.async.bulk.wait_group")
        .immediate = wait.getGroup();
  } else {
    return std::nullopt;
  }
  return success();
}
