//===- Print.cpp - The formats of gpu.printf ------------------------------===//

#include "Program.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"

using namespace tile;
using namespace tile::sim;

static constexpr StringRef kIntegerConversions = "diuxXoc";
static constexpr StringRef kFloatConversions = "eEfFgG";

/// Bounds what one conversion can print.
static constexpr unsigned kMaxDigitsOfWidth = 3;

Expected<Format> sim::parseFormat(StringRef text, mlir::TypeRange arguments) {
  Format format(1);
  auto take = [&](StringRef characters, size_t limit = StringRef::npos) {
    StringRef run =
        text.take_front(std::min(limit, text.find_first_not_of(characters)));
    text = text.drop_front(run.size());
    return run;
  };
  while (!text.empty()) {
    FormatPiece &piece = format.back();
    if (text.consume_front("%%")) {
      piece.text += '%';
      continue;
    }
    if (!text.consume_front("%")) {
      piece.text += text.front();
      text = text.drop_front();
      continue;
    }

    piece.conversion = "%";
    piece.conversion += take("-+ #0");
    piece.conversion += take("0123456789", kMaxDigitsOfWidth);
    piece.conversion += take(".", 1);
    piece.conversion += take("0123456789", kMaxDigitsOfWidth);
    bool isLong = !take("l", 2).empty();
    char letter = text.empty() ? '\0' : text.front();
    bool isFloat = kFloatConversions.contains(letter);
    size_t index = format.size() - 1;
    if (!isFloat && !kIntegerConversions.contains(letter))
      return makeError("conversion {0} of the format is none of {1}{2}", index,
                       kIntegerConversions, kFloatConversions);
    // Upstream's lowering widens floats, but not integers.
    unsigned width = isLong ? 64 : 32;
    if (index >= arguments.size() ||
        !(isFloat ? isa<mlir::FloatType>(arguments[index]) &&
                        arguments[index].getIntOrFloatBitWidth() <= 64
                  : arguments[index].isInteger(width)))
      return makeError(
          "conversion {0} of the format needs {1}", index,
          isFloat ? "a float" : formatv("an integer of {0} bits", width).str());
    piece.conversion += isFloat || letter == 'c' ? "" : "ll";
    piece.conversion += letter;
    piece.type = getScalarType(arguments[index]);
    text = text.drop_front();
    format.emplace_back();
  }
  return format;
}

void sim::printFormat(const Format &format, ArrayRef<uint64_t> arguments,
                      std::string &output) {
  llvm::raw_string_ostream stream(output);
  for (auto [index, piece] : llvm::enumerate(format)) {
    stream << piece.text;
    if (piece.conversion.empty())
      continue;
    const char *conversion = piece.conversion.c_str();
    char letter = piece.conversion.back();
    long long bits = arguments[index];
    if (kFloatConversions.contains(letter))
      stream << llvm::format(conversion, decodeFloat(bits, piece.type));
    else if (letter == 'c')
      stream << llvm::format(conversion, int(bits));
    else if (letter == 'd' || letter == 'i')
      stream << llvm::format(
          conversion, (long long)llvm::SignExtend64(bits, piece.type.width));
    else
      stream << llvm::format(conversion, bits);
  }
}
