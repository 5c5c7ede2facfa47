//===- PrintFormat.cpp - The text of tile.print ---------------------------===//

#include "tile/Dialect/Tile/IR/PrintFormat.h"

#include "tile/Support/LLVM.h"

#include <cmath>

using namespace mlir;
using namespace tile;

/// A format that prints `text`. A NUL would end it, so that becomes a space.
static std::string escape(StringRef text) {
  std::string format;
  for (char letter : text)
    format.append(letter == '%' ? 2 : 1, letter ? letter : ' ');
  return format;
}

/// The decimal digits that tell apart all values of `bits` bits.
static int countDigits(unsigned bits) {
  return std::ceil(bits * std::log10(2.0));
}

static std::string getElementFormat(Type type) {
  if (auto floatType = dyn_cast<FloatType>(type)) {
    int digits = countDigits(floatType.getFPMantissaWidth()) + 1;
    // Enough for every whole f8E5M2, up to 57344, to print exactly.
    if (floatType.getWidth() == 8)
      digits = 5;
    // Room for a sign, a point and an exponent.
    return formatv(" %{0}.{1}g", digits + 6, digits);
  }
  unsigned bits = type.isIndex() ? 64 : type.getIntOrFloatBitWidth();
  return formatv(" %{0}lld", countDigits(bits - 1) + 1);
}

PrintFormat::PrintFormat(PrintOp op) {
  ShapedType type = op.getValue().getType();
  llvm::raw_string_ostream os(heading);
  if (std::optional<StringRef> label = op.getLabel())
    os << escape(*label) << ": ";
  for (int64_t extent : type.getShape())
    os << extent << 'x';
  os << type.getElementType() << " in block (%d, %d, %d)\n";

  for (int64_t dim = 1; dim < type.getRank(); ++dim)
    rowStart += dim == 1 ? "[%3d" : ", %3d";
  if (!rowStart.empty())
    rowStart += ']';
  element = getElementFormat(type.getElementType());
}
