//===- Emitter.cpp - Writing per-thread code ------------------------------===//

#include "Emitter.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"
#include "tile/Dialect/Tile/IR/Kernel.h"
#include "tile/Hardware/Wavefronts.h"

#include <map>

using namespace mlir;
using namespace tile;
using Predicate = arith::CmpIPredicate;

//===----------------------------------------------------------------------===//
// Int
//===----------------------------------------------------------------------===//

static unsigned getIntegerWidth(Type type) {
  return type.isIndex() ? 64 : type.getIntOrFloatBitWidth();
}

unsigned Int::getWidth() const { return getIntegerWidth(getType()); }

std::optional<uint64_t> Int::getConstant() const {
  APInt constant;
  if (matchPattern(value, m_ConstantInt(&constant)))
    return constant.getZExtValue();
  return std::nullopt;
}

template <typename Op, typename... Flags>
Int Int::combine(Operand other, Flags... flags) const {
  Value left = value;
  Value right =
      other.value ? other.value : emitter->constant(getType(), other.number);
  // Folders look for a constant on the right.
  if (Op::template hasTrait<OpTrait::IsCommutative>() && getConstant())
    std::swap(left, right);
  return emitter->wrap(emitter->fold<Op>(flags..., left, right));
}

Int Int::operator+(Operand x) const { return combine<arith::AddIOp>(x); }
Int Int::operator-(Operand x) const { return combine<arith::SubIOp>(x); }
Int Int::operator*(Operand x) const { return combine<arith::MulIOp>(x); }
Int Int::operator&(Operand x) const { return combine<arith::AndIOp>(x); }
Int Int::operator|(Operand x) const { return combine<arith::OrIOp>(x); }
Int Int::operator^(Operand x) const { return combine<arith::XOrIOp>(x); }
Int Int::operator<<(Operand x) const { return combine<arith::ShLIOp>(x); }
Int Int::operator>>(Operand x) const { return combine<arith::ShRUIOp>(x); }
Int Int::operator/(Operand x) const { return combine<arith::DivUIOp>(x); }
Int Int::operator%(Operand x) const { return combine<arith::RemUIOp>(x); }

Int Int::shift(int distance) const {
  return distance >= 0 ? *this << distance : *this >> -distance;
}

Int Int::eq(Operand x) const {
  return combine<arith::CmpIOp>(x, Predicate::eq);
}
Int Int::ne(Operand x) const {
  return combine<arith::CmpIOp>(x, Predicate::ne);
}
Int Int::ult(Operand x) const {
  return combine<arith::CmpIOp>(x, Predicate::ult);
}
Int Int::sle(Operand x) const {
  return combine<arith::CmpIOp>(x, Predicate::sle);
}
Int Int::sge(Operand x) const {
  return combine<arith::CmpIOp>(x, Predicate::sge);
}

Int Int::clamp(Operand low, Operand high) const {
  return combine<arith::MaxSIOp>(low).combine<arith::MinSIOp>(high);
}

Int Int::resize(unsigned width) const {
  Type type = emitter->builder.getIntegerType(width);
  if (type == getType())
    return *this;
  return emitter->wrap(width > getType().getIntOrFloatBitWidth()
                           ? emitter->fold<arith::ExtUIOp>(type, value)
                           : emitter->fold<arith::TruncIOp>(type, value));
}

Int Int::extend() const {
  if (getType().isInteger(64))
    return *this;
  return emitter->wrap(
      emitter->fold<arith::ExtSIOp>(emitter->builder.getI64Type(), value));
}

Int Int::apply(const BitMatrix &matrix) const {
  // The entries of one diagonal all move by the same distance.
  std::map<int, Bits> diagonals;
  for (auto [from, column] : llvm::enumerate(matrix))
    for (Bits left = column; left; left &= left - 1)
      diagonals[llvm::countr_zero(left) - int(from)] |= bit(from);

  Int result = emitter->i32(0);
  for (auto [distance, mask] : diagonals)
    result = result ^ (*this & mask).shift(distance);
  return result;
}

//===----------------------------------------------------------------------===//
// Emitter
//===----------------------------------------------------------------------===//

Int Emitter::constant(Type type, int64_t number) {
  APInt bits = APInt(64, number).trunc(getIntegerWidth(type));
  return wrap(create<arith::ConstantOp>(builder.getIntegerAttr(type, bits)));
}

Int Emitter::fromIndex(OpFoldResult index) {
  if (auto value = dyn_cast<Value>(index))
    return toBits(value);
  return i64(cast<IntegerAttr>(cast<Attribute>(index)).getInt());
}

Int Emitter::toBits(Value element) {
  Type type = element.getType();
  if (type.isIndex())
    return wrap(fold<arith::IndexCastOp>(builder.getI64Type(), element));
  if (type.isInteger())
    return wrap(element);
  return wrap(fold<arith::BitcastOp>(
      builder.getIntegerType(type.getIntOrFloatBitWidth()), element));
}

Value Emitter::fromBits(Int bits, Type elementType) {
  if (elementType.isIndex())
    return fold<arith::IndexCastUIOp>(elementType, Value(bits));
  Value exact = bits.resize(elementType.getIntOrFloatBitWidth());
  return elementType.isInteger() ? exact
                                 : fold<arith::BitcastOp>(elementType, exact);
}

Value Emitter::select(Int condition, Value ifTrue, Value ifFalse) {
  return fold<arith::SelectOp>(Value(condition), ifTrue, ifFalse);
}

Type Emitter::getPointerType(unsigned addressSpace) {
  return LLVM::LLVMPointerType::get(builder.getContext(), addressSpace);
}

Value Emitter::advance(Value pointer, Int bytes) {
  if (bytes.getConstant() == 0)
    return pointer;
  return create<LLVM::GEPOp>(pointer.getType(), builder.getI8Type(), pointer,
                             ValueRange{Value(bytes)});
}

Int Emitter::getThread() {
  Operation *scope = builder.getBlock()->getParentOp();
  auto range = LLVM::ConstantRangeAttr::get(
      builder.getContext(), 32, 0, getNumWarps(scope) * getWarpSize(scope));
  return wrap(create<NVVM::ThreadIdXOp>(builder.getI32Type(), range));
}

Int Emitter::isActive(Bits idleThreadBits) {
  return idleThreadBits ? (getThread() & idleThreadBits).eq(0) : i1(true);
}

void Emitter::barrier() { create<NVVM::Barrier0Op>(); }

void Emitter::syncWarp() { create<NVVM::SyncWarpOp>(Value(i32(kAllLanes))); }

Value Emitter::shuffle(NVVM::ShflKind kind, Value word, Int lane) {
  return create<NVVM::ShflOp>(word.getType(), Value(i32(kAllLanes)), word,
                              Value(lane), Value(i32(kWarpSize - 1)), kind,
                              UnitAttr());
}

LLVM::InlineAsmOp Emitter::emitPTX(PtxEffect effect, Type result,
                                   const Twine &text, const Twine &constraints,
                                   ValueRange operands) {
  StringRef clobbers = effect == PtxEffect::WritesMemory ? ",~{memory}" : "";
  return create<LLVM::InlineAsmOp>(
      result, operands, builder.getStringAttr(text),
      builder.getStringAttr(constraints + clobbers),
      effect == PtxEffect::None ? UnitAttr() : builder.getUnitAttr(),
      /*is_align_stack=*/UnitAttr(), LLVM::TailCallKindAttr(),
      LLVM::AsmDialectAttr(), ArrayAttr());
}

void Emitter::emitIf(Int condition, function_ref<void()> then,
                     function_ref<void()> otherwise) {
  auto run = [](function_ref<void()> body) {
    if (body)
      body();
    return Values();
  };
  emitChoice(
      condition, {}, [&] { return run(then); }, [&] { return run(otherwise); });
}

Emitter::Values Emitter::emitChoice(Int condition, TypeRange types,
                                    function_ref<Values()> then,
                                    function_ref<Values()> otherwise) {
  if (std::optional<uint64_t> known = condition.getConstant())
    return *known ? then() : otherwise();
  auto choice = create<scf::IfOp>(types, Value(condition),
                                  /*addThenBlock=*/false,
                                  /*addElseBlock=*/false);
  OpBuilder::InsertionGuard guard(builder);
  builder.createBlock(&choice.getThenRegion());
  create<scf::YieldOp>(then());
  builder.createBlock(&choice.getElseRegion());
  create<scf::YieldOp>(otherwise());
  return choice.getResults();
}

void Emitter::emitLoop(int64_t count, function_ref<void(Int)> body) {
  emitLoop(count, {}, [&](Int counter, ValueRange) {
    body(counter);
    return Values();
  });
}

Emitter::Values Emitter::emitLoop(int64_t count, ValueRange carried,
                                  function_ref<Values(Int, ValueRange)> body) {
  if (count == 1)
    return body(i32(0), carried);
  auto loop = create<scf::ForOp>(
      Value(i32(0)), Value(i32(count)), Value(i32(1)), carried,
      [](OpBuilder &, Location, Value, ValueRange) {});
  MLIRContext *context = builder.getContext();
  auto rolled = LLVM::LoopUnrollAttr::get(
      context, /*disable=*/builder.getBoolAttr(true), {}, {}, {}, {}, {}, {});
  loop->setAttr("loop_annotation", LLVM::LoopAnnotationAttr::get(
                                       context, {}, {}, {}, rolled, {}, {}, {},
                                       {}, {}, {}, {}, {}, {}, {}, {}));
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToStart(loop.getBody());
  create<scf::YieldOp>(
      body(wrap(loop.getInductionVar()), loop.getRegionIterArgs()));
  return loop.getResults();
}

//===----------------------------------------------------------------------===//
// Elements
//===----------------------------------------------------------------------===//

Int Elements::getIndex(unsigned dim, Bits first) {
  int64_t wanted = shape.unpack(first, dim);
  if (auto found = indices.find({dim, wanted}); found != indices.end())
    return found->second;

  // Where XOR is addition it is written so, for the constant to reach an
  // instruction's immediate.
  int64_t shared = wanted & shape.unpack(map.getSupport(), dim);
  Int result;
  if (wanted == 0)
    result = index.apply(map.map([&](Bits c) { return shape.unpack(c, dim); }));
  else if (wanted == shared)
    result = getIndex(dim, 0) ^ shared;
  else
    result = getIndex(dim, shape.pack(dim, shared)) + (wanted - shared);
  return indices[{dim, wanted}] = result;
}

Int Elements::getRowMajorIndex(Bits first) {
  Int place = emitter.i32(0);
  for (unsigned dim : llvm::seq(shape.getRank()))
    place = place * shape[dim] + getIndex(dim, first);
  return place;
}

Int Elements::isElement(Bits first) {
  Int result = emitter.i1(true);
  for (unsigned dim : llvm::seq(shape.getRank()))
    if (shape.unpack(first | map.getSupport(), dim) >= shape[dim])
      result = result & getIndex(dim, first).ult(shape[dim]);
  return result;
}
