//===- Demo.h - A dialect with one layout and one op ------------*- C++ -*-===//

#ifndef DEMO_DEMO_H
#define DEMO_DEMO_H

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "tile/Dialect/Tile/IR/TileInterfaces.h"

#include "Demo.dialect.h.inc"
#define GET_ATTRDEF_CLASSES
#include "Demo.attrdef.h.inc"
#define GET_OP_CLASSES
#include "Demo.op.h.inc"

#endif // DEMO_DEMO_H
