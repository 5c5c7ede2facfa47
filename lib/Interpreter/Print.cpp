//===- Print.cpp - Tiles as tables ----------------------------------------===//

#include "Values.h"

#include "tile/Dialect/Tile/IR/PrintFormat.h"
#include "tile/Layout/TileShape.h"
#include "llvm/Support/Format.h"

#include <cmath>

using namespace mlir;
using namespace tile;
using namespace tile::interpreter;

static void printRowStart(const char *text, ArrayRef<int64_t> shape,
                          int64_t row, raw_ostream &os) {
  // printf ignores the arguments that its format does not take.
  std::array<int, kMaxRank - 1> indices = {};
  for (int dim = int(shape.size()) - 2; dim >= 0; row /= shape[dim--])
    indices[dim] = row % shape[dim];
  std::apply([&](auto... all) { os << llvm::format(text, all...); }, indices);
}

static void printElement(const char *text, Format format, uint64_t bits,
                         raw_ostream &os) {
  if (format.isFloat()) {
    double value = format.toDouble(bits);
    os << llvm::format(text, std::isnan(value) ? std::abs(value) : value);
    return;
  }
  long long value = format.getWidth() == 1 ? bits : format.toSigned(bits);
  os << llvm::format(text, value);
}

void interpreter::printTable(PrintOp op, const Tile &tile,
                             ArrayRef<int64_t> blockId, raw_ostream &os) {
  PrintFormat text(op);
  os << llvm::format(text.heading.c_str(), int(blockId[0]), int(blockId[1]),
                     int(blockId[2]));
  ShapedType type = op.getValue().getType();
  Format format(type);
  int64_t width = type.getRank() == 0 ? 1 : type.getShape().back();
  for (int64_t row = 0; row < type.getNumElements() / width; ++row) {
    printRowStart(text.rowStart.c_str(), type.getShape(), row, os);
    for (uint64_t bits : ArrayRef(tile.bits).slice(row * width, width))
      printElement(text.element.c_str(), format, bits, os);
    os << '\n';
  }
}
