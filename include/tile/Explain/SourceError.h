//===- SourceError.h - Errors with a caret ----------------------*- C++ -*-===//

#ifndef TILE_EXPLAIN_SOURCEERROR_H
#define TILE_EXPLAIN_SOURCEERROR_H

#include "tile/Support/LLVM.h"

#include <string>

namespace tile {

/// An error with the place of its cause. It logs as a compiler's does, with the
/// line and a caret.
class SourceError : public llvm::ErrorInfo<SourceError> {
public:
  static char ID;

  /// `position` points into `text`, which goes by `name`.
  SourceError(StringRef name, StringRef text, const char *position,
              const Twine &message);

  void log(llvm::raw_ostream &os) const override;
  std::error_code convertToErrorCode() const override {
    return llvm::inconvertibleErrorCode();
  }

private:
  std::string place, message, excerpt;
};

/// Turns a LayoutTextError in `text` into a SourceError.
Error placeError(Error error, StringRef name, StringRef text);

/// Calls `parse` on `text`, and places its error.
template <typename Parse>
auto parsePlaced(Parse parse, StringRef name, StringRef text) {
  auto result = parse(text);
  if (!result)
    return decltype(result)(placeError(result.takeError(), name, text));
  return result;
}

} // namespace tile

#endif // TILE_EXPLAIN_SOURCEERROR_H
