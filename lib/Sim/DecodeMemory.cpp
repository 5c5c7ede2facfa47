//===- DecodeMemory.cpp - Decodes loads, stores and inline PTX ------------===//

#include "Decoder.h"
#include "GlobalMemory.h"

using namespace mlir;
using namespace tile;
using namespace tile::sim;

static constexpr unsigned kSharedAddressSpace = 3;
static constexpr unsigned kMaxAccessBytes = kMaxVectorBits / 8;

Instruction &Decoder::emitAccess(Opcode opcode, Space space, unsigned bytes,
                                 ArrayRef<Slot> operands) {
  bool isShared = space == Space::Shared;
  StringRef family = opcode == Opcode::Load
                         ? (isShared ? "ld.shared" : "ld.global")
                         : (isShared ? "st.shared" : "st.global");
  Instruction &instruction = emit(opcode, family, operands);
  instruction.space = space;
  instruction.bytes = bytes;
  return instruction;
}

/// The bytes of a constant array of numbers.
static std::optional<std::vector<std::byte>> getBytes(Attribute value) {
  auto elements = dyn_cast_if_present<DenseElementsAttr>(value);
  if (!elements || !elements.getElementType().isIntOrFloat())
    return std::nullopt;
  std::vector<std::byte> bytes;
  auto append = [&](const APInt &bits) {
    unsigned size = llvm::divideCeil(bits.getBitWidth(), 8);
    llvm::append_range(
        bytes,
        ArrayRef(reinterpret_cast<const std::byte *>(bits.getRawData()), size));
  };
  if (elements.getElementType().isInteger())
    llvm::for_each(elements.getValues<APInt>(), append);
  else
    for (const APFloat &element : elements.getValues<APFloat>())
      append(element.bitcastToAPInt());
  return bytes;
}

LogicalResult Decoder::decodeGlobal(LLVM::AddressOfOp address) {
  auto global = SymbolTable::lookupNearestSymbolFrom<LLVM::GlobalOp>(
      op, address.getGlobalNameAttr());
  if (global && global.getAddrSpace() == kSharedAddressSpace) {
    auto array = dyn_cast<LLVM::LLVMArrayType>(global.getType());
    if (!array || array.getNumElements() != 0)
      return refuse("shared memory must be dynamic: an array of size 0");
    return define({getSharedBase()});
  }
  uint64_t &start = globalAddresses[global];
  if (start == 0) {
    auto bytes = global && global.getConstant()
                     ? getBytes(global.getValueOrNull())
                     : std::nullopt;
    if (!bytes)
      return refuse("a global must be a constant with dense elements");
    start = memory.addConstant(global.getName(), std::move(*bytes));
  }
  return define({getConstant(start)});
}

/// The space of `pointer`, which may have been cast to a generic one.
static Space getSpace(Value pointer) {
  while (true) {
    auto type = cast<LLVM::LLVMPointerType>(pointer.getType());
    if (type.getAddressSpace() == kSharedAddressSpace)
      return Space::Shared;
    Operation *source = pointer.getDefiningOp();
    if (!isa_and_present<LLVM::AddrSpaceCastOp, LLVM::GEPOp>(source))
      return Space::Global;
    pointer = source->getOperand(0);
  }
}

LogicalResult Decoder::decodeAccess(Value pointer, Value value,
                                    std::optional<uint64_t> alignment) {
  Type type = value.getType();
  if (isRemote(pointer))
    return refuse("of other blocks' shared memory, only mbarriers can be used");
  unsigned width = getScalarType(type).width;
  bool isBit = type.isInteger(1);
  if (isa<LLVM::LLVMStructType, LLVM::LLVMArrayType>(type) ||
      (!isBit && (width < 8 || !llvm::has_single_bit(width))))
    return refuse(formatv("an access of {0} is not supported", type));
  width = std::max(width, 8u);

  // Like the back end, cut what is too wide or not aligned to its size.
  unsigned total = *countScalars(type) * width / 8;
  unsigned bytes = llvm::MinAlign(
      total, llvm::MinAlign(alignment.value_or(0), kMaxAccessBytes));
  unsigned wordBits = std::min(width, bytes * 8);
  unsigned wordsEach = bytes * 8 / wordBits;

  bool isLoad = isa<LLVM::LoadOp>(op);
  Slots words = isLoad ? createSlots(total * 8 / wordBits)
                       : repack(getSlots(value), width, wordBits);
  for (unsigned offset = 0; offset < total; offset += bytes) {
    Slot address = getSlot(pointer);
    if (offset != 0)
      address = compute("llvm.add", 64, {address, getConstant(offset)});
    auto part = ArrayRef(words).slice(offset * 8 / wordBits, wordsEach);
    Instruction &access = emitAccess(isLoad ? Opcode::Load : Opcode::Store,
                                     getSpace(pointer), bytes, address);
    if (isLoad)
      access.results.assign(part);
    else
      llvm::append_range(access.operands, part);
  }
  if (!isLoad)
    return success();
  if (isBit)
    return define({compute("llvm.trunc", 1, words)});
  return define(repack(words, wordBits, width));
}

static std::optional<Reduction> getReduction(LLVM::AtomicBinOp op) {
  using enum Reduction::Operator;
  using enum Reduction::Format;
  static const std::pair<LLVM::AtomicBinOp, Reduction> kReductions[] = {
      {LLVM::AtomicBinOp::add, {Add, Unsigned}},
      {LLVM::AtomicBinOp::fadd, {Add, Float}},
      {LLVM::AtomicBinOp::min, {Min, Signed}},
      {LLVM::AtomicBinOp::umin, {Min, Unsigned}},
      {LLVM::AtomicBinOp::fmin, {Min, Float}},
      {LLVM::AtomicBinOp::max, {Max, Signed}},
      {LLVM::AtomicBinOp::umax, {Max, Unsigned}},
      {LLVM::AtomicBinOp::fmax, {Max, Float}},
      {LLVM::AtomicBinOp::_and, {And, Unsigned}},
      {LLVM::AtomicBinOp::_or, {Or, Unsigned}},
      {LLVM::AtomicBinOp::_xor, {Xor, Unsigned}}};
  for (auto [name, reduction] : kReductions)
    if (name == op)
      return reduction;
  return std::nullopt;
}

LogicalResult Decoder::decodeAtomic(LLVM::AtomicRMWOp atomic) {
  std::optional<Reduction> reduction = getReduction(atomic.getBinOp());
  if (!reduction || atomic.getOrdering() != LLVM::AtomicOrdering::monotonic ||
      getSpace(atomic.getPtr()) != Space::Global ||
      countScalars(atomic.getType()) != 1u)
    return refuse("expected a monotonic sum, minimum, maximum or bitwise "
                  "operation on one number in global memory");
  if (!llvm::is_contained({"", "device"}, atomic.getSyncscope().value_or("")))
    return refuse("expected the scope of the device or the system");
  Instruction &update =
      emit(Opcode::Atomic, "atom.global", getSlots(op->getOperands()));
  reduction->type = getScalarType(atomic.getType());
  update.bytes = reduction->type.width / 8;
  update.reduction = reduction;
  defineResults(update);
  program.dependsOnBlockOrder |=
      atomic.getBinOp() == LLVM::AtomicBinOp::fadd || !atomic.use_empty();
  return success();
}

//===----------------------------------------------------------------------===//
// Inline PTX
//===----------------------------------------------------------------------===//

namespace {
/// An instruction that may stand in inline assembly.
struct AssemblyForm {
  /// For an access, what precedes the vector size and the type.
  StringRef mnemonic;
  /// A `Compute` is the lane function that has the mnemonic as its name.
  Opcode opcode;
  Space space = Space::Global;
  /// What follows the operands.
  StringRef ending = ";";
};

/// One instruction, as in `@$3 st.global.v2.b32 [$0], {$1, $2};`. Operands are
/// known by their numbers.
struct Assembly {
  const AssemblyForm *form = nullptr;
  std::optional<unsigned> predicate, address;
  SmallVector<unsigned, 4> registers;
  unsigned wordBits = 0;
};
} // namespace

static constexpr AssemblyForm kAssemblyForms[] = {
    {"ld.global", Opcode::Load, Space::Global},
    {"ld.shared", Opcode::Load, Space::Shared},
    {"st.global", Opcode::Store, Space::Global},
    {"st.shared", Opcode::Store, Space::Shared},
    {"lop3.b32", Opcode::Compute, {}, ", 0x6a;"},
    {"mov.b32", Opcode::Compute},
    {"prmt.b32", Opcode::Compute},
};

static std::optional<Assembly> parseAssembly(StringRef text) {
  Assembly assembly;
  text = text.rtrim();
  auto consume = [&](StringRef token) {
    text = text.ltrim();
    return text.consume_front(token);
  };
  auto consumeOperand = [&](unsigned &number) {
    return consume("$") && !text.consumeInteger(10, number);
  };
  if (consume("@") && !consumeOperand(assembly.predicate.emplace()))
    return std::nullopt;
  assembly.form = llvm::find_if(kAssemblyForms, [&](const AssemblyForm &form) {
    return consume(form.mnemonic);
  });
  if (assembly.form == std::end(kAssemblyForms) ||
      !text.consume_back(assembly.form->ending))
    return std::nullopt;

  bool isAccess = assembly.form->opcode != Opcode::Compute;
  unsigned numWords = consume(".v2") ? 2 : consume(".v4") ? 4 : 1;
  if (isAccess &&
      (!consume(".b") || text.consumeInteger(10, assembly.wordBits) ||
       !llvm::is_contained({8u, 16u, 32u, 64u}, assembly.wordBits) ||
       numWords * assembly.wordBits > kMaxVectorBits))
    return std::nullopt;

  do {
    consume("{");
    if (consume("[")) {
      if (!consumeOperand(assembly.address.emplace()) || !consume("]"))
        return std::nullopt;
    } else if (!consumeOperand(assembly.registers.emplace_back())) {
      return std::nullopt;
    }
    consume("}");
  } while (consume(","));
  if (!text.trim().empty() || isAccess != assembly.address.has_value() ||
      (isAccess && assembly.registers.size() != numWords))
    return std::nullopt;
  return assembly;
}

/// The slot of each `$i`. Outputs are numbered before inputs. Until the
/// instruction writes it, an output holds the input that is tied to it.
FailureOr<Slots> Decoder::getAssemblyOperands(LLVM::InlineAsmOp assembly) {
  SmallVector<StringRef> constraints;
  assembly.getConstraints().split(constraints, ',', -1, /*KeepEmpty=*/false);
  llvm::erase_if(constraints, [](StringRef c) { return c.starts_with("~"); });
  unsigned numOutputs =
      op->getNumResults() ? *countScalars(op->getResult(0).getType()) : 0;
  Slots slots(numOutputs, kZeroSlot);
  slots.append(getSlots(op->getOperands()));
  if (constraints.size() != slots.size())
    return refuse(formatv("it has {0} constraints for {1} scalars",
                          constraints.size(), slots.size()));
  for (auto [constraint, slot] : llvm::zip_equal(constraints, slots))
    if (unsigned tied; !constraint.getAsInteger(10, tied) && tied < numOutputs)
      slots[tied] = slot;
  return slots;
}

LogicalResult Decoder::decodeAssembly(LLVM::InlineAsmOp assemblyOp) {
  if (Outcome field = decodeField(assemblyOp))
    return *field;
  StringRef text = assemblyOp.getAsmString().trim();
  if (text.starts_with("wgmma.mma_async"))
    return decodeWgmma(assemblyOp);
  FailureOr<Slots> numbered = getAssemblyOperands(assemblyOp);
  if (failed(numbered))
    return failure();
  Slots &slots = *numbered;
  unsigned numOutputs = slots.size() - getSlots(op->getOperands()).size();
  // No text at all only pins values to a place in the program.
  if (text.empty())
    return numOutputs ? define(Slots(ArrayRef(slots).take_front(numOutputs)))
                      : success();

  std::optional<Assembly> assembly = parseAssembly(text);
  if (!assembly)
    return refuse("the simulator does not know the instruction `" +
                  assemblyOp.getAsmString() + "`");
  Opcode opcode = assembly->form->opcode;
  ArrayRef<unsigned> registers = assembly->registers;
  unsigned numWritten = opcode == Opcode::Load    ? registers.size()
                        : opcode == Opcode::Store ? 0
                                                  : 1;
  if (!llvm::equal(registers.take_front(numWritten), llvm::seq(numOutputs)) ||
      std::max({*llvm::max_element(registers), assembly->address.value_or(0),
                assembly->predicate.value_or(0)}) >= slots.size())
    return refuseOperands();
  Slot predicate =
      assembly->predicate ? slots[*assembly->predicate] : kTrueSlot;
  auto words = llvm::map_to_vector<4>(
      registers, [&](unsigned number) { return slots[number]; });

  if (opcode == Opcode::Compute) {
    Slot result =
        compute(assembly->form->mnemonic, 32, ArrayRef(words).drop_front());
    if (assembly->predicate)
      result = compute("llvm.select", 32, {predicate, result, words.front()});
    return define({result});
  }
  Instruction &access = emitAccess(opcode, assembly->form->space,
                                   words.size() * assembly->wordBits / 8,
                                   slots[*assembly->address]);
  access.predicate = predicate;
  access.operands.append(words);
  defineResults(access);
  return success();
}

/// A cp.async is inline PTX only for its predicate.
Decoder::Outcome Decoder::decodePredicatedCopy(LLVM::InlineAsmOp assembly) {
  StringRef text = assembly.getAsmString();
  unsigned bytes = 0;
  int64_t offset = 0;
  bool bypassesL1 = text.consume_front("@$3 cp.async.cg");
  if (!(bypassesL1 || text.consume_front("@$3 cp.async.ca")) ||
      !text.consume_front(".shared.global [$0+") ||
      text.consumeInteger(10, offset) || !text.consume_front("], [$1], ") ||
      text.consumeInteger(10, bytes) || text != ", $2;" ||
      !llvm::is_contained({4u, 8u, 16u}, bytes))
    return std::nullopt;
  Slots operands = getSlots(op->getOperands());
  if (operands.size() != 4 || op->getNumResults())
    return refuseOperands();
  SharedInstruction kind =
      bypassesL1 ? SharedInstruction::CpAsyncCg : SharedInstruction::CpAsyncCa;
  Slot predicate = operands.pop_back_val();
  operands[0] = compute("llvm.add", 64, {operands[0], getConstant(offset)});
  if (op->getOperand(2).getType().isInteger(1))
    operands[2] = compute("llvm.select", 32,
                          {operands[2], getConstant(0), getConstant(bytes)});
  Instruction &copy = emit(Opcode::CopyAsync, getMnemonic(kind), operands);
  copy.predicate = predicate;
  copy.bytes = bytes;
  copy.copy = kind;
  return success();
}

Decoder::Outcome Decoder::decodeMemory() {
  if (auto address = dyn_cast<LLVM::AddressOfOp>(op))
    return decodeGlobal(address);
  if (auto assembly = dyn_cast<LLVM::InlineAsmOp>(op)) {
    Outcome copy = decodePredicatedCopy(assembly);
    return copy ? *copy : decodeAssembly(assembly);
  }
  if (auto atomic = dyn_cast<LLVM::AtomicRMWOp>(op))
    return decodeAtomic(atomic);
  constexpr auto kPlain = LLVM::AtomicOrdering::not_atomic;
  if (auto load = dyn_cast<LLVM::LoadOp>(op))
    return load.getOrdering() == kPlain
               ? decodeAccess(load.getAddr(), load, load.getAlignment())
               : refuse("atomic loads are not supported");
  if (auto store = dyn_cast<LLVM::StoreOp>(op))
    return store.getOrdering() == kPlain
               ? decodeAccess(store.getAddr(), store.getValue(),
                              store.getAlignment())
               : refuse("atomic stores are not supported");
  return std::nullopt;
}
