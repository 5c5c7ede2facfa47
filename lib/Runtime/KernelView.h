//===- KernelView.h - An argument as the kernel sees it ---------*- C++ -*-===//

#ifndef TILE_LIB_RUNTIME_KERNELVIEW_H
#define TILE_LIB_RUNTIME_KERNELVIEW_H

#include "tile/Runtime/Argument.h"
#include "tile/Runtime/ElementType.h"
#include "tile/Runtime/Manifest.h"

namespace tile {

/// Holds any product of two 64-bit values.
using WideInt = __int128;

inline ElementType getElementType(const Parameter &parameter) {
  return llvm::cantFail(ElementType::get(parameter.elementType));
}

/// A scalar, sign-extended from its parameter's width.
inline int64_t getScalar(const Parameter &parameter, const Argument &argument) {
  return llvm::SignExtend64(argument.scalar,
                            getElementType(parameter).bitWidth);
}

/// The stride that the parameter fixes, or else the argument's.
inline int64_t getStride(const Parameter &parameter, const Argument &argument,
                         unsigned dim) {
  if (!parameter.isContiguous)
    return parameter.strides[dim].value_or(argument.strides[dim]);
  // This wraps only for an array that is refused or has no elements.
  uint64_t stride = 1;
  for (int64_t size : ArrayRef(argument.sizes).drop_front(dim + 1))
    stride *= size;
  return stride;
}

} // namespace tile

#endif // TILE_LIB_RUNTIME_KERNELVIEW_H
