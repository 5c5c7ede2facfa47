//===- Dot.cpp - Matrix products on threads -------------------------------===//

#include "tile/Plan/Dot.h"

#include "Instructions.h"
#include "tile/Layout/Subspace.h"

using namespace tile;

unsigned tile::getBitWidth(MmaInput input) {
  if (input == MmaInput::I8 || input == MmaInput::FP8)
    return 8;
  return input == MmaInput::TF32 ? 32 : 16;
}

bool tile::haveSameRegisters(const ThreadLayout &left,
                             const ThreadLayout &right) {
  return left.shape == right.shape && left.lanes == right.lanes &&
         left.warps == right.warps &&
         Subspace(left.registers) == Subspace(right.registers);
}

unsigned tile::getKDim(const TileShape &shape, unsigned index) {
  return shape.getRank() - 1 - index;
}

Bits tile::getOperandCoordinate(const TileShape &accumulator, Bits coordinate,
                                const TileShape &operand, unsigned index,
                                int64_t k) {
  SmallVector<int64_t, 4> indices = accumulator.unpack(coordinate);
  indices[getKDim(operand, index)] = k;
  return operand.pack(indices);
}

/// The directions of `layout` that lie along K alone, as indices along K.
static BitMatrix getAlongK(const TileShape &shape, const BitMatrix &directions,
                           unsigned index) {
  unsigned dim = getKDim(shape, index);
  BitMatrix result;
  for (Bits direction : directions)
    if (direction && !(direction & ~shape.getMask(dim)))
      result.append(shape.unpack(direction, dim));
  return result;
}

/// Which slot of mma.sync takes which term is free, if both operands agree.
static void chooseOrderOfK(DotPlan &plan, unsigned numBits,
                           ArrayRef<const ThreadLayout *> operands) {
  unsigned wordBits = llvm::Log2_32(32 / getBitWidth(*plan.mma));
  for (auto [index, layout] : llvm::enumerate(operands)) {
    if (!layout)
      continue;
    plan.kLanes = getAlongK(layout->shape, layout->lanes.slice(0, 2), index);
    plan.kRegisters = getAlongK(layout->shape, layout->registers, index)
                          .dropRedundantColumns();
    BitMatrix all = plan.kRegisters.concat(plan.kLanes);
    if (plan.kLanes.size() == 2 && plan.kRegisters.size() > wordBits &&
        all.size() == numBits && !all.getRedundantColumns())
      return;
  }
  BitMatrix terms =
      BitMatrix::identity(std::max(numBits, wordBits + 3)).map([&](Bits unit) {
        return unit & lowBits(numBits);
      });
  plan.kLanes = terms.slice(wordBits, 2);
  plan.kRegisters = terms.slice(0, wordBits).concat(terms.slice(wordBits + 2));
}

/// The first register direction within `mask`, or zero.
static Bits findRegister(const ThreadLayout &layout, Bits mask) {
  const Bits *found = llvm::find_if(layout.registers, [&](Bits direction) {
    return direction && !(direction & ~mask);
  });
  return found == layout.registers.end() ? 0 : *found;
}

/// The layout of operand `index`, when its lanes beyond `plan.kLanes` need what
/// `lanes` are in the accumulator, and its other registers what `registers`
/// are.
static ThreadLayout getOperand(const ThreadLayout &accumulator,
                               const DotPlan &plan, unsigned index, int64_t k,
                               const BitMatrix &registers,
                               const BitMatrix &lanes) {
  SmallVector<int64_t, 4> extents(accumulator.shape.getExtents());
  extents[getKDim(accumulator.shape, index)] = k;
  TileShape shape(extents);
  auto project = [&](Bits direction) {
    return getOperandCoordinate(accumulator.shape, direction, shape, index, 0);
  };
  auto alongK = [&](Bits term) {
    return shape.pack(getKDim(shape, index), term);
  };

  // Registers take the order in which mma.sync reads them.
  unsigned wordBits = plan.mma ? llvm::Log2_32(32 / getBitWidth(*plan.mma)) : 0;
  BitMatrix terms = plan.kRegisters.map(alongK);
  BitMatrix all = terms.slice(0, wordBits)
                      .concat(plan.vector.slice(1).map(project))
                      .concat(terms.slice(wordBits))
                      .concat(registers.map(project));
  return {shape, all.dropRedundantColumns(),
          plan.kLanes.map(alongK).concat(lanes.map(project)),
          accumulator.warps.map(project)};
}

DotPlan tile::planDot(const ThreadLayout &accumulator, int64_t k,
                      std::optional<MmaInput> input, const ThreadLayout *a,
                      const ThreadLayout *b) {
  const TileShape &shape = accumulator.shape;
  Bits alongM = shape.getMask(shape.getRank() - 2);
  Bits alongN = shape.getMask(shape.getRank() - 1);
  BitMatrix columnLanes = accumulator.lanes.slice(0, 2);
  BitMatrix rowLanes = accumulator.lanes.slice(2);
  unsigned kBits = llvm::Log2_64_Ceil(k);

  DotPlan plan;
  if (input && accumulator.getWarpSize() == kWarpSize &&
      !(columnLanes.getSupport() & ~alongN) &&
      !(rowLanes.getSupport() & ~alongM))
    plan.mma = input;
  else if (input)
    plan.refusal = "mma.sync needs an accumulator whose warps are 8 lanes "
                   "along M by 4 along N, with N the faster";

  if (!plan.mma) {
    plan.kRegisters = BitMatrix::identity(kBits);
    plan.firsts = accumulator.getLiveRegisters();
    plan.a = getOperand(accumulator, plan, 0, k, accumulator.registers,
                        accumulator.lanes);
    plan.b = getOperand(accumulator, plan, 1, k, accumulator.registers,
                        accumulator.lanes);
    plan.numInstructions = plan.firsts.size() * k;
    return plan;
  }

  chooseOrderOfK(plan, kBits, {a, b});
  plan.vector = {findRegister(accumulator, alongN),
                 findRegister(accumulator, alongM)};
  BitMatrix others = Subspace(plan.vector).complement(accumulator.registers);
  plan.firsts = getFirsts(accumulator, plan.vector, others);
  plan.a = getOperand(accumulator, plan, 0, k, others, rowLanes);
  plan.b = getOperand(accumulator, plan, 1, k, others,
                      plan.vector.slice(0, 1).concat(columnLanes));
  plan.numInstructions =
      plan.firsts.size() * llvm::divideCeil(k * getBitWidth(*input), 256);
  return plan;
}
