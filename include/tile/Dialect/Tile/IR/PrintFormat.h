//===- PrintFormat.h - The text of tile.print -------------------*- C++ -*-===//
//
// Every device prints a table through these printf formats:
//
//   sums: 2x2x3xi8 in block (0, 0, 0)
//   [  0,   0]    0    1    2
//   [  0,   1]    3    4    5
//   [  1,   0]    6    7    8
//   [  1,   1]    9   10   11
//
//===----------------------------------------------------------------------===//

#ifndef TILE_DIALECT_TILE_IR_PRINTFORMAT_H
#define TILE_DIALECT_TILE_IR_PRINTFORMAT_H

#include "tile/Dialect/Tile/IR/TileOps.h"

namespace tile {

struct PrintFormat {
  explicit PrintFormat(PrintOp op);

  /// The first line. Takes the block's x, y and z as 32-bit integers.
  std::string heading;

  /// What starts a row. Takes each index but the last as a 32-bit integer.
  std::string rowStart;

  /// One element. Takes a float as a double, any NaN as a positive one; an `i1`
  /// as 0 or 1 in 64 bits; and other integers sign-extended to 64 bits.
  std::string element;
};

} // namespace tile

#endif // TILE_DIALECT_TILE_IR_PRINTFORMAT_H
