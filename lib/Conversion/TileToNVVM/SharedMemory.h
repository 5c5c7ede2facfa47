//===- SharedMemory.h - Addresses in a buffer -------------------*- C++ -*-===//

#ifndef TILE_LIB_CONVERSION_TILETONVVM_SHAREDMEMORY_H
#define TILE_LIB_CONVERSION_TILETONVVM_SHAREDMEMORY_H

#include "Fragment.h"
#include "MemoryAccess.h"
#include "tile/Plan/SharedAccess.h"

namespace tile {

/// A lowered buffer is its allocation's address, and then for each of
/// `kMaxRank` dimensions of the allocation, the i32 where the view starts.
struct Buffer {
  SharedView view;
  mlir::Value base;
  /// May be empty if the view starts where the allocation does.
  SmallVector<mlir::Value> origin = {};
  /// Its `tile.buffer`, or null if it may be any of several.
  mlir::Attribute name = {};
};

/// The addresses of `Elements` of a buffer. As much as can be is left to the
/// constant offset of an instruction.
class SharedAddresses {
public:
  SharedAddresses(const Buffer &buffer, Elements &elements);

  /// The address of an element that starts a byte.
  mlir::Value get(Bits first);
  /// The access of `bits` from an element on.
  MemoryAccess getAccess(Bits first, unsigned bits, Int predicate);

  /// The same as a pointer, which many elements share, and bytes to add to it.
  std::pair<mlir::Value, int64_t> getParts(Bits first);

private:
  /// The two terms of an offset, as SharedLayout defines them.
  struct Offset {
    Int inPiece;
    Int pieces;
  };

  Offset computeOffset(Bits first);
  /// An element's offset is that of `getDynamicOffset(recomputed, flipped)`
  /// plus `added`.
  struct Split {
    Bits recomputed, flipped;
    int64_t added;
  };
  Split split(Bits first) const;
  /// With the padding, if any, all in the first term.
  Offset getDynamicOffset(Bits recomputed, Bits flipped);

  const Buffer &buffer;
  Elements &elements;
  /// The part of the origin that joins every constant, as a coordinate.
  Bits staticOrigin = 0;
  /// The bits of `first` that need an offset computed of their own.
  Bits recomputedBits = 0;
  /// The bits of `Offset::inPiece` that may be set.
  Bits dynamicOffsetBits = 0;

  llvm::SmallDenseMap<Bits, Offset> offsets;
  llvm::SmallDenseMap<std::pair<Bits, Bits>, mlir::Value> bases;
};

/// The address of the element of `buffer` at a packed coordinate.
mlir::Value getElementAddress(Emitter &emitter, const Buffer &buffer,
                              Int coordinate);

/// Carries out `plan`. The fragment's register `r ^ shift` goes with the plan's
/// register `r`.
void emitSharedLoad(Emitter &emitter, const SharedAccessPlan &plan,
                    const Buffer &buffer, Fragment &fragment, Bits shift = 0);
void emitSharedStore(Emitter &emitter, const SharedAccessPlan &plan,
                     const Buffer &buffer, const Fragment &fragment,
                     Bits shift = 0);

} // namespace tile

#endif // TILE_LIB_CONVERSION_TILETONVVM_SHAREDMEMORY_H
