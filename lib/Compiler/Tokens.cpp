//===- Tokens.cpp - The tokens of IR text ---------------------------------===//

#include "Tokens.h"

#include "llvm/ADT/StringExtras.h"

using namespace tile;
using tile::detail::isWordLetter;

static bool isSigil(char letter) {
  return letter == '#' || letter == '!' || letter == '%' || letter == '@' ||
         letter == '^';
}

bool tile::detail::isWordLetter(char letter) {
  return llvm::isAlnum(letter) || letter == '_' || letter == '.' ||
         letter == '$';
}

/// The length of the token, comment or space that starts `text`.
static size_t measureToken(StringRef text) {
  char first = text.front();
  size_t end = 1;
  if (first == '"') {
    for (; end < text.size() && text[end] != '"' && text[end] != '\n'; ++end)
      end += text[end] == '\\';
    return end + 1;
  }
  if (bool isName = isSigil(first); isName || isWordLetter(first)) {
    while (end < text.size() &&
           (isWordLetter(text[end]) || (isName && text[end] == '-')))
      ++end;
    return end;
  }
  if (text.starts_with("//"))
    return text.find_first_of("\r\n");
  return text.starts_with("->") || text.starts_with("<=") ? 2 : 1;
}

Error tile::detail::forEachToken(StringRef text, const char *&place,
                                 function_ref<Error(StringRef)> check) {
  while (!text.empty()) {
    StringRef token = text.take_front(measureToken(text));
    text = text.drop_front(token.size());
    if (llvm::isSpace(token.front()) || token.starts_with("//"))
      continue;
    place = token.data();
    if (Error error = check(token))
      return error;
  }
  return Error::success();
}
