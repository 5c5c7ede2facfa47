//===- HostArray.h - An array laid out for a memref -------------*- C++ -*-===//

#ifndef TILE_HOSTDATA_HOSTARRAY_H
#define TILE_HOSTDATA_HOSTARRAY_H

#include "tile/Runtime/Argument.h"
#include "tile/Runtime/ElementType.h"
#include "tile/Runtime/Manifest.h"

#include <memory>
#include <variant>

namespace tile {

/// The choices that a memref's type leaves open, in elements.
struct Placement {
  /// The smallest dynamic stride but the unit one. Left out, there is no gap.
  std::optional<int64_t> pitch;
  /// How far past a well-aligned address the array starts.
  int64_t offset = 0;
};

/// A strided array in host memory. The bytes between and around its elements
/// hold noise, NaNs if the type has them, so that stray reads and writes show.
class HostArray {
public:
  using Index = ArrayRef<int64_t>;

  /// An array that suits the memref `parameter`, all noise. Arrays with
  /// different seeds have different noise.
  static Expected<HostArray> allocate(const Parameter &parameter,
                                      ArrayRef<int64_t> sizes,
                                      const Placement &placement = {},
                                      uint64_t seed = 0);

  /// A copy, noise included.
  Expected<HostArray> clone() const;

  /// The same array again: what is written to one shows in the other.
  HostArray share() const { return *this; }
  bool isSharedWith(const HostArray &other) const {
    return storage == other.storage;
  }

  HostArray(HostArray &&) = default;
  HostArray &operator=(HostArray &&) = default;

  ElementType getType() const { return type; }
  ArrayRef<int64_t> getSizes() const { return view.sizes; }

  /// The array as an argument, if its storage stood at `base`.
  Argument getArgument(uint8_t *base) const;
  Argument getArgument() const { return getArgument(storage.get()); }

  /// An element's bits, zero-extended. `set` drops bits beyond the type's.
  uint64_t get(Index index) const;
  void set(Index index, uint64_t bits);

  /// Visits the indices in row-major order.
  void forEachIndex(function_ref<void(Index)> visit) const;

  MutableArrayRef<uint8_t> getStorage() const {
    return {storage.get(), numStorageBytes};
  }

  /// Visits the parts of the storage that hold elements or noise. The rest, in
  /// the middle of a wide gap, is never touched and so takes no memory.
  void forEachWindow(function_ref<void(size_t start, size_t size)> visit) const;

  /// Compares with the array that this one was cloned from. Returns how far
  /// from the first element a byte changed that should not have: any byte, or
  /// if `isWritten` one that holds no element.
  Expected<std::optional<int64_t>> findStrayWrite(const HostArray &before,
                                                  bool isWritten) const;

private:
  HostArray(const HostArray &) = default;
  HostArray(ElementType type, Argument view) : type(type), view(view) {}

  Error map(size_t numBytes);
  void fillWithNoise(uint64_t seed);
  int64_t getBitPosition(Index index) const;

  ElementType type;
  /// All but the pointer, which is `dataByte` into the storage.
  Argument view;
  int64_t dataByte = 0;
  std::shared_ptr<uint8_t> storage;
  size_t numStorageBytes = 0;
};

/// One argument: a scalar's bits, an integer's sign-extended, or an array.
using HostValue = std::variant<int64_t, HostArray>;

SmallVector<Argument> getArguments(ArrayRef<HostValue> values);

/// The first of `values` that is the same array as the one at `index`.
size_t findFirstSharer(ArrayRef<HostValue> values, size_t index);

} // namespace tile

#endif // TILE_HOSTDATA_HOSTARRAY_H
