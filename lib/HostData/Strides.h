//===- Strides.h - Strides that suit a memref -------------------*- C++ -*-===//

#ifndef TILE_LIB_HOSTDATA_STRIDES_H
#define TILE_LIB_HOSTDATA_STRIDES_H

#include "tile/HostData/HostArray.h"

namespace tile {

/// The sizes, strides and offset of an array for `parameter`, without a
/// pointer. Dynamic strides are as dense as they can be without overlap. No
/// element lies further than 2^47 elements from the pointer.
Expected<Argument> chooseView(const Parameter &parameter, ElementType type,
                              ArrayRef<int64_t> sizes,
                              const Placement &placement);

} // namespace tile

#endif // TILE_LIB_HOSTDATA_STRIDES_H
