//===- Launch.h - From arguments to a launch --------------------*- C++ -*-===//
//
// The steps of a launch that need no device, so that the GPU and the simulator
// refuse the same arguments and see the same parameters.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_RUNTIME_LAUNCH_H
#define TILE_RUNTIME_LAUNCH_H

#include "tile/Runtime/Argument.h"
#include "tile/Runtime/Manifest.h"

namespace tile {

/// Checks a launch against all that the kernel was compiled to assume. Of the
/// manifest it reads only `name`, `parameters`, `mayAlias` and `cluster`.
///
/// A stride that never moves an address, because its size is 1 or the array is
/// empty, need not be the one that the parameter fixes; the kernel gets the
/// parameter's.
Error checkLaunch(const Manifest &manifest, ArrayRef<Argument> arguments,
                  const Grid &grid);

/// The largest power of two, up to `limit`, that `parameter` could promise of
/// `argument`, which must have its rank; 0 if no promise applies or holds.
uint64_t findPromise(const Parameter &parameter, const Argument &argument,
                     uint64_t limit);

/// The bytes from an array's lowest element to the end of its highest. There
/// are none for a scalar, and for an array that `checkLaunch` cannot accept.
MutableArrayRef<uint8_t> getSpannedBytes(const Parameter &parameter,
                                         const Argument &argument);

// All that follows requires arguments that `checkLaunch` accepts.

/// The kernel's parameters before the tensor maps, each zero-extended from its
/// own width.
SmallVector<uint64_t, 48> flattenArguments(const Manifest &manifest,
                                           ArrayRef<Argument> arguments);

/// Fails on overflow and on division by zero.
Expected<int64_t> evaluate(const HostExpr &expr, const Manifest &manifest,
                           ArrayRef<Argument> arguments);

/// A `TensorMap` of one launch, which obeys the driver's rules.
struct ResolvedTensorMap {
  /// The first element.
  void *base = nullptr;
  unsigned elementBytes = 0;
  SmallVector<int64_t, 5> sizes;
  SmallVector<int64_t, 5> strideBytes;
  SmallVector<int64_t, 5> box;
  SmallVector<int64_t, 5> elementStrides;
  unsigned swizzleBytes = 0;
  TensorMap::Format format = TensorMap::Format::Unsigned;

  bool operator==(const ResolvedTensorMap &other) const = default;
};

/// Returns nothing where the kernel does not use the map with these arguments,
/// and fails where the base or a stride is misaligned.
Expected<std::optional<ResolvedTensorMap>>
resolveTensorMap(const TensorMap &map, const Manifest &manifest,
                 ArrayRef<Argument> arguments);

} // namespace tile

#endif // TILE_RUNTIME_LAUNCH_H
