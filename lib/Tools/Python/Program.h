//===- Program.h - What sites know of programs ------------------*- C++ -*-===//

#ifndef TILE_LIB_TOOLS_PYTHON_PROGRAM_H
#define TILE_LIB_TOOLS_PYTHON_PROGRAM_H

#include "Bridge.h"
#include "tile/Runtime/Manifest.h"

namespace tile::python {

/// The name, aliasing and parameters. It has a target only if the kernel came
/// already lowered, and so can take no further promises.
const Manifest &getSignature(const TileBridgeProgram &program);

} // namespace tile::python

#endif // TILE_LIB_TOOLS_PYTHON_PROGRAM_H
