//===- DecodeValues.cpp - Decodes constants, aggregates and arithmetic ----===//

#include "Decoder.h"

#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace tile;
using namespace tile::sim;

static bool isWide(Type type) {
  return getElementTypeOrSelf(type).isInteger(128);
}

Slot Decoder::compute(LaneFunction function, ScalarType source,
                      ScalarType result, ArrayRef<Slot> operands) {
  Instruction &instruction = emit(Opcode::Compute, "alu", operands);
  instruction.operands.resize(3, kZeroSlot);
  instruction.results = {createSlot()};
  instruction.function = function;
  instruction.source = source;
  instruction.result = result;
  return instruction.results.front();
}

Slot Decoder::compute(StringRef name, unsigned width, ArrayRef<Slot> operands) {
  ScalarType type{uint8_t(width)};
  return compute(findIntegerFunction(name), type, type, operands);
}

Slots Decoder::repack(ArrayRef<Slot> slots, unsigned fromWidth,
                      unsigned toWidth) {
  if (fromWidth == toWidth)
    return Slots(slots);
  static const LaneFunction shiftRight = findIntegerFunction("llvm.lshr");
  static const LaneFunction shiftOr = findIntegerFunction("shift-or");
  ScalarType from{uint8_t(fromWidth)}, to{uint8_t(toWidth)};
  ProgramCounter first = program.instructions.size();

  Slots packed;
  for (unsigned start = 0; start < slots.size() * fromWidth; start += toWidth) {
    unsigned index = start / fromWidth, skipped = start % fromWidth;
    Slot word = slots[index];
    if (skipped != 0 || fromWidth > toWidth)
      word = compute(shiftRight, from, to, {word, getConstant(skipped)});
    for (unsigned filled = fromWidth - skipped; filled < toWidth;
         filled += fromWidth)
      word = compute(shiftOr, from, to,
                     {slots[++index], getConstant(filled), word});
    packed.push_back(word);
  }
  for (Instruction &instruction : llvm::drop_begin(program.instructions, first))
    instruction.family = "";
  return packed;
}

LogicalResult Decoder::decodeConstant(LLVM::ConstantOp constant) {
  Slots slots;
  Type type = constant.getType();
  auto append = [&](const APInt &bits) {
    APInt extended = bits.sextOrTrunc(128);
    slots.push_back(getConstant(
        extended.extractBitsAsZExtValue(getScalarType(type).width, 0)));
    if (isWide(type))
      slots.push_back(getConstant(extended.extractBitsAsZExtValue(64, 64)));
  };
  Attribute value = constant.getValue();
  if (auto integer = dyn_cast<IntegerAttr>(value)) {
    append(integer.getValue());
  } else if (auto real = dyn_cast<FloatAttr>(value)) {
    append(real.getValue().bitcastToAPInt());
  } else if (auto integers = dyn_cast<DenseIntElementsAttr>(value)) {
    llvm::for_each(integers, append);
  } else if (auto reals = dyn_cast<DenseFPElementsAttr>(value)) {
    for (const APFloat &element : reals)
      append(element.bitcastToAPInt());
  }
  if (slots.size() != countScalars(type))
    return refuse("only numbers and dense vectors of them are supported");
  return define(std::move(slots));
}

/// Which of an aggregate's scalars is the first of the member at `position`.
static unsigned getFirstScalar(Type type, ArrayRef<int64_t> position) {
  unsigned first = 0;
  for (int64_t index : position) {
    if (auto array = dyn_cast<LLVM::LLVMArrayType>(type)) {
      type = array.getElementType();
      first += index * *countScalars(type);
      continue;
    }
    ArrayRef<Type> fields = cast<LLVM::LLVMStructType>(type).getBody();
    for (Type field : fields.take_front(index))
      first += *countScalars(field);
    type = fields[index];
  }
  return first;
}

Decoder::Outcome Decoder::decodeRegrouping() {
  if (op->getNumResults() != 1)
    return std::nullopt;
  Type type = op->getResult(0).getType();
  auto isAt = [&](Value position, unsigned index) {
    return compute("llvm.icmp.eq", 64, {getSlot(position), getConstant(index)});
  };
  if (isa<LLVM::ExtractElementOp, LLVM::InsertElementOp, LLVM::ShuffleVectorOp>(
          op) &&
      isWide(type))
    return refuse("vectors of i128 are not supported");

  return llvm::TypeSwitch<Operation *, Outcome>(op)
      .Case([&](LLVM::ConstantOp constant) { return decodeConstant(constant); })
      .Case<LLVM::ZeroOp, LLVM::UndefOp, LLVM::PoisonOp>([&](Operation *) {
        return define(Slots(*countScalars(type), kZeroSlot));
      })
      .Case<LLVM::FreezeOp, LLVM::AddrSpaceCastOp, LLVM::IntToPtrOp>(
          [&](Operation *) { return define(getSlots(op->getOperands())); })
      .Case([&](LLVM::BitcastOp cast) {
        return define(repack(getSlots(cast.getArg()),
                             getScalarType(cast.getArg().getType()).width,
                             getScalarType(type).width));
      })
      .Case([&](LLVM::ExtractValueOp extract) {
        Value container = extract.getContainer();
        return define(Slots(ArrayRef(values.at(container))
                                .slice(getFirstScalar(container.getType(),
                                                      extract.getPosition()),
                                       *countScalars(type))));
      })
      .Case([&](LLVM::InsertValueOp insert) {
        Slots slots = getSlots(insert.getContainer());
        llvm::copy(getSlots(insert.getValue()),
                   slots.begin() + getFirstScalar(type, insert.getPosition()));
        return define(std::move(slots));
      })
      .Case([&](LLVM::ExtractElementOp extract) {
        Slots slots = getSlots(extract.getVector());
        if (auto index = getConstantValue(getSlot(extract.getPosition())))
          return define({*index < slots.size() ? slots[*index] : kZeroSlot});
        Slot chosen = kZeroSlot;
        for (auto [index, slot] : llvm::enumerate(slots))
          chosen = compute("llvm.select", 64,
                           {isAt(extract.getPosition(), index), slot, chosen});
        return define({chosen});
      })
      .Case([&](LLVM::InsertElementOp insert) {
        Slots slots = getSlots(insert.getVector());
        Slot value = getSlot(insert.getValue());
        auto position = getConstantValue(getSlot(insert.getPosition()));
        for (auto [index, slot] : llvm::enumerate(slots)) {
          if (!position)
            slot = compute("llvm.select", 64,
                           {isAt(insert.getPosition(), index), value, slot});
          else if (*position == index)
            slot = value;
        }
        return define(std::move(slots));
      })
      .Case([&](LLVM::ShuffleVectorOp shuffle) {
        Slots both = getSlots(op->getOperands()), slots;
        for (unsigned index : shuffle.getMask())
          slots.push_back(index < both.size() ? both[index] : kZeroSlot);
        return define(std::move(slots));
      })
      .Default([](Operation *) { return std::nullopt; });
}

LogicalResult Decoder::decodeAddress(LLVM::GEPOp address) {
  if (isa<VectorType>(address.getType()))
    return refuse("vectors of pointers are not supported");
  static const LaneFunction scaleAdd = findIntegerFunction("scale-add");
  DataLayout layout;
  Slot pointer = getSlot(address.getBase());
  uint64_t offset = 0;
  Type type = address.getElemType();
  bool isFirst = true;
  for (auto index : address.getIndices()) {
    if (!std::exchange(isFirst, false)) {
      auto array = dyn_cast<LLVM::LLVMArrayType>(type);
      if (!array)
        return refuse("only arrays can be indexed into");
      type = array.getElementType();
    }
    uint64_t stride = llvm::alignTo(layout.getTypeSize(type).getFixedValue(),
                                    layout.getTypeABIAlignment(type));
    if (auto value = dyn_cast<Value>(index))
      pointer = compute(scaleAdd, getScalarType(value.getType()), {},
                        {getSlot(value), getConstant(stride), pointer});
    else
      offset += cast<IntegerAttr>(index).getInt() * stride;
  }
  if (offset != 0)
    pointer = compute("llvm.add", 64, {pointer, getConstant(offset)});
  return define({pointer});
}

/// Upstream lowers `arith.mul*_extended` of i64 through these ops on i128.
LogicalResult Decoder::decodeWideArithmetic() {
  Type source = op->getOperand(0).getType(), type = op->getResult(0).getType();
  Slots x = getSlots(op->getOperands());
  if (isa<VectorType>(type))
    return refuse("vectors of i128 are not supported");
  if (isa<LLVM::ZExtOp>(op))
    return define({x[0], kZeroSlot});
  if (isa<LLVM::SExtOp>(op)) {
    Slot low =
        compute(findIntegerFunction("llvm.sext"), getScalarType(source), {}, x);
    return define({low, compute("llvm.ashr", 64, {low, getConstant(63)})});
  }
  if (isa<LLVM::TruncOp>(op))
    return define({compute("llvm.trunc", getScalarType(type).width, x[0])});
  if (isa<LLVM::LShrOp>(op) && getConstantValue(x[2]) == 64u)
    return define({x[1], kZeroSlot});
  if (!isa<LLVM::MulOp>(op))
    return refuse("of i128, only the halves of a product are supported");
  Slot high = compute("multiply-high", 64, {x[0], x[2]});
  high = compute("scale-add", 64, {x[0], x[3], high});
  high = compute("scale-add", 64, {x[1], x[2], high});
  return define({compute("llvm.mul", 64, {x[0], x[2]}), high});
}

Slots Decoder::computeElementwise(LaneFunction function, Type resultType) {
  ScalarType source = getScalarType(op->getOperand(0).getType());
  Slots results;
  for (unsigned index : llvm::seq(*countScalars(resultType))) {
    Slots operands;
    // A select may have one condition for all its elements.
    for (Value operand : op->getOperands()) {
      ArrayRef<Slot> slots = values.at(operand);
      operands.push_back(slots[slots.size() == 1 ? 0 : index]);
    }
    results.push_back(
        compute(function, source, getScalarType(resultType), operands));
  }
  return results;
}

/// The f64 function of libdevice that `call` calls in any precision, if any.
static StringRef getLibraryFunction(LLVM::CallOp call) {
  StringRef name = call.getCallee().value_or("");
  if (!name.starts_with("__nv_") || !call.getResult())
    return "";
  if (call.getResult().getType().isF32())
    name.consume_back("f");
  return name;
}

Decoder::Outcome Decoder::decodeArithmetic() {
  if (auto address = dyn_cast<LLVM::GEPOp>(op))
    return decodeAddress(address);

  std::string name = op->getName().getStringRef().str();
  if (auto compare = dyn_cast<LLVM::ICmpOp>(op))
    name += ("." + stringifyEnum(compare.getPredicate())).str();
  else if (auto compare = dyn_cast<LLVM::FCmpOp>(op))
    name += ("." + stringifyEnum(compare.getPredicate())).str();
  else if (isa<LLVM::ZExtOp, LLVM::PtrToIntOp>(op))
    name = "llvm.trunc";
  else if (auto call = dyn_cast<LLVM::CallIntrinsicOp>(op))
    name = call.getIntrin();
  else if (auto call = dyn_cast<LLVM::CallOp>(op))
    name = getLibraryFunction(call);
  LaneFunction function = findIntegerFunction(name);
  if (!function)
    function = findFloatFunction(name);
  if (!function || op->getNumResults() != 1 || op->getNumOperands() == 0 ||
      op->getNumOperands() > 3)
    return std::nullopt;

  Type source = op->getOperand(0).getType(), type = op->getResult(0).getType();
  if (isWide(source) || isWide(type))
    return decodeWideArithmetic();
  if (isa<LLVM::ZExtOp>(op))
    return define(getSlots(op->getOperands()));
  if (StringRef flagged = name; flagged.consume_back(".with.overflow")) {
    auto wrapping = findIntegerFunction(("llvm." + flagged.take_back(3)).str());
    Slots slots = computeElementwise(wrapping, source);
    slots.append(computeElementwise(function, source));
    return define(std::move(slots));
  }
  return define(computeElementwise(function, type));
}
