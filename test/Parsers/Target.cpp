//===- Target.cpp - What the fuzz targets share ---------------------------===//

#include "Target.h"

#include "tile/Explain/Input.h"
#include "llvm/FuzzMutate/FuzzerCLI.h"

using namespace tile;

void tile::require(bool holds, const Twine &expectation) {
  if (holds)
    return;
  llvm::errs() << "expected " << expectation << "\n";
  std::abort();
}

void tile::checkRefusal(Error error, StringRef input) {
  error = llvm::handleErrors(
      std::move(error), [&](std::unique_ptr<LayoutTextError> fault) {
        const char *position = fault->getPosition();
        require(input.begin() <= position && position <= input.end(),
                "a position within the input for: " + fault->message());
        return placeError(Error(std::move(fault)), "input", input);
      });
  require(!llvm::toString(std::move(error)).empty(), "a message");
}

void tile::render(const Document &document) {
  printText(document, llvm::nulls(), {.hasColours = true, .width = 40});
  printHtml(document, llvm::nulls());
  llvm::consumeError(printSvg(document, llvm::nulls()));
}

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  fuzz(StringRef(reinterpret_cast<const char *>(data), size));
  return 0;
}

#ifndef TILE_HAS_LIBFUZZER
int main(int argc, char **argv) {
  return llvm::runFuzzerOnInputs(argc, argv, LLVMFuzzerTestOneInput);
}
#endif
