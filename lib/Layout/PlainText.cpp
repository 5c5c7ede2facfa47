//===- PlainText.cpp - Text as people save and paste it -------------------===//

#include "tile/Layout/PlainText.h"

#include "tile/Layout/LayoutText.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"

using namespace tile;

constexpr StringRef kByteOrderMark = "\uFEFF";

/// The no-break, en, em, figure, thin, zero-width, narrow and ideographic ones.
constexpr StringRef kWideSpaces[] = {"\u00A0", "\u2002", "\u2003",
                                     "\u2007", "\u2009", "\u200B",
                                     "\u202F", "\u3000", kByteOrderMark};

static bool consumeWideSpace(StringRef &text) {
  return !text.empty() && !llvm::isASCII(text.front()) &&
         llvm::any_of(kWideSpaces, [&](StringRef space) {
           return text.consume_front(space);
         });
}

StringRef tile::dropSpaces(StringRef text) {
  do
    text = text.ltrim();
  while (consumeWideSpace(text));
  return text;
}

StringRef tile::trimSpaces(StringRef text) {
  text = dropSpaces(text);
  do
    text = text.rtrim();
  while (llvm::any_of(
      kWideSpaces, [&](StringRef space) { return text.consume_back(space); }));
  return text;
}

Expected<std::string> tile::toPlainText(StringRef bytes) {
  std::string converted;
  if (ArrayRef<char> units(bytes.data(), bytes.size());
      llvm::hasUTF16ByteOrderMark(units)) {
    // The conversion reads whole units, which a copy aligns.
    if (!llvm::convertUTF16ToUTF8String(units.vec(), converted))
      return makeError(
          "the file starts as UTF-16 but is not; save it as UTF-8");
    bytes = converted;
  }
  if (bytes.starts_with("ML\xefR"))
    return makeError("expected text, got MLIR bytecode; tile-opt FILE prints "
                     "it as text");
  if (bytes.contains('\0'))
    return makeError(
        "expected UTF-8 text, got a binary file, UTF-32, or UTF-16 "
        "without a byte-order mark");
  bytes.consume_front(kByteOrderMark);

  std::string text;
  text.reserve(bytes.size());
  for (bool isQuoted = false, isEscaped = false; !bytes.empty();) {
    if (!isQuoted && consumeWideSpace(bytes)) {
      text += ' ';
      continue;
    }
    char c = bytes.front();
    bytes = bytes.drop_front(bytes.starts_with("\r\n") ? 2 : 1);
    text += c == '\r' ? '\n' : c;
    isQuoted = text.back() != '\n' && isQuoted != (c == '"' && !isEscaped);
    isEscaped = c == '\\' && !isEscaped;
  }
  return text;
}

Expected<SmallVector<int64_t, 4>> tile::parseIntegers(StringRef text) {
  StringRef rest = trimSpaces(text);
  if ((rest.starts_with('(') && rest.ends_with(')')) ||
      (rest.starts_with('[') && rest.ends_with(']')))
    rest = trimSpaces(rest.drop_front().drop_back());
  rest.consume_back(",");
  SmallVector<int64_t, 4> integers;
  do {
    rest = dropSpaces(rest);
    rest.consume_front("_");
    const char *start = rest.data();
    if (rest.consumeInteger(10, integers.emplace_back()) || integers.back() < 0)
      return errorAt(start, "expected a whole number below 2^63, as in 256x128 "
                            "or 256,128");
    if (integers.size() > 1 && start[-1] == ',' && *start == '0' &&
        rest.data() - start == 3)
      return errorAt(start, "expected no comma within a number, as it parts "
                            "two; write 1024 for 1,024");
    rest = dropSpaces(rest);
  } while (rest.consume_front_insensitive("x") || rest.consume_front(",") ||
           rest.consume_front("×"));
  if (!rest.empty())
    return errorAt(rest.data(), "expected 'x' or ',' between numbers");
  return integers;
}
