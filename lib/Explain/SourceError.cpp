//===- SourceError.cpp - Errors with a caret ------------------------------===//

#include "tile/Explain/SourceError.h"

#include "tile/Explain/Document.h"
#include "tile/Layout/LayoutText.h"

using namespace tile;

char SourceError::ID;

static size_t countCharacters(StringRef text) {
  // Further bytes of a UTF-8 character start with the bits 10.
  return llvm::count_if(text, [](char c) { return (c & 0xC0) != 0x80; });
}

SourceError::SourceError(StringRef name, StringRef text, const char *position,
                         const Twine &message)
    : message(message.str()) {
  constexpr size_t kContext = 160;
  StringRef before = text.take_front(position - text.data());
  StringRef after = text.drop_front(before.size());
  size_t line = before.count('\n') + 1;
  before = before.substr(before.rfind('\n') + 1);
  before.consume_front("\xEF\xBB\xBF");
  place = formatv("{0}:{1}:{2}", name, line, countCharacters(before) + 1);
  before = before.take_back(kContext);
  after = after.take_front(kContext).split('\n').first.rtrim();
  excerpt = (before + after + "\n").str() +
            std::string(countCharacters(before), ' ') + "^";
}

void SourceError::log(llvm::raw_ostream &os) const {
  os << makePrintable(place + ": error: " + message + "\n" + excerpt);
}

Error tile::placeError(Error error, StringRef name, StringRef text) {
  return llvm::handleErrors(
      std::move(error), [&](const LayoutTextError &fault) -> Error {
        const char *position = fault.getPosition();
        if (position < text.begin() || position > text.end())
          position = text.begin();
        return llvm::make_error<SourceError>(name, text, position,
                                             fault.message());
      });
}
