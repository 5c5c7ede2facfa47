//===- Casts.cpp - Casts from and to narrow types -------------------------===//
//
// These patterns make a word of results at a time. A cast that none of them
// takes is lowered element by element.
//
//===----------------------------------------------------------------------===//

#include "FloatOps.h"
#include "Patterns.h"
#include "SmallFloats.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "tile/Dialect/Tile/IR/Layouts.h"
#include "tile/Dialect/Tile/IR/NarrowTypes.h"
#include "tile/Plan/Bitcast.h"

using namespace mlir;
using namespace tile;

//===----------------------------------------------------------------------===//
// Integers
//===----------------------------------------------------------------------===//

/// One word of integers of `laneBits`, widened from `fields`.
static Int extendIntegers(Emitter &emitter, ArrayRef<Field> fields,
                          unsigned laneBits, bool isSigned) {
  unsigned width = fields.front().width;
  Int lanes = gatherFields(emitter, fields, laneBits, 0);
  uint32_t mask = repeatInLanes(lowBits(width), laneBits);
  if (!isSigned)
    return lanes & mask;
  // A product copies each sign to the bits above it, and carries nothing.
  Int signs = lanes & repeatInLanes(bit(width - 1), laneBits);
  return maskAndFlip(emitter, lanes, mask,
                     signs * (lowBits(laneBits - width) << 1));
}

/// One word of the low `width` bits of `fields`. Those that take the same place
/// in their bytes move together.
static Int truncateIntegers(Emitter &emitter, ArrayRef<Field> fields,
                            unsigned width) {
  unsigned perByte = 8 / width;
  Int word = emitter.i32(0);
  for (unsigned place : llvm::seq(std::min<size_t>(perByte, fields.size()))) {
    SmallVector<Field, 4> column;
    for (size_t index = place; index < fields.size(); index += perByte)
      column.push_back({fields[index].word, fields[index].first, width});
    word = word | ((gatherFields(emitter, column, 8, 0) << place * width) &
                   repeatInLanes(lowBits(width) << place * width, 8));
  }
  return word;
}

/// One word of floats of `type`, from the integers in `fields`. An integer is
/// put into the fraction of a power of two whose last place is 1, and that
/// power is then subtracted. Flipping its sign first makes a signed one
/// positive.
static Int convertIntegers(Emitter &emitter, ArrayRef<Field> fields,
                           FloatType type, bool isSigned) {
  unsigned width = fields.front().width, laneBits = type.getWidth();
  unsigned fractionBits = type.getFPMantissaWidth() - 1;
  auto encode = [&](Bits number) {
    APInt bits = emitter.builder.getFloatAttr(type, double(number))
                     .getValue()
                     .bitcastToAPInt();
    return emitter.i32(repeatInLanes(bits.getZExtValue(), laneBits));
  };
  auto subtract = [&](Int left, Int right) {
    return toWord(
        emitter, emitter.create<arith::SubFOp>(toVector(emitter, left, type),
                                               toVector(emitter, right, type)));
  };

  if (width > fractionBits) {
    // The top bit of a byte does not fit a bf16. It doubles what is subtracted.
    Int lanes = gatherFields(emitter, fields, laneBits, 0);
    Int low = maskAndFlip(emitter, lanes, 0x007f007f, encode(128));
    Int top =
        maskAndFlip(emitter, lanes, 0x00800080, encode(isSigned ? 128 : 256));
    return subtract(low, isSigned ? top : subtract(top, encode(128)));
  }

  // A smaller power takes fields where they are, which saves a shift.
  unsigned position = fields.front().first % 8;
  if (fields.back().first % 8 != position || position + width > fractionBits)
    position = 0;
  Int offset =
      encode(bit(fractionBits - position) + (isSigned ? bit(width - 1) : 0));
  Int lanes = gatherFields(emitter, fields, laneBits, position);
  uint32_t mask = repeatInLanes(lowBits(width) << position, laneBits);
  return subtract(maskAndFlip(emitter, lanes, mask, offset), offset);
}

//===----------------------------------------------------------------------===//
// Patterns
//===----------------------------------------------------------------------===//

/// Lowers the cast `op` with `makeWord`, which gets the sources of each word.
static Lowered castByWords(Operation *op, ValueRange values, Emitter &emitter,
                           llvm::function_ref<Int(ArrayRef<Field>)> makeWord) {
  Type type = op->getResultTypes().front();
  SmallVector<Bits> offsets = getThreadLayout(type).getLiveRegisters();
  SmallVector<Field> fields = findFields(
      emitter, Fragment::unpack(emitter, op->getOperand(0).getType(), values),
      offsets);
  Fragment result(emitter, getElementTypeOrSelf(type));
  unsigned perWord = 32 / getStorageBits(result.getElementType());
  SmallVector<Value> words;
  for (size_t first = 0; first < fields.size(); first += perWord)
    words.push_back(
        makeWord(ArrayRef(fields).drop_front(first).take_front(perWord)));
  result.setWords(offsets, words);
  return result.pack(type);
}

/// The widths of the elements before and after `op`; zeros if it casts no tile.
static std::pair<unsigned, unsigned> getWidths(Operation *op) {
  auto from = dyn_cast<RankedTensorType>(op->getOperand(0).getType());
  if (!from)
    return {0, 0};
  return {from.getElementTypeBitWidth(),
          cast<ShapedType>(op->getResultTypes()[0]).getElementTypeBitWidth()};
}

template <typename Op>
static Lowered lowerExtension(Op op, Operands<Op> operands, Emitter &emitter,
                              const KernelLowering &) {
  auto [from, to] = getWidths(op);
  if (from < 2 || (to != 8 && to != 16))
    return failure();
  return castByWords(op, operands.getIn(), emitter, [&](auto fields) {
    return extendIntegers(emitter, fields, to, isa<arith::ExtSIOp>(*op));
  });
}

static Lowered lowerTruncation(arith::TruncIOp op,
                               Operands<arith::TruncIOp> operands,
                               Emitter &emitter, const KernelLowering &) {
  auto [from, to] = getWidths(op);
  if (from < 8 || from > 32 || (to != 2 && to != 4))
    return failure();
  return castByWords(op, operands.getIn(), emitter, [&](auto fields) {
    return truncateIntegers(emitter, fields, to);
  });
}

template <typename Op>
static Lowered lowerToFloat(Op op, Operands<Op> operands, Emitter &emitter,
                            const KernelLowering &) {
  auto [from, to] = getWidths(op);
  if (from < 2 || from > 8 || (to != 16 && to != 32))
    return failure();
  auto type = cast<FloatType>(getElementTypeOrSelf(op.getType()));
  return castByWords(op, operands.getIn(), emitter, [&](auto fields) {
    return convertIntegers(emitter, fields, type, isa<arith::SIToFPOp>(*op));
  });
}

template <typename Op>
static Lowered lowerFloatCast(Op op, Operands<Op> operands, Emitter &emitter,
                              const KernelLowering &kernel) {
  if (!isa<RankedTensorType>(op.getType()) || !hasSmallFloats(op))
    return failure();
  Fragment source =
      Fragment::unpack(emitter, op.getIn().getType(), operands.getIn());
  return convertSmallFloats(emitter, kernel.target, source,
                            getThreadLayout(op.getType()).getLiveRegisters(),
                            getElementTypeOrSelf(op.getType()), getRounding(op))
      .pack(op.getType());
}

/// Packed elements of one width are the same words.
static Lowered lowerArithBitcast(arith::BitcastOp op,
                                 Operands<arith::BitcastOp> operands, Emitter &,
                                 const KernelLowering &) {
  if (unsigned width = getWidths(op).first; width == 0 || width >= 32)
    return failure();
  return SmallVector<Value>(operands.getIn());
}

static Lowered lowerBitcast(BitcastOp op, Operands<BitcastOp> operands,
                            Emitter &emitter, const KernelLowering &) {
  RankedTensorType type = op.getSource().getType();
  ThreadLayout from = getThreadLayout(type), to = getThreadLayout(op.getType());
  if (!isFreeBitcast(from, to, op.getDim()))
    return reportUnprepared(op, "its source lies in other threads",
                            "tile-expand-conversions");

  // Each wide element's parts in turn, in the order of the result.
  bool widens = type.getNumElements() > op.getType().getNumElements();
  const ThreadLayout &wide = widens ? to : from, &narrow = widens ? from : to;
  SmallVector<Bits> wholes = wide.getLiveRegisters(), parts;
  for (Bits whole : wholes)
    llvm::append_range(
        parts, getBitcastParts(wide.shape, whole, narrow.shape, op.getDim()));
  Fragment source = Fragment::unpack(emitter, type, operands.getSource());
  Fragment result(emitter, op.getType().getElementType());
  result.setWords(widens ? wholes : parts,
                  source.getWords(widens ? parts : wholes));
  return result.pack(op.getType());
}

/// Computes a pair of 16-bit floats with each instruction.
template <typename Op>
static Lowered lowerPairwise(Op op, Operands<Op> operands, Emitter &emitter,
                             const KernelLowering &) {
  if (getWidths(op).first != 16)
    return failure();
  Type element = getElementTypeOrSelf(op.getType());
  SmallVector<Value> words;
  for (auto [left, right] :
       llvm::zip_equal(operands.getLhs(), operands.getRhs()))
    words.push_back(
        toWord(emitter, emitter.create<Op>(toVector(emitter, left, element),
                                           toVector(emitter, right, element),
                                           op.getFastmathAttr())));
  return words;
}

void tile::populateCastPatterns(LoweringPatterns &patterns) {
  patterns.add(lowerArithBitcast);
  patterns.add(lowerBitcast);
  patterns.add(lowerExtension<arith::ExtSIOp>);
  patterns.add(lowerExtension<arith::ExtUIOp>);
  patterns.add(lowerFloatCast<arith::ExtFOp>);
  patterns.add(lowerFloatCast<arith::TruncFOp>);
  patterns.add(lowerPairwise<arith::AddFOp>);
  patterns.add(lowerPairwise<arith::MulFOp>);
  patterns.add(lowerPairwise<arith::SubFOp>);
  patterns.add(lowerToFloat<arith::SIToFPOp>);
  patterns.add(lowerToFloat<arith::UIToFPOp>);
  patterns.add(lowerTruncation);
}
