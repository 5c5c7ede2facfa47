//===- Fragment.cpp - One thread's part of a tile -------------------------===//

#include "Fragment.h"

#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "tile/Dialect/Tile/IR/Layouts.h"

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

/// Byte i of the result is byte `bytes[i]` of the eight in `low` and `high`.
static Value permuteBytes(Emitter &emitter, Value low, Value high,
                          ArrayRef<unsigned> bytes) {
  unsigned selector = 0;
  for (auto [index, byte] : llvm::enumerate(bytes))
    selector |= byte << 4 * index;
  return emitter.create<NVVM::PermuteOp>(low.getType(), low, high,
                                         Value(emitter.i32(selector)),
                                         NVVM::PermuteMode::DEFAULT);
}

Value Fragment::gatherBytes(ArrayRef<Slot> bytes) const {
  SmallVector<Value, 4> words;
  SmallVector<unsigned, 4> picks;
  for (const Slot &byte : bytes) {
    if (!llvm::is_contained(words, byte.value))
      words.push_back(byte.value);
    picks.push_back(4 * (llvm::find(words, byte.value) - words.begin()) +
                    *byte.position);
  }
  if (words.size() <= 2)
    return permuteBytes(*emitter, words.front(), words.back(), picks);

  // Each half also takes its bytes' neighbours. In a transpose the next word
  // needs those, and then shares the instruction.
  auto gatherHalf = [&](const Slot &a, const Slot &b) {
    unsigned first = *a.position & ~1u;
    unsigned second = 4 + (*b.position ^ (*a.position & 1));
    return permuteBytes(*emitter, a.value, b.value,
                        {first, second, first ^ 1, second ^ 1});
  };
  Value low = gatherHalf(bytes[0], bytes[1]);
  Value high = gatherHalf(bytes[2], bytes.back());
  unsigned inLow = 2 * (*bytes[0].position & 1);
  unsigned inHigh = 4 + 2 * (*bytes[2].position & 1);
  return permuteBytes(*emitter, low, high,
                      {inLow, inLow + 1, inHigh, inHigh + 1});
}

Value Fragment::getWord(ArrayRef<Bits> offsets) const {
  Value whole = slots.lookup(offsets.front()).value;
  if (llvm::all_of(llvm::enumerate(offsets), [&](auto entry) {
        Slot slot = slots.lookup(entry.value());
        return slot.value == whole && slot.position == entry.index();
      }))
    return whole;

  auto parts = llvm::map_to_vector<4>(
      offsets, [&](Bits offset) { return slots.lookup(offset); });
  if (getStorageBits(elementType) == 8 &&
      llvm::all_of(parts, [](const Slot &slot) { return slot.position; }))
    return gatherBytes(parts);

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
