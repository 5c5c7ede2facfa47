//===- Fragment.cpp - One thread's part of a tile -------------------------===//

#include "Fragment.h"

#include "Fields.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "tile/Dialect/Tile/IR/Layouts.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;
using namespace tile;

static constexpr unsigned kWordBits = 32;

/// `i1` is best left to the predicate registers.
static bool isPacked(Type elementType) {
  return getStorageBits(elementType) < kWordBits && !elementType.isInteger(1);
}

SmallVector<Bits> tile::getRegisters(Bits first, const BitMatrix &vector) {
  SmallVector<Bits> registers = vector.enumerate();
  for (Bits &offset : registers)
    offset ^= first;
  return registers;
}

SmallVector<Type> Fragment::getPackedTypes(Type type) {
  Type element = cast<ShapedType>(type).getElementType();
  uint64_t count = getThreadLayout(type).countLiveRegisters();
  if (!isPacked(element))
    return SmallVector<Type>(count, element);
  return SmallVector<Type>(
      llvm::divideCeil(count * getStorageBits(element), kWordBits),
      IntegerType::get(type.getContext(), kWordBits));
}

Fragment Fragment::unpack(Emitter &emitter, Type type, ValueRange values) {
  Fragment fragment(emitter, cast<ShapedType>(type).getElementType());
  SmallVector<Bits> live = getThreadLayout(type).getLiveRegisters();
  if (isPacked(fragment.elementType))
    fragment.setWords(live, values);
  else
    for (auto [offset, value] : llvm::zip_equal(live, values))
      fragment.set(offset, value);
  return fragment;
}

SmallVector<Value> Fragment::pack(Type type) const {
  SmallVector<Bits> live = getThreadLayout(type).getLiveRegisters();
  if (isPacked(elementType))
    return getWords(live);
  return llvm::to_vector_of<Value>(
      llvm::map_range(live, [&](Bits offset) { return get(offset); }));
}

void Fragment::copy(Bits offset, const Fragment &source, Bits from) {
  if (Slot slot = source.slots.lookup(from); slot.value)
    slots[offset] = slot;
}

Value Fragment::get(Bits offset) const {
  Slot slot = slots.lookup(offset);
  if (!slot.value)
    return emitter->fromBits(emitter->i64(0), elementType);
  if (!slot.position)
    return slot.value;
  // The back end pairs 16-bit arithmetic best when it sees vectors.
  unsigned bits = getStorageBits(elementType);
  if (elementType.getIntOrFloatBitWidth() == 16)
    return emitter->create<LLVM::ExtractElementOp>(
        emitter->create<LLVM::BitcastOp>(VectorType::get(2, elementType),
                                         slot.value),
        Value(emitter->i32(*slot.position)));
  return emitter->fromBits(emitter->wrap(slot.value) >> (*slot.position * bits),
                           elementType);
}

bool Fragment::isWholeWord(ArrayRef<Bits> offsets) const {
  Value whole = slots.lookup(offsets.front()).value;
  return llvm::all_of(llvm::enumerate(offsets), [&](auto entry) {
    Slot slot = slots.lookup(entry.value());
    return slot.value == whole && slot.position == entry.index();
  });
}

std::optional<SmallVector<Fragment::Slot, 4>>
Fragment::getBytes(ArrayRef<Bits> offsets) const {
  unsigned bits = getStorageBits(elementType);
  if (bits >= kWordBits)
    return std::nullopt;
  SmallVector<Slot, 4> bytes;
  for (auto [index, offset] : llvm::enumerate(offsets)) {
    Slot slot = slots.lookup(offset);
    if (!slot.position || *slot.position * bits % 8 != index * bits % 8)
      return std::nullopt;
    unsigned first = *slot.position * bits / 8;
    if (index * bits % 8 == 0)
      for (unsigned byte : llvm::seq(llvm::divideCeil(bits, 8u)))
        bytes.push_back({slot.value, first + byte});
    else if (bytes.back().value != slot.value || bytes.back().position != first)
      return std::nullopt;
  }
  return bytes;
}

std::optional<unsigned>
Fragment::getSelector(ArrayRef<Bits> offsets,
                      SmallVectorImpl<Value> &words) const {
  std::optional<SmallVector<Slot, 4>> bytes = getBytes(offsets);
  if (!bytes)
    return std::nullopt;
  unsigned selector = 0;
  for (auto [index, byte] : llvm::enumerate(*bytes)) {
    if (!llvm::is_contained(words, byte.value))
      words.push_back(byte.value);
    if (words.size() > 2)
      return std::nullopt;
    unsigned first = byte.value == words.front() ? 0 : 4;
    selector |= (first + *byte.position) << 4 * index;
  }
  return selector;
}

Value Fragment::gatherBytes(ArrayRef<Slot> bytes) const {
  // Each half also takes its bytes' neighbours. In a transpose the next word
  // needs those, and then shares the instruction.
  auto gatherHalf = [&](Slot a, Slot b) {
    unsigned isUpper = *a.position & 1;
    unsigned lower = (*a.position ^ isUpper) | (4 + (*b.position ^ isUpper))
                                                   << 4;
    return std::pair(permuteBytes(*emitter, a.value, b.value,
                                  emitter->i32(lower | (lower ^ 0x11) << 8)),
                     isUpper ? 0x32 : 0x10);
  };
  auto [low, inLow] = gatherHalf(bytes[0], bytes[1]);
  auto [high, inHigh] = gatherHalf(bytes[2], bytes.back());
  return permuteBytes(*emitter, low, high,
                      emitter->i32(inLow | (inHigh + 0x44) << 8));
}

Value Fragment::gatherFields(ArrayRef<Bits> offsets) const {
  // What moves from one word by one distance shares a shift and a mask.
  int bits = getStorageBits(elementType);
  llvm::SmallMapVector<std::pair<Value, int>, Bits, 8> masks;
  Int word = emitter->i32(0);
  for (auto [position, offset] : llvm::enumerate(offsets)) {
    int shift = position * bits;
    if (Slot slot = slots.lookup(offset); slot.position)
      masks[{slot.value, shift - int(*slot.position) * bits}] |= lowBits(bits)
                                                                 << shift;
    else
      word = word | (emitter->toBits(get(offset)).resize(kWordBits) << shift);
  }
  for (auto [move, mask] : masks)
    word = word | (emitter->wrap(move.first).shift(move.second) & mask);
  return word;
}

Value Fragment::getWord(ArrayRef<Bits> offsets) const {
  if (isWholeWord(offsets))
    return slots.lookup(offsets.front()).value;
  if (getStorageBits(elementType) <= 8) {
    SmallVector<Value, 3> words;
    if (std::optional<unsigned> selector = getSelector(offsets, words))
      return permuteBytes(*emitter, words.front(), words.back(),
                          emitter->i32(*selector));
    if (std::optional<SmallVector<Slot, 4>> bytes = getBytes(offsets))
      return gatherBytes(*bytes);
  }
  if (isSubByte(elementType))
    return gatherFields(offsets);

  if (elementType.getIntOrFloatBitWidth() == 16 && offsets.size() == 2) {
    Value pair =
        emitter->create<LLVM::PoisonOp>(VectorType::get(2, elementType));
    for (auto [position, offset] : llvm::enumerate(offsets))
      pair = emitter->create<LLVM::InsertElementOp>(
          pair, get(offset), Value(emitter->i32(position)));
    return emitter->create<LLVM::BitcastOp>(emitter->builder.getI32Type(),
                                            pair);
  }
  Int word = emitter->i32(0);
  for (auto [position, offset] : llvm::enumerate(offsets))
    word = word | (emitter->toBits(get(offset)).resize(kWordBits)
                   << (position * getStorageBits(elementType)));
  return word;
}

SmallVector<Value> Fragment::getWords(ArrayRef<Bits> offsets) const {
  unsigned bits = getStorageBits(elementType);
  SmallVector<Value> words;
  if (bits > kWordBits) {
    for (Bits offset : offsets) {
      Int wide = emitter->toBits(get(offset)).resize(bits);
      words.push_back(wide.resize(kWordBits));
      words.push_back((wide >> kWordBits).resize(kWordBits));
    }
    return words;
  }
  unsigned perWord = kWordBits / bits;
  for (size_t first = 0; first < offsets.size(); first += perWord)
    words.push_back(getWord(offsets.drop_front(first).take_front(perWord)));
  return words;
}

void Fragment::setWords(ArrayRef<Bits> offsets, ValueRange words) {
  unsigned bits = getStorageBits(elementType);
  for (auto [index, offset] : llvm::enumerate(offsets)) {
    if (bits <= kWordBits) {
      unsigned perWord = kWordBits / bits;
      slots[offset] = {words[index / perWord], unsigned(index % perWord)};
      continue;
    }
    Int low = emitter->wrap(words[2 * index]).resize(bits);
    Int high = emitter->wrap(words[2 * index + 1]).resize(bits);
    set(offset, emitter->fromBits(low | (high << kWordBits), elementType));
  }
}

SmallVector<Value> Fragment::selectWords(Int condition, ArrayRef<Bits> ifTrue,
                                         ArrayRef<Bits> ifFalse) const {
  // The choice of a selector is the same for many words, and leaves loops.
  SmallVector<Value, 4> sources;
  std::optional<unsigned> onTrue = getSelector(ifTrue, sources);
  std::optional<unsigned> onFalse = getSelector(ifFalse, sources);
  if (onTrue && onFalse && !(isWholeWord(ifTrue) && isWholeWord(ifFalse)))
    return {permuteBytes(*emitter, sources.front(), sources.back(),
                         emitter->select(condition, emitter->i32(*onTrue),
                                         emitter->i32(*onFalse)))};
  SmallVector<Value> words = getWords(ifTrue);
  for (auto [word, other] : llvm::zip_equal(words, getWords(ifFalse)))
    word = emitter->select(condition, word, other);
  return words;
}
