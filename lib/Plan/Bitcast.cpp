//===- Bitcast.cpp - Layouts through changes of element width -------------===//

#include "tile/Plan/Bitcast.h"

#include "tile/Plan/Dot.h"
#include "tile/Plan/Reshape.h"

using namespace tile;

/// The coordinate in `to` whose bits start or hold those of `coordinate`.
static Bits rescale(const TileShape &from, Bits coordinate, const TileShape &to,
                    unsigned dim) {
  SmallVector<int64_t, 4> indices = from.unpack(coordinate);
  indices[dim] = indices[dim] * to[dim] / from[dim];
  return to.pack(indices);
}

ThreadLayout tile::getBitcastLayout(const ThreadLayout &layout,
                                    const TileShape &shape, unsigned dim) {
  ThreadLayout result = projectLayout(layout, shape, [&](Bits column) {
    return rescale(layout.shape, column, shape, dim);
  });
  BitMatrix parts;
  for (int64_t part = 1; part * layout.shape[dim] < shape[dim]; part *= 2)
    parts.append(shape.pack(dim, part));
  result.registers = parts.concat(result.registers);
  return result;
}

bool tile::isFreeBitcast(const ThreadLayout &source, const ThreadLayout &result,
                         unsigned dim) {
  if (source.shape[dim] > result.shape[dim])
    return isFreeBitcast(result, source, dim);
  return haveSameRegisters(getBitcastLayout(source, result.shape, dim), result);
}

SmallVector<Bits> tile::getBitcastParts(const TileShape &wide, Bits whole,
                                        const TileShape &narrow, unsigned dim) {
  Bits first = rescale(wide, whole, narrow, dim);
  SmallVector<Bits> parts;
  for (int64_t part : llvm::seq(narrow[dim] / wide[dim]))
    parts.push_back(first | narrow.pack(dim, part));
  return parts;
}
