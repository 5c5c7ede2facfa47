//===- Decoder.cpp - Decodes a kernel's blocks and branches ---------------===//

#include "Decoder.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/IR/TypeUtilities.h"
#include "tile/Runtime/Manifest.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace tile;
using namespace tile::sim;

/// Bounds the work that one type in a hand-written module can ask for.
static constexpr uint64_t kMaxScalars = 1 << 20;

std::optional<unsigned> sim::countScalars(Type type) {
  uint64_t count = 0;
  auto add = [&](Type element, uint64_t times) {
    std::optional<unsigned> each = countScalars(element);
    count += each && times <= kMaxScalars ? *each * times : kMaxScalars + 1;
  };
  if (auto vector = dyn_cast<VectorType>(type))
    add(vector.getElementType(), vector.getNumElements());
  else if (auto array = dyn_cast<LLVM::LLVMArrayType>(type))
    add(array.getElementType(), array.getNumElements());
  else if (auto structure = dyn_cast<LLVM::LLVMStructType>(type))
    llvm::for_each(structure.getBody(), [&](Type field) { add(field, 1); });
  else if (type.isInteger(128))
    return 2;
  else if (type.isInteger() && type.getIntOrFloatBitWidth() - 1 < 64)
    return 1;
  else if (isa<LLVM::LLVMPointerType, Float16Type, BFloat16Type, Float32Type,
               Float64Type>(type))
    return 1;
  else
    return std::nullopt;
  return count <= kMaxScalars ? std::optional<unsigned>(count) : std::nullopt;
}

ScalarType sim::getScalarType(Type type) {
  type = getElementTypeOrSelf(type);
  if (!type.isIntOrFloat())
    return {};
  return {uint8_t(std::min(type.getIntOrFloatBitWidth(), 64u)), type.isBF16()};
}

Decoder::Decoder(Program &program, GlobalMemory &memory,
                 const Manifest &manifest, ArrayRef<int64_t> grid)
    : program(program), memory(memory), numThreads(manifest.numThreads),
      cluster(manifest.cluster), grid(grid) {
  // In the order of `kZeroSlot` and `kTrueSlot`.
  getConstant(0);
  getConstant(1);
}

//===----------------------------------------------------------------------===//
// Slots and instructions
//===----------------------------------------------------------------------===//

Slots Decoder::createSlots(unsigned count) {
  Slots slots(count);
  for (Slot &slot : slots)
    slot = createSlot();
  return slots;
}

Slot Decoder::getConstant(uint64_t bits) {
  auto [entry, isNew] =
      constantSlots.try_emplace(bits, kConstantSlot | program.constants.size());
  if (isNew)
    program.constants.emplace_back().fill(bits);
  return entry->second;
}

std::optional<uint64_t> Decoder::getConstantValue(Slot slot) const {
  if (!(slot & kConstantSlot))
    return std::nullopt;
  return program.constants[slot ^ kConstantSlot].front();
}

Slots Decoder::getSlots(ValueRange range) const {
  Slots slots;
  for (Value value : range)
    slots.append(values.at(value));
  return slots;
}

Slot Decoder::getSlotOr(Value value, uint64_t otherwise) {
  return value ? getSlot(value) : getConstant(otherwise);
}

Instruction &Decoder::emit(Opcode opcode, StringRef family,
                           ArrayRef<Slot> operands) {
  Instruction &instruction = program.instructions.emplace_back();
  instruction.opcode = opcode;
  instruction.operands.assign(operands);
  instruction.buffer = buffer;
  instruction.family = family;
  instruction.op = op;
  return instruction;
}

void Decoder::defineResults(Instruction &instruction) {
  for (Value result : op->getResults())
    instruction.results.append(
        values[result] = createSlots(*countScalars(result.getType())));
}

LogicalResult Decoder::define(Slots slots) {
  values[op->getResult(0)] = std::move(slots);
  return success();
}

LogicalResult Decoder::refuse(const Twine &reason) {
  return emitError(op->getLoc())
         << "cannot simulate '" << op->getName() << "': " << reason;
}

//===----------------------------------------------------------------------===//
// Control flow
//===----------------------------------------------------------------------===//

void Decoder::emitEdge(Block *successor, ValueRange operands) {
  Slots targets = getSlots(successor->getArguments());
  Slots sources = getSlots(operands);
  auto move = [&](Slot target, Slot source) {
    emit(Opcode::Move, "", source).results = {target};
    return target;
  };
  // The moves act at once, so save each source that one of them overwrites.
  llvm::DenseSet<Slot> overwritten(targets.begin(), targets.end());
  for (auto [target, source] : llvm::zip_equal(targets, sources))
    if (source != target && overwritten.contains(source))
      source = move(createSlot(), source);
  for (auto [target, source] : llvm::zip_equal(targets, sources))
    if (source != target)
      move(target, source);
  jumps.emplace_back(program.instructions.size(), successor);
  emit(Opcode::Jump, "");
}

void Decoder::emitEdgeIf(Slot condition, Block *successor,
                         ValueRange operands) {
  ProgramCounter branch = program.instructions.size();
  emit(Opcode::Branch, "bra", condition);
  emitEdge(successor, operands);
  program.instructions[branch].target = program.instructions.size();
}

LogicalResult Decoder::decodePrint() {
  auto print = cast<gpu::PrintfOp>(op);
  Expected<Format> format =
      parseFormat(print.getFormat(), print.getArgs().getTypes());
  if (!format)
    return refuse(toString(format.takeError()));
  emit(Opcode::Print, "printf", getSlots(print.getArgs())).immediate =
      program.formats.size();
  program.formats.push_back(std::move(*format));
  return success();
}

Decoder::Outcome Decoder::decodeControl() {
  if (auto jump = dyn_cast<LLVM::BrOp>(op)) {
    emitEdge(jump.getDest(), jump.getDestOperands());
  } else if (auto branch = dyn_cast<LLVM::CondBrOp>(op)) {
    emitEdgeIf(getSlot(branch.getCondition()), branch.getTrueDest(),
               branch.getTrueDestOperands());
    emitEdge(branch.getFalseDest(), branch.getFalseDestOperands());
  } else if (auto choice = dyn_cast<LLVM::SwitchOp>(op)) {
    for (auto [index, block] : llvm::enumerate(choice.getCaseDestinations())) {
      APInt label = choice.getCaseValues()->getValues<APInt>()[index];
      Slot matches = compute(
          "llvm.icmp.eq", 64,
          {getSlot(choice.getValue()), getConstant(label.getLimitedValue())});
      emitEdgeIf(matches, block, choice.getCaseOperands(index));
    }
    emitEdge(choice.getDefaultDestination(), choice.getDefaultOperands());
  } else if (isa<LLVM::ReturnOp>(op)) {
    emit(Opcode::Return, "");
  } else if (isa<LLVM::UnreachableOp, LLVM::Trap>(op)) {
    emit(Opcode::Trap, "");
  } else if (isa<gpu::PrintfOp>(op)) {
    return decodePrint();
  } else if (!isa<LLVM::AssumeOp>(op)) {
    return std::nullopt;
  }
  return success();
}

/// Of a branch's successors the first comes first, which puts the body of a
/// lowered `scf` loop before its exit.
static SmallVector<Block *> getReversePostOrder(Block *entry) {
  SmallVector<Block *> order;
  llvm::DenseSet<Block *> seen = {entry};
  SmallVector<std::pair<Block *, unsigned>> stack = {
      {entry, entry->getNumSuccessors()}};
  while (!stack.empty()) {
    auto &[block, numLeft] = stack.back();
    if (numLeft == 0) {
      order.push_back(stack.pop_back_val().first);
      continue;
    }
    Block *successor = block->getSuccessor(--numLeft);
    if (seen.insert(successor).second)
      stack.emplace_back(successor, successor->getNumSuccessors());
  }
  std::reverse(order.begin(), order.end());
  return order;
}

//===----------------------------------------------------------------------===//
// The kernel
//===----------------------------------------------------------------------===//

LogicalResult Decoder::decodeOp(Operation *next) {
  op = next;
  for (Type type : op->getResultTypes())
    if (!countScalars(type))
      return refuse(formatv("the type {0} is not supported", type));

  buffer = nullptr;
  if (auto index = op->getAttrOfType<IntegerAttr>("tile.buffer")) {
    if (index.getValue().uge(program.buffers.size()))
      return refuse(formatv("tile.buffer is {0}, but the kernel's tile.buffers "
                            "has {1} entries",
                            index.getValue(), program.buffers.size()));
    buffer = &program.buffers[index.getValue().getZExtValue()];
  }

  for (auto group : {&Decoder::decodeRegrouping, &Decoder::decodeArithmetic,
                     &Decoder::decodeMemory, &Decoder::decodeControl,
                     &Decoder::decodeSpecialRegister, &Decoder::decodeWarpOp,
                     &Decoder::decodeFp8, &Decoder::decodeSynchronization,
                     &Decoder::decodeCopy, &Decoder::decodeWarpgroupOp,
                     &Decoder::decodeClusterOp})
    if (Outcome outcome = (this->*group)())
      return *outcome;
  return refuse("the simulator does not know this instruction");
}

LogicalResult Decoder::decodeKernel(LLVM::LLVMFuncOp kernel,
                                    ArrayRef<uint64_t> parameters) {
  op = kernel;
  if (kernel.isExternal())
    return refuse("the kernel has no body");
  if (kernel.getNumArguments() != parameters.size())
    return refuse(formatv("the kernel has {0} parameters, but its manifest "
                          "describes {1}",
                          kernel.getNumArguments(), parameters.size()));

  SmallVector<Block *> blocks = getReversePostOrder(&kernel.front());
  for (Block *block : blocks) {
    for (BlockArgument argument : block->getArguments()) {
      std::optional<unsigned> count = countScalars(argument.getType());
      if (!count || (block->isEntryBlock() && *count != 1))
        return refuse(
            formatv("the type {0} is not supported", argument.getType()));
      if (block->isEntryBlock())
        values[argument] = {getConstant(parameters[argument.getArgNumber()])};
      else
        values[argument] = createSlots(*count);
    }
  }

  llvm::DenseMap<Block *, ProgramCounter> starts;
  for (Block *block : blocks) {
    starts[block] = program.instructions.size();
    for (Operation &next : *block) {
      if (failed(decodeOp(&next)))
        return failure();
      if (program.instructions.size() >> kProgramCounterBits)
        return refuse(formatv("the kernel has more than {0} instructions",
                              llvm::maxUIntN(kProgramCounterBits)));
    }
  }
  for (auto [jump, block] : jumps)
    program.instructions[jump].target = starts[block];
  return success();
}

LogicalResult sim::decode(LLVM::LLVMFuncOp kernel,
                          ArrayRef<uint64_t> parameters,
                          const Manifest &manifest, ArrayRef<int64_t> grid,
                          GlobalMemory &memory, Program &program) {
  if (failed(decodeBuffers(kernel, program.buffers)) ||
      failed(Decoder(program, memory, manifest, grid)
                 .decodeKernel(kernel, parameters)))
    return failure();
  shareSlots(program);
  return success();
}
