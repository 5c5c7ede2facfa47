//===- Fields.h - Narrow elements within words ------------------*- C++ -*-===//
//
// A cast works on a word of results at a time. Each *lane* of that word, of 8,
// 16 or 32 bits, gets the *field* of one source element, and the same few
// instructions then serve all lanes.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_CONVERSION_TILETONVVM_FIELDS_H
#define TILE_LIB_CONVERSION_TILETONVVM_FIELDS_H

#include "Fragment.h"

namespace tile {

/// The `width` bits of the i32 `word` from bit `first` up.
struct Field {
  mlir::Value word;
  unsigned first;
  unsigned width;
};

/// Where the elements at `offsets`, of at most 32 bits, were before any shifts,
/// masks and prmts packed them. A cast that reads them there leaves that code
/// dead, so that the order in which a tile is packed costs nothing.
SmallVector<Field> findFields(Emitter &emitter, const Fragment &fragment,
                              ArrayRef<Bits> offsets);

/// A word whose lane i has `fields[i]` from bit `position` up, which must keep
/// it within a byte. All other bits are arbitrary.
Int gatherFields(Emitter &emitter, ArrayRef<Field> fields, unsigned laneBits,
                 unsigned position);

/// Nibble i of `selector` says which of the eight bytes in `low` and `high` is
/// byte i of the result.
Int permuteBytes(Emitter &emitter, mlir::Value low, mlir::Value high,
                 mlir::Value selector);

/// The word that has `pattern` in each lane.
uint32_t repeatInLanes(uint32_t pattern, unsigned laneBits);

/// `(word & mask) ^ other` as one lop3. Left to itself, ptxas takes two
/// instructions for two constants.
Int maskAndFlip(Emitter &emitter, Int word, uint32_t mask, Int other);

/// A word as a pair of 16-bit floats or as an f32, and back.
mlir::Value toVector(Emitter &emitter, mlir::Value word,
                     mlir::Type elementType);
Int toWord(Emitter &emitter, mlir::Value vector);

} // namespace tile

#endif // TILE_LIB_CONVERSION_TILETONVVM_FIELDS_H
