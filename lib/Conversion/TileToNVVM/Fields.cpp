//===- Fields.cpp - Narrow elements within words --------------------------===//

#include "Fields.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/IR/Matchers.h"
#include "tile/Dialect/Tile/IR/Layouts.h"

using namespace mlir;
using namespace tile;

static std::optional<uint64_t> getConstantOperand(Operation *op) {
  APInt constant;
  if (op->getNumOperands() > 1 &&
      matchPattern(op->getOperands().back(), m_ConstantInt(&constant)))
    return constant.getLimitedValue();
  return std::nullopt;
}

/// The origin of `field`, whose word may here have any width. Empty if the
/// field is known to be zero. At most `budget` ops are looked at.
static std::optional<Field> trace(const Field &field, unsigned &budget) {
  Operation *op = field.word.getDefiningOp();
  if (!op || budget == 0)
    return field;
  --budget;
  int width = field.width;
  auto inOperand = [&](unsigned index, int first) -> std::optional<Field> {
    Value operand = op->getOperand(index);
    int size = operand.getType().getIntOrFloatBitWidth();
    if (first + width <= 0 || first >= size)
      return std::nullopt;
    if (first < 0 || first + width > size || size > 32)
      return field;
    return trace({operand, unsigned(first), field.width}, budget);
  };

  if (isa<arith::ExtUIOp, arith::TruncIOp>(op))
    return inOperand(0, field.first);
  if (isa<arith::OrIOp>(op)) {
    std::optional<Field> left = inOperand(0, field.first);
    std::optional<Field> right = inOperand(1, field.first);
    return left && right ? field : left ? left : right;
  }

  std::optional<uint64_t> constant = getConstantOperand(op);
  if (!constant)
    return field;
  if (isa<arith::ShLIOp, arith::ShRUIOp>(op) && *constant < 32)
    return inOperand(0, isa<arith::ShLIOp>(op) ? field.first - *constant
                                               : field.first + *constant);
  if (isa<arith::AndIOp>(op)) {
    Bits kept = *constant >> field.first & lowBits(width);
    if (kept == 0)
      return std::nullopt;
    return kept == lowBits(width) ? inOperand(0, field.first) : field;
  }
  if (auto permute = dyn_cast<NVVM::PermuteOp>(op);
      permute && permute.getMode() == NVVM::PermuteMode::DEFAULT) {
    unsigned byte = *constant >> field.first / 8 * 4 & 0xf;
    if (byte < 8 && field.first % 8 + width <= 8)
      return inOperand(byte / 4, byte % 4 * 8 + field.first % 8);
  }
  return field;
}

SmallVector<Field> tile::findFields(Emitter &emitter, const Fragment &fragment,
                                    ArrayRef<Bits> offsets) {
  constexpr unsigned kMaxTracedOps = 128;
  unsigned width = getStorageBits(fragment.getElementType());
  SmallVector<Value> words = fragment.getWords(offsets);
  llvm::SmallDenseMap<Value, Value> extended;
  SmallVector<Field> fields;
  for (unsigned index : llvm::seq<unsigned>(offsets.size())) {
    Field field = {words[index * width / 32], index * width % 32, width};
    unsigned budget = kMaxTracedOps;
    // A field that straddles two bytes is no use to prmt.
    if (std::optional<Field> origin = trace(field, budget);
        origin && origin->first % width == 0)
      field = *origin;
    Value &word = extended[field.word];
    if (!word)
      word = emitter.wrap(field.word).resize(32);
    fields.push_back({word, field.first, width});
  }
  return fields;
}

Int tile::permuteBytes(Emitter &emitter, Value low, Value high,
                       Value selector) {
  return emitter.wrap(emitter.create<NVVM::PermuteOp>(
      low.getType(), low, high, selector, NVVM::PermuteMode::DEFAULT));
}

namespace {
/// A byte of `word` moved by `shift` bits, and its place in a new word.
struct Byte {
  Value word;
  int shift;
  unsigned from, to;
};
} // namespace

static Int gatherBytes(Emitter &emitter, ArrayRef<Byte> bytes) {
  auto permute = [&](Value low, Value high, unsigned selector) {
    return permuteBytes(emitter, low, high, emitter.i32(selector));
  };
  SmallVector<std::pair<Value, int>, 4> sources;
  unsigned selector = 0;
  for (const Byte &byte : bytes) {
    std::pair source(byte.word, byte.shift);
    if (!llvm::is_contained(sources, source))
      sources.push_back(source);
    selector |= (byte.from + (source == sources.front() ? 0 : 4))
                << 4 * byte.to;
  }
  // More than two bytes are those of lanes of 8 bits, in order.
  if (sources.size() > 2)
    return permute(gatherBytes(emitter, bytes.take_front(2)),
                   gatherBytes(emitter, bytes.drop_front(2)), 0x7610);
  auto emit = [&](std::pair<Value, int> source) {
    return emitter.wrap(source.first).shift(source.second);
  };
  return permute(emit(sources.front()), emit(sources.back()), selector);
}

Int tile::gatherFields(Emitter &emitter, ArrayRef<Field> fields,
                       unsigned laneBits, unsigned position) {
  const Field &head = fields.front();
  bool areInPlace = true;
  SmallVector<Byte, 4> bytes;
  for (auto [lane, field] : llvm::enumerate(fields)) {
    areInPlace &=
        field.word == head.word && field.first == head.first + lane * laneBits;
    bytes.push_back({field.word, int(position % 8) - int(field.first % 8),
                     field.first / 8,
                     unsigned(lane * laneBits + position) / 8});
  }
  if (areInPlace)
    return emitter.wrap(head.word).shift(int(position) - int(head.first));
  // The copies of a lone byte in a product do not overlap.
  if (auto byte = head.word.getDefiningOp<arith::ExtUIOp>();
      byte && byte.getIn().getType().isInteger(8) && laneBits == 16 &&
      fields.back().word == head.word && head.first <= position)
    return emitter.wrap(head.word) * (bit(position - head.first) |
                                      bit(16 + position - fields.back().first));
  return gatherBytes(emitter, bytes);
}

uint32_t tile::repeatInLanes(uint32_t pattern, unsigned laneBits) {
  return pattern * (lowBits(32) / lowBits(laneBits));
}

Int tile::maskAndFlip(Emitter &emitter, Int word, uint32_t mask, Int other) {
  auto assembly = emitter.emitPTX(PtxEffect::None, word.getType(),
                                  "lop3.b32 $0, $1, $2, $3, 0x6a;", "=r,r,r,r",
                                  {word, emitter.i32(mask), other});
  return emitter.wrap(assembly.getRes());
}

Value tile::toVector(Emitter &emitter, Value word, Type elementType) {
  if (elementType.isF32())
    return emitter.fromBits(emitter.wrap(word), elementType);
  return emitter.fold<LLVM::BitcastOp>(
      VectorType::get(32 / elementType.getIntOrFloatBitWidth(), elementType),
      word);
}

Int tile::toWord(Emitter &emitter, Value vector) {
  if (vector.getType().isF32())
    return emitter.toBits(vector);
  return emitter.wrap(
      emitter.fold<LLVM::BitcastOp>(emitter.builder.getI32Type(), vector));
}
