//===- SmallFloats.cpp - Conversions of floats of at most 8 bits ----------===//

#include "SmallFloats.h"

#include "FloatOps.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "tile/Dialect/Tile/IR/NarrowTypes.h"

using namespace mlir;
using namespace tile;
using arith::RoundingMode;
using Is = arith::CmpFPredicate;

namespace {
/// What conversions need to know of a float type. A *code* is the bits of a
/// number without its sign; codes grow with the numbers.
struct Format {
  explicit Format(Type type) {
    const llvm::fltSemantics &semantics =
        cast<FloatType>(type).getFloatSemantics();
    width = type.getIntOrFloatBitWidth();
    fractionBits = APFloat::semanticsPrecision(semantics) - 1;
    minExponent = APFloat::semanticsMinExponent(semantics);
    maxExponent = APFloat::semanticsMaxExponent(semantics);
    isSigned = APFloat::semanticsHasSignedRepr(semantics);
    APFloat largest = APFloat::getLargest(semantics);
    maxNumber = largest.convertToDouble();
    maxCode = largest.bitcastToAPInt().getZExtValue();
  }

  /// A NaN, if the type has one.
  Bits getLastCode() const { return lowBits(width - isSigned); }
  /// An infinity, or else a NaN, or else the greatest number.
  Bits getOverflowCode() const { return std::min(maxCode + 1, getLastCode()); }

  unsigned width, fractionBits;
  int minExponent, maxExponent;
  bool isSigned;
  double maxNumber;
  Bits maxCode;
};
} // namespace

//===----------------------------------------------------------------------===//
// Widening
//===----------------------------------------------------------------------===//

static uint32_t inBothHalves(uint32_t half) { return repeatInLanes(half, 16); }

/// Moves the bits to the places that they have in `to`, and multiplies by the
/// difference of the biases, which is right for subnormals too.
static Int widenByShifting(Emitter &emitter, ArrayRef<Field> pair, Type from,
                           Type to) {
  Format narrow(from), wide(to);
  unsigned codeBits = narrow.width - 1;
  unsigned place = wide.fractionBits - narrow.fractionBits;
  Int top = gatherFields(emitter, pair, 16, 16 - narrow.width);
  if (place + codeBits == 15)
    return top & inBothHalves(lowBits(narrow.width) << place);

  Int code = (top >> (15 - codeBits - place)) &
             inBothHalves(lowBits(codeBits) << place);
  if (narrow.maxCode < narrow.getLastCode()) {
    // Only a NaN carries into the exponent's bits that the narrow type lacks.
    Int carry =
        (code + inBothHalves(bit(place))) & inBothHalves(bit(place + codeBits));
    code = code | carry * lowBits(15 - place - codeBits);
  }
  Value biased = toVector(
      emitter, maskAndFlip(emitter, top, inBothHalves(0x8000), code), to);
  Value factor = emitter.create<arith::ConstantOp>(DenseElementsAttr::get(
      cast<ShapedType>(biased.getType()),
      emitter.builder.getFloatAttr(
          to, std::ldexp(1.0, narrow.minExponent - wide.minExponent))));
  return toWord(emitter, emitter.create<arith::MulFOp>(biased, factor));
}

/// Widens the half word of fp4 that starts at `head`. Its four codes are the
/// selector of a prmt, which looks up one byte of each result.
static std::array<Value, 2> widenByTable(Emitter &emitter, const Field &head,
                                         FloatType to) {
  uint64_t lowBytes = 0, highBytes = 0;
  for (unsigned code : llvm::seq(8)) {
    APFloat number(APFloat::Float4E2M1FN(), APInt(4, code));
    bool losesInfo = false;
    number.convert(to.getFloatSemantics(), APFloat::rmTowardZero, &losesInfo);
    uint64_t bits = number.bitcastToAPInt().getZExtValue();
    lowBytes |= (bits & 0xff) << 8 * code;
    highBytes |= (bits >> 8) << 8 * code;
  }

  Int word = emitter.wrap(head.word);
  Int codes = (word & 0x77777777) >> head.first;
  auto lookUp = [&](uint64_t table) {
    return table ? permuteBytes(emitter, emitter.i32(table),
                                emitter.i32(table >> 32), codes)
                 : emitter.i32(0);
  };
  Int signs = permuteBytes(emitter, word << 4, word,
                           emitter.i32(head.first ? 0x7362 : 0x5140));
  Int low = lookUp(lowBytes);
  Int high = maskAndFlip(emitter, signs, 0x80808080, lookUp(highBytes));
  return {permuteBytes(emitter, low, high, emitter.i32(0x5140)),
          permuteBytes(emitter, low, high, emitter.i32(0x7362))};
}

/// The word and the first bit of each of two fields.
using Places = std::tuple<Value, unsigned, Value, unsigned>;

static Places getPlaces(ArrayRef<Field> pair) {
  return {pair.front().word, pair.front().first, pair.back().word,
          pair.back().first};
}

/// Widens those pairs of fp4 `fields` that fill half a word with another pair.
/// For no others does a table pay.
static DenseMap<Places, Value>
widenHalfWords(Emitter &emitter, ArrayRef<Field> fields, FloatType to) {
  DenseSet<Places> pairs;
  DenseMap<Places, Value> results;
  for (; fields.size() >= 2; fields = fields.drop_front(2)) {
    pairs.insert(getPlaces(fields.take_front(2)));
    Field head = {fields[0].word, fields[0].first / 16 * 16, fields[0].width};
    Places low = {head.word, head.first, head.word, head.first + 4};
    Places high = {head.word, head.first + 8, head.word, head.first + 12};
    if (!pairs.contains(low) || !pairs.contains(high) || results.contains(low))
      continue;
    std::array<Value, 2> words = widenByTable(emitter, head, to);
    results[low] = words[0];
    results[high] = words[1];
  }
  return results;
}

/// E8M0 is the exponent of a bf16. Its least and its last code also need the
/// top bit of the fraction, to be 2^-127 and a NaN.
static Int widenExponents(Emitter &emitter, ArrayRef<Field> pair) {
  Int power = (gatherFields(emitter, pair, 16, 8) & inBothHalves(0xff00)) >> 1;
  Int isLast = power + inBothHalves(0x0080);
  Int isLeast = (power + inBothHalves(0x7f80)) ^ -1;
  return power | (((isLast | isLeast) >> 9) & inBothHalves(0x0040));
}

static Int widenByCvt(Emitter &emitter, ArrayRef<Field> pair, Type from) {
  Builder &builder = emitter.builder;
  Value bytes = emitter.create<LLVM::BitcastOp>(
      VectorType::get(2, builder.getI8Type()),
      Value(gatherFields(emitter, pair, 8, 0).resize(16)));
  return toWord(emitter, emitter.create<NVVM::ConvertF8x2ToF16x2Op>(
                             VectorType::get(2, builder.getF16Type()), bytes,
                             /*relu=*/false, from));
}

/// Widens small floats to a 16-bit type that holds them all: `wanted`, if that
/// is as cheap as another.
static Fragment widen(Emitter &emitter, const Target &target,
                      const Fragment &source, ArrayRef<Bits> offsets,
                      Type wanted) {
  Type from = source.getElementType(), to = emitter.builder.getF16Type();
  bool isExponent = isa<Float8E8M0FNUType>(from);
  if (isExponent || (isa<Float4E2M1FNType>(from) && !wanted.isF16()))
    to = emitter.builder.getBF16Type();

  SmallVector<Field> fields = findFields(emitter, source, offsets);
  DenseMap<Places, Value> lookedUp;
  if (isa<Float4E2M1FNType>(from))
    lookedUp = widenHalfWords(emitter, fields, cast<FloatType>(to));
  SmallVector<Value> words;
  for (size_t first = 0; first < fields.size(); first += 2) {
    ArrayRef<Field> pair = ArrayRef(fields).drop_front(first).take_front(2);
    if (Value known = lookedUp.lookup(getPlaces(pair)))
      words.push_back(known);
    else if (isExponent)
      words.push_back(widenExponents(emitter, pair));
    else if (isa<Float8E4M3FNType>(from) && target.hasFp8Mma())
      words.push_back(widenByCvt(emitter, pair, from));
    else
      words.push_back(widenByShifting(emitter, pair, from, to));
  }
  Fragment result(emitter, to);
  result.setWords(offsets, words);
  return result;
}

//===----------------------------------------------------------------------===//
// Narrowing
//===----------------------------------------------------------------------===//

/// Two f32s as the low bytes of a word. The instruction saturates, so a number
/// that overflows is then moved on to the next code.
static Int narrowByCvt(Emitter &emitter, Value low, Value high, Type to) {
  Format format(to);
  Int word = emitter.wrap(emitter.create<NVVM::ConvertF32x2ToF8x2Op>(
      emitter.builder.getI16Type(), high, low, NVVM::FPRoundingMode::RN,
      NVVM::SaturationMode::SATFINITE, /*relu=*/false, to));
  word = word.resize(32);
  double tie = format.maxNumber +
               std::ldexp(0.5, format.maxExponent - int(format.fractionBits));
  for (auto [number, step] : {std::pair(low, 1), std::pair(high, 256)}) {
    Int overflows = compare(emitter, emitter.create<math::AbsFOp>(number),
                            format.maxCode % 2 ? Is::OGE : Is::OGT,
                            getFloat(emitter, number.getType(), tie));
    word = emitter.wrap(emitter.select(overflows, word + step, word));
  }
  return word;
}

/// The bits of `number` in the type `to`. Adding a power of two whose last
/// place is that of the result makes the hardware round. The other modes then
/// correct its choice.
static Int narrowByAdding(Emitter &emitter, Value number, Type to,
                          RoundingMode rounding) {
  Type type = number.getType();
  Format narrow(to), wide(type);
  auto power = [&](int exponent) {
    return getFloat(emitter, type, std::ldexp(1.0, exponent));
  };
  auto select = [&](Int condition, Int ifTrue, Int ifFalse) {
    return emitter.wrap(emitter.select(condition, ifTrue, ifFalse));
  };
  Int bits = emitter.toBits(number);
  auto constant = [&](Bits code) {
    return emitter.constant(bits.getType(), code);
  };

  Value absolute = emitter.create<math::AbsFOp>(number);
  Value magnitude =
      emitter.create<arith::MinNumFOp>(absolute, power(narrow.maxExponent + 1));
  Value normal =
      emitter.create<arith::MaxNumFOp>(magnitude, power(narrow.minExponent));
  // E8M0 has neither subnormals nor a zero.
  if (!narrow.isSigned)
    magnitude = normal;
  Int binade = emitter.toBits(normal) & ~lowBits(wide.fractionBits);
  auto scaleBinade = [&](int exponent) {
    return binade + int64_t(exponent) * int64_t(bit(wide.fractionBits));
  };
  unsigned dropped = wide.fractionBits - narrow.fractionBits;
  Int offset = scaleBinade(dropped);
  Value sum =
      emitter.create<arith::AddFOp>(magnitude, emitter.fromBits(offset, type));
  Int code = emitter.toBits(sum) - offset - int(!narrow.isSigned) +
             ((binade - emitter.toBits(power(narrow.minExponent))) >> dropped);

  Value nearest =
      emitter.create<arith::SubFOp>(sum, emitter.fromBits(offset, type));
  Int limit = constant(narrow.getOverflowCode());
  if (rounding == RoundingMode::to_nearest_away) {
    Value half =
        emitter.fromBits(scaleBinade(-1 - int(narrow.fractionBits)), type);
    Value lost = emitter.create<arith::SubFOp>(magnitude, nearest);
    code = select(compare(emitter, lost, Is::OEQ, half), code + 1, code);
  } else if (rounding != RoundingMode::to_nearest_even) {
    Int isPositive = narrow.isSigned ? bits.sge(0) : emitter.i1(true);
    Int goesOut = roundsAwayFromZero(emitter, rounding, isPositive);
    code = select(
        goesOut,
        select(compare(emitter, nearest, Is::OLT, magnitude), code + 1, code),
        select(compare(emitter, nearest, Is::OGT, magnitude), code - 1, code));
    Int isInfinite =
        compare(emitter, absolute, Is::OEQ, getFloat(emitter, type, INFINITY));
    limit = select(goesOut | isInfinite, limit, constant(narrow.maxCode));
  }
  code = emitter.wrap(emitter.create<arith::MinUIOp>(code, limit));
  if (narrow.isSigned)
    code =
        code | ((bits >> (wide.width - narrow.width)) & bit(narrow.width - 1));
  return select(compare(emitter, number, Is::UNO, number),
                constant(narrow.getLastCode()), code);
}

/// Rounds f32s or f64s to the small float `to`.
static Fragment narrow(Emitter &emitter, const Target &target,
                       const Fragment &source, ArrayRef<Bits> offsets, Type to,
                       RoundingMode rounding) {
  bool hasCvt = target.hasFp8Mma() && isFp8(to) &&
                source.getElementType().isF32() &&
                rounding == RoundingMode::to_nearest_even;
  Fragment result(emitter, to);
  for (size_t first = 0; first < offsets.size(); first += hasCvt ? 2 : 1) {
    ArrayRef<Bits> some = offsets.drop_front(first).take_front(hasCvt ? 2 : 1);
    Value number = source.get(some.front());
    Value word = hasCvt
                     ? narrowByCvt(emitter, number, source.get(some.back()), to)
                     : narrowByAdding(emitter, number, to, rounding).resize(32);
    result.setWords(some, word);
  }
  return result;
}

//===----------------------------------------------------------------------===//
// Any to any
//===----------------------------------------------------------------------===//

/// Converts between floats that LLVM has.
static Fragment resize(Emitter &emitter, const Fragment &source,
                       ArrayRef<Bits> offsets, Type to) {
  if (source.getElementType() == to)
    return source;
  Fragment result(emitter, to);
  for (Bits offset : offsets)
    result.set(offset, resizeFloat(emitter, source.get(offset), to));
  return result;
}

Fragment tile::convertSmallFloats(Emitter &emitter, const Target &target,
                                  const Fragment &source,
                                  ArrayRef<Bits> offsets, Type type,
                                  RoundingMode rounding) {
  Fragment wide = isSmallFloat(source.getElementType())
                      ? widen(emitter, target, source, offsets, type)
                      : source;
  if (!isSmallFloat(type))
    return resize(emitter, wide, offsets, type);
  // The range of E8M0 leaves an f32 no room for the offset that rounds it.
  Builder &builder = emitter.builder;
  Type exact = wide.getElementType().isF64() || isa<Float8E8M0FNUType>(type)
                   ? Type(builder.getF64Type())
                   : Type(builder.getF32Type());
  return narrow(emitter, target, resize(emitter, wide, offsets, exact), offsets,
                type, rounding);
}
