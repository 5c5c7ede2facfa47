//===- PlainText.h - Text as people save and paste it -----------*- C++ -*-===//

#ifndef TILE_LAYOUT_PLAINTEXT_H
#define TILE_LAYOUT_PLAINTEXT_H

#include "tile/Layout/LayoutText.h"

#include <string>

namespace tile {

/// A LayoutTextError whose message is `formatv(format, args...)`.
template <typename... Args>
Error errorAt(const char *position, const char *format, Args &&...args) {
  return llvm::make_error<LayoutTextError>(
      position, formatv(format, std::forward<Args>(args)...));
}

/// `text` without the white space at its start, or at both ends. That includes
/// byte-order marks, and the no-break spaces of text copied from a web page.
StringRef dropSpaces(StringRef text);
StringRef trimSpaces(StringRef text);

/// The `bytes` of a file, which are UTF-8 or start with UTF-16's byte-order
/// mark, as UTF-8. Lines end in '\n', and all white space outside double quotes
/// is ASCII. Every character keeps its line and column.
Expected<std::string> toPlainText(StringRef bytes);

/// Parses "256x128", "256,128" or either in brackets. No number is negative.
/// Every error is a LayoutTextError.
Expected<SmallVector<int64_t, 4>> parseIntegers(StringRef text);

} // namespace tile

#endif // TILE_LAYOUT_PLAINTEXT_H
