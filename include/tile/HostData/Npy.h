//===- Npy.h - NumPy's array files ------------------------------*- C++ -*-===//

#ifndef TILE_HOSTDATA_NPY_H
#define TILE_HOSTDATA_NPY_H

#include "tile/HostData/HostArray.h"

namespace tile {

/// A .npy file of version 1, 2 or 3. It refers to the bytes that it came from.
struct NpyFile {
  /// NumPy's letter: 'b' for bool, 'i', 'u', 'f', or 'V' for raw bytes.
  char kind = 0;
  unsigned itemBytes = 0;
  bool isBigEndian = false;
  bool isFortranOrder = false;
  SmallVector<int64_t> shape;
  StringRef data;

  static Expected<NpyFile> parse(StringRef bytes);

  /// The array's sizes in elements of `parameter`, after checking that the two
  /// types match. The last extent of a packed file counts bytes; `width` says
  /// how many elements they hold, where the last byte is not full.
  Expected<SmallVector<int64_t>> getSizes(const Parameter &parameter,
                                          std::optional<int64_t> width) const;

  /// Copies the elements into an array of those sizes.
  Error copyTo(HostArray &array) const;
};

/// Writes `array` in C order. Integers are signed unless `isUnsigned`; types
/// that NumPy lacks are unsigned integers, packed if they are narrow.
void writeNpy(const HostArray &array, bool isUnsigned, llvm::raw_ostream &os);

} // namespace tile

#endif // TILE_HOSTDATA_NPY_H
