//===- GlobalMemory.h - Addresses and bounds of a window --------*- C++ -*-===//

#ifndef TILE_LIB_CONVERSION_TILETONVVM_GLOBALMEMORY_H
#define TILE_LIB_CONVERSION_TILETONVVM_GLOBALMEMORY_H

#include "MemoryAccess.h"
#include "tile/Dialect/Tile/Analysis/KernelAnalysis.h"

namespace tile {

/// A tile-shaped window of a memref at run time.
class GlobalWindow {
public:
  /// `memref` and `indices` are lowered. The tile spans the last dimensions,
  /// and is a single element if it has none.
  GlobalWindow(Emitter &emitter, mlir::Value memref, mlir::ValueRange indices,
               const TileShape &shape);

  /// The address of the element `first` of `elements`, inside or not. It and
  /// the window must start on bytes.
  mlir::Value getAddress(Elements &elements, Bits first) const;
  /// The access of `bits` from that element on, or from the one that lies an
  /// i64 `distance` of elements further. Under 8 bits it may start anywhere.
  MemoryAccess getAccess(Elements &elements, Bits first, unsigned bits,
                         Int predicate, std::optional<Int> distance = {}) const;

  /// Whether the whole window lies inside the memref.
  Int isInterior() const;

  /// Whether the window's first element lies at a multiple of `bytes`.
  Int isAligned(unsigned bytes) const;

  /// The part of the window that lies inside the memref: `count` elements from
  /// index `low` on, for each dimension of the tile, as i32s.
  struct Bounds {
    SmallVector<Int, 4> low;
    SmallVector<Int, 4> count;
    /// Whether the indices before the tile's dimensions are inside.
    Int hasLeading;

    /// Never true of excess.
    Int contains(Elements &elements, Bits first) const;
  };
  Bounds getBounds() const;

  /// The dimensions of the memref before those of the tile.
  unsigned countLeadingDims() const { return sizes.size() - shape.getRank(); }

  mlir::Type elementType;
  /// For each dimension of the memref, as i64s and in elements.
  SmallVector<Int, 4> indices, sizes, strides;

private:
  Emitter &emitter;
  TileShape shape;
  unsigned elementBits;
  /// The byte of the first element, and the elements before it in that byte.
  mlir::Value start;
  Int skew;
};

/// The words of `bits` bits that hold only `fill`, or zero if that is null.
SmallVector<mlir::Value> getFillWords(Emitter &emitter, mlir::Value fill,
                                      unsigned bits);

} // namespace tile

#endif // TILE_LIB_CONVERSION_TILETONVVM_GLOBALMEMORY_H
