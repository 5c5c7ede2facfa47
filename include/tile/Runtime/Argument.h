//===- Argument.h - The values that a kernel is launched on -----*- C++ -*-===//

#ifndef TILE_RUNTIME_ARGUMENT_H
#define TILE_RUNTIME_ARGUMENT_H

#include "tile/Support/LLVM.h"

#include <array>
#include <cstdint>

namespace tile {

/// The number of blocks along x, y and z.
using Grid = std::array<int64_t, 3>;

/// A scalar or a strided array; the kernel's parameter says which.
struct Argument {
  /// A scalar's bits, an integer sign-extended.
  int64_t scalar = 0;

  /// An array's aligned pointer: on the device for a GPU launch, else on the
  /// host. The element at index zero lies `offset` elements after it.
  void *data = nullptr;
  int64_t offset = 0;
  SmallVector<int64_t, 4> sizes;
  /// In elements.
  SmallVector<int64_t, 4> strides;
};

} // namespace tile

#endif // TILE_RUNTIME_ARGUMENT_H
