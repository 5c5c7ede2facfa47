//===- Fragment.h - One thread's part of a tile -----------------*- C++ -*-===//
//
// A lowered tile is a list of values, in the order of its layout's live
// registers. Elements of 2 to 16 bits are packed into i32 words, so that they
// stay packed through loops and from ldmatrix to mma.sync.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_CONVERSION_TILETONVVM_FRAGMENT_H
#define TILE_LIB_CONVERSION_TILETONVVM_FRAGMENT_H

#include "Emitter.h"
#include "tile/Layout/ThreadLayout.h"

namespace tile {

/// The elements that a thread holds, by register offset. It remembers which
/// word each came from, so that moving whole words emits nothing. A register
/// that was never set holds excess, and reads as zero.
class Fragment {
public:
  Fragment(Emitter &emitter, mlir::Type elementType)
      : emitter(&emitter), elementType(elementType) {}

  /// The fragment of a tile of `type` that was lowered to `values`.
  static Fragment unpack(Emitter &emitter, mlir::Type type,
                         mlir::ValueRange values);

  /// The values that stand for this fragment as a tile of `type`.
  SmallVector<mlir::Value> pack(mlir::Type type) const;

  /// The types of those values.
  static SmallVector<mlir::Type> getPackedTypes(mlir::Type type);

  mlir::Type getElementType() const { return elementType; }

  mlir::Value get(Bits offset) const;
  void set(Bits offset, mlir::Value element) { slots[offset] = {element}; }

  /// Makes register `offset` hold what register `from` of `source` does.
  void copy(Bits offset, const Fragment &source, Bits from);

  /// The bytes that `offsets` would have in memory, as i32 words. If they do
  /// not fill the last word, its upper bits are arbitrary.
  SmallVector<mlir::Value> getWords(ArrayRef<Bits> offsets) const;
  void setWords(ArrayRef<Bits> offsets, mlir::ValueRange words);

  /// `getWords` of one of two lists, each of one element or at most one word.
  SmallVector<mlir::Value> selectWords(Int condition, ArrayRef<Bits> ifTrue,
                                       ArrayRef<Bits> ifFalse) const;

private:
  /// An element, or a word and the element's position in it.
  struct Slot {
    mlir::Value value;
    std::optional<unsigned> position;
  };

  mlir::Value getWord(ArrayRef<Bits> offsets) const;
  bool isWholeWord(ArrayRef<Bits> offsets) const;
  /// The bytes that `offsets` would have in memory, if each is a whole byte of
  /// some word. Their positions count bytes.
  std::optional<SmallVector<Slot, 4>> getBytes(ArrayRef<Bits> offsets) const;
  /// The selector of a prmt that packs `offsets` from `words`, if they lie in
  /// two words. Adds those that it needs.
  std::optional<unsigned>
  getSelector(ArrayRef<Bits> offsets,
              SmallVectorImpl<mlir::Value> &words) const;
  /// A word of up to four bytes of other words.
  mlir::Value gatherBytes(ArrayRef<Slot> bytes) const;
  /// A word of sub-byte elements, by masks and shifts.
  mlir::Value gatherFields(ArrayRef<Bits> offsets) const;

  Emitter *emitter;
  mlir::Type elementType;
  llvm::DenseMap<Bits, Slot> slots;
};

/// The registers `first ^ vector(0), first ^ vector(1), ...`.
SmallVector<Bits> getRegisters(Bits first, const BitMatrix &vector);

} // namespace tile

#endif // TILE_LIB_CONVERSION_TILETONVVM_FRAGMENT_H
