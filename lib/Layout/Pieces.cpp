//===- Pieces.cpp - How a buffer is cut up --------------------------------===//

#include "tile/Layout/Pieces.h"

#include "tile/Layout/CuteText.h"

using namespace tile;

bool tile::isRing(const LayoutSpec &spec, const TileShape &shape) {
  const auto *cute = spec.getIf<CuteSpec>();
  if (!cute)
    return shape.getRank() > 0 && spec.getRank() == shape.getRank() - 1;
  // A CuTe layout fits any buffer, but one with several modes is meant for as
  // many dimensions.
  unsigned rank = llvm::cantFail(parseCuteLayout(cute->text)).layout.getRank();
  return rank > 1 && rank + 1 == shape.getRank();
}

Dims tile::getPieceOrder(const SharedLayout &layout) {
  Dims order = getRowMajorOrder(layout.getShape().getRank());
  auto key = [&](int64_t dim) {
    return std::pair(uint64_t(layout.getPieceStride(dim) - 1), -dim);
  };
  llvm::sort(order, [&](int64_t a, int64_t b) { return key(a) < key(b); });
  return order;
}
