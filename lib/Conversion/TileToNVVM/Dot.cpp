//===- Dot.cpp - Lowers dots to mma.sync or to FMAs -----------------------===//

#include "FloatOps.h"
#include "MemoryAccess.h"
#include "Patterns.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "tile/Dialect/Tile/IR/Layouts.h"
#include "tile/Dialect/Tile/IR/NarrowTypes.h"

using namespace mlir;
using namespace tile;

static Value convert(Emitter &emitter, Value number, Type type,
                     bool isUnsigned = false) {
  if (number.getType() == type)
    return number;
  if (type.isIntOrIndex()) {
    Int bits = emitter.toBits(number);
    return emitter.fromBits(isUnsigned ? bits.resize(64) : bits.extend(), type);
  }
  if (number.getType().isInteger())
    return isUnsigned ? Value(emitter.create<arith::UIToFPOp>(type, number))
                      : Value(emitter.create<arith::SIToFPOp>(type, number));
  return resizeFloat(emitter, number, type);
}

/// The bits of an f32 that tensor cores read.
constexpr int32_t kTF32Mask = -(1 << 13);

namespace {
class DotLowering {
public:
  DotLowering(DotOp op, Operands<DotOp> lowered, Emitter &emitter,
              const DotPlan &plan)
      : op(op), emitter(emitter), plan(plan), shape(op.getType().getShape()),
        numTerms(op.getA().getType().getShape().back()),
        operands{
            Fragment::unpack(emitter, op.getA().getType(), lowered.getA()),
            Fragment::unpack(emitter, op.getB().getType(), lowered.getB())},
        sum(Fragment::unpack(emitter, op.getType(), lowered.getC())) {}

  SmallVector<Value> emit() {
    if (plan.mma)
      emitMmas();
    else
      emitFmas();
    return sum.pack(op.getType());
  }

private:
  /// The register of operand `index` with term `k` of the sum in `offset`.
  Bits getRegister(unsigned index, Bits offset, int64_t k) const {
    return getOperandCoordinate(shape, offset, (index ? plan.b : plan.a).shape,
                                index, k);
  }

  void emitFmas();
  Value getFactor(unsigned index, Bits offset, int64_t k);

  void emitMmas();
  SmallVector<Value> emitMma(Bits first, Bits firstSlot, ValueRange partial);
  Value getWord(unsigned index, Bits offset, Bits firstSlot);
  Int isTerm(Bits slot);

  DotOp op;
  Emitter &emitter;
  const DotPlan &plan;
  TileShape shape;
  int64_t numTerms;
  Fragment operands[2];
  Fragment sum;
  /// Operands as instructions take them, by register and term or slot.
  llvm::DenseMap<std::pair<Bits, Bits>, Value> prepared[2];
};
} // namespace

//===----------------------------------------------------------------------===//
// FMAs
//===----------------------------------------------------------------------===//

Value DotLowering::getFactor(unsigned index, Bits offset, int64_t k) {
  Value &factor = prepared[index][{getRegister(index, offset, 0), k}];
  if (factor)
    return factor;
  factor = operands[index].get(getRegister(index, offset, k));
  if (op.getPrecision() == "tf32" && factor.getType().isF32())
    factor =
        emitter.fromBits(emitter.toBits(factor) & kTF32Mask, factor.getType());
  return factor = convert(emitter, factor, sum.getElementType(),
                          index ? op.getUnsignedB() : op.getUnsignedA());
}

void DotLowering::emitFmas() {
  for (int64_t k : llvm::seq(numTerms)) {
    for (Bits offset : plan.firsts) {
      Value a = getFactor(0, offset, k), b = getFactor(1, offset, k);
      if (isa<FloatType>(a.getType()))
        sum.set(offset, emitter.create<LLVM::FMAOp>(a, b, sum.get(offset)));
      else
        sum.set(offset, emitter.wrap(a) * emitter.wrap(b) +
                            emitter.wrap(sum.get(offset)));
    }
  }
}

//===----------------------------------------------------------------------===//
// mma.sync
//===----------------------------------------------------------------------===//
//
// A *slot* is an index into `plan.kRegisters`: the places in a thread that hold
// the terms of one sum.

/// Whether this lane has a term in `slot`, not excess and not a repeat.
Int DotLowering::isTerm(Bits slot) {
  Bits repeats = plan.kRegisters.concat(plan.kLanes).getRedundantColumns();
  if (slot & repeats)
    return emitter.i1(false);
  Elements terms(emitter, TileShape(numTerms), plan.kLanes,
                 emitter.getThread());
  return emitter.isActive(repeats >> plan.kRegisters.size()) &
         terms.isElement(plan.kRegisters.apply(slot));
}

/// The register of mma.sync that starts at `firstSlot`.
Value DotLowering::getWord(unsigned index, Bits offset, Bits firstSlot) {
  Value &word = prepared[index][{getRegister(index, offset, 0), firstSlot}];
  if (word)
    return word;

  // Both operands are zeroed, since either could hold an infinity.
  unsigned bits = getBitWidth(*plan.mma);
  SmallVector<Bits> registers;
  Int mask = emitter.i32(0);
  for (unsigned position : llvm::seq(32 / bits)) {
    Bits slot = firstSlot + position;
    registers.push_back(
        getRegister(index, offset, plan.kRegisters.apply(slot)));
    mask =
        mask | emitter.wrap(emitter.select(
                   isTerm(slot), emitter.i32(lowBits(bits) << position * bits),
                   emitter.i32(0)));
  }
  word = operands[index].getWords(registers).front();
  word = emitter.wrap(word) & mask;
  if (plan.mma == MmaInput::F16)
    word = emitter.create<LLVM::BitcastOp>(
        VectorType::get(2, emitter.builder.getF16Type()), word);
  return word;
}

static NVVM::MMATypes getPtxType(MmaInput input, bool isUnsigned) {
  switch (input) {
  case MmaInput::F16:
    return NVVM::MMATypes::f16;
  case MmaInput::BF16:
    return NVVM::MMATypes::bf16;
  case MmaInput::TF32:
    return NVVM::MMATypes::tf32;
  case MmaInput::I8:
    return isUnsigned ? NVVM::MMATypes::u8 : NVVM::MMATypes::s8;
  case MmaInput::FP8:
    break;
  }
  llvm_unreachable("no type of nvvm.mma.sync");
}

/// `nvvm.mma.sync` lacks the fp8 types, but LLVM has them.
static std::string getFp8Intrinsic(DotOp op) {
  auto getName = [](ShapedType operand) {
    return isa<Float8E4M3FNType>(operand.getElementType()) ? "e4m3" : "e5m2";
  };
  return formatv("llvm.nvvm.mma.m16n8k32.row.col.f32.{0}.{1}.f32",
                 getName(op.getA().getType()), getName(op.getB().getType()));
}

SmallVector<Value> DotLowering::emitMma(Bits first, Bits firstSlot,
                                        ValueRange partial) {
  unsigned bits = getBitWidth(*plan.mma);
  SmallVector<Value> a, b;
  for (Bits slot : {firstSlot, firstSlot + 32 / bits}) {
    a.push_back(getWord(0, first, slot));
    a.push_back(getWord(0, first ^ plan.vector[1], slot));
    b.push_back(getWord(1, first, slot));
  }
  Type sums = getStructOf(partial.front().getType(), partial.size());
  if (plan.mma == MmaInput::FP8) {
    llvm::append_range(a, b);
    llvm::append_range(a, partial);
    StringAttr name = emitter.builder.getStringAttr(getFp8Intrinsic(op));
    return getMembers(
        emitter,
        emitter.create<LLVM::CallIntrinsicOp>(sums, name, a).getResult(0));
  }
  std::optional<NVVM::MMAIntOverflow> overflow;
  if (plan.mma == MmaInput::I8)
    overflow = NVVM::MMAIntOverflow::wrapped;
  return getMembers(
      emitter, emitter.create<NVVM::MmaOp>(
                   sums, a, b, partial, ArrayRef<int64_t>{16, 8, 256 / bits},
                   /*b1Op=*/std::nullopt, overflow,
                   std::array{getPtxType(*plan.mma, op.getUnsignedA()),
                              getPtxType(*plan.mma, op.getUnsignedB())},
                   std::array{NVVM::MMALayout::row, NVVM::MMALayout::col}));
}

void DotLowering::emitMmas() {
  // The instruction sums in 32 bits, whatever the accumulator's type.
  Builder &builder = emitter.builder;
  Type wide = plan.mma == MmaInput::I8 ? Type(builder.getI32Type())
                                       : Type(builder.getF32Type());
  SmallVector<SmallVector<Value>> partials;
  for (Bits first : plan.firsts) {
    partials.emplace_back();
    for (Bits offset : getRegisters(first, plan.vector))
      partials.back().push_back(convert(emitter, sum.get(offset), wide));
  }

  unsigned slotsPerMma = 64 / getBitWidth(*plan.mma);
  Bits varying =
      plan.kLanes.concat(plan.kRegisters.slice(0, llvm::Log2_32(slotsPerMma)))
          .getSupport();
  for (Bits slot = 0; slot < bit(plan.kRegisters.size()); slot += slotsPerMma)
    if (int64_t(plan.kRegisters.apply(slot) & ~varying) < numTerms)
      for (auto [first, partial] : llvm::zip_equal(plan.firsts, partials))
        partial = emitMma(first, slot, partial);

  for (auto [first, partial] : llvm::zip_equal(plan.firsts, partials))
    for (auto [offset, value] :
         llvm::zip_equal(getRegisters(first, plan.vector), partial))
      sum.set(offset, convert(emitter, value, sum.getElementType()));
}

static Lowered lowerDot(DotOp op, Operands<DotOp> operands, Emitter &emitter,
                        const KernelLowering &) {
  if (op.getVia() == "wgmma")
    return reportUnprepared(op, "it goes by wgmma", "tile-overlap-dots");
  if (isa<SharedType>(op.getA().getType()) ||
      isa<SharedType>(op.getB().getType()))
    return reportUnprepared(op, "an operand is a buffer", "tile-select-dots");
  if (isSmallFloat(op.getType().getElementType()))
    return reportUnprepared(op, "it sums floats of at most 8 bits",
                            "tile-decompose-ops");
  DotPlan plan = planDot(op);
  if (!haveSameRegisters(plan.a, getThreadLayout(op.getA().getType())) ||
      !haveSameRegisters(plan.b, getThreadLayout(op.getB().getType())))
    return reportUnprepared(op,
                            "the operands' layouts do not suit the result's",
                            "tile-expand-conversions");
  return DotLowering(op, operands, emitter, plan).emit();
}

void tile::populateDotPatterns(LoweringPatterns &patterns) {
  patterns.add(lowerDot);
}
