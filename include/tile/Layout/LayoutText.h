//===- LayoutText.h - The text form of layouts ------------------*- C++ -*-===//
//
// Layouts are written as Triton writes its attributes.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LAYOUT_LAYOUTTEXT_H
#define TILE_LAYOUT_LAYOUTTEXT_H

#include "tile/Layout/LayoutSpec.h"

namespace tile {

/// A fault in a layout's text.
class LayoutTextError : public llvm::ErrorInfo<LayoutTextError> {
public:
  static char ID;

  LayoutTextError(const char *position, const Twine &text)
      : position(position), text(text.str()) {}

  /// Points into the text that was parsed, or at its end.
  const char *getPosition() const { return position; }

  void log(llvm::raw_ostream &os) const override { os << text; }
  std::error_code convertToErrorCode() const override {
    return llvm::inconvertibleErrorCode();
  }

private:
  const char *position;
  std::string text;
};

/// Gives the layout that `#name` stands for. `name` points into the text.
using AliasResolver = function_ref<Expected<LayoutSpec>(StringRef name)>;

/// Parses and verifies `#tile.kind<...>`, also with the prefixes `#ttg.` and
/// `#triton_gpu.` and in the spellings of Triton 3.0 to 3.6. Definitions
/// `#name = ...` may come first; the last layout is the result. Aliases that
/// `text` does not define go to `resolve`. Every error is a LayoutTextError.
///
/// Old spellings leave out what follows from the element type, so they need
/// `elementBits`.
Expected<LayoutSpec> parseLayout(StringRef text,
                                 AliasResolver resolve = nullptr,
                                 std::optional<unsigned> elementBits = {});

/// The text `#tile.kind<...>`, with any parent written out.
std::string printLayout(const LayoutSpec &spec);

} // namespace tile

#endif // TILE_LAYOUT_LAYOUTTEXT_H
