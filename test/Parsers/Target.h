//===- Target.h - What the fuzz targets share -------------------*- C++ -*-===//
//
// Each target defines `fuzz`, which gives its input to one parser, and what the
// parser accepts to the code that relies on it.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_TEST_PARSERS_TARGET_H
#define TILE_TEST_PARSERS_TARGET_H

#include "tile/Explain/Document.h"
#include "tile/Layout/LayoutText.h"

namespace tile {

void fuzz(StringRef input);

/// Ends the process, as libFuzzer wants of a finding, unless `holds`.
void require(bool holds, const Twine &expectation);

/// Checks that `error` says something, and points nowhere but into `input`.
void checkRefusal(Error error, StringRef input);

/// The value of `result`, or nothing after `checkRefusal`.
template <typename T>
std::optional<T> accept(Expected<T> result, StringRef input) {
  if (result)
    return std::move(*result);
  checkRefusal(result.takeError(), input);
  return std::nullopt;
}

/// Prints `document` in every format, to nowhere.
void render(const Document &document);

} // namespace tile

#endif // TILE_TEST_PARSERS_TARGET_H
