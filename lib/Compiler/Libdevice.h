//===- Libdevice.h - Links CUDA's math library ------------------*- C++ -*-===//

#ifndef TILE_LIB_COMPILER_LIBDEVICE_H
#define TILE_LIB_COMPILER_LIBDEVICE_H

#include "tile/Support/LLVM.h"

namespace llvm {
class Module;
} // namespace llvm

namespace tile {

/// Defines the functions of libdevice that `module` calls. Only a module that
/// calls one needs the CUDA Toolkit.
Error linkLibdevice(llvm::Module &module);

} // namespace tile

#endif // TILE_LIB_COMPILER_LIBDEVICE_H
