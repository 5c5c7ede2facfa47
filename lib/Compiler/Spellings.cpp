//===- Spellings.cpp - Other tools' spellings in IR -----------------------===//

#include "Spellings.h"

#include "Tokens.h"
#include "tile/Layout/Dtype.h"
#include "llvm/ADT/StringExtras.h"

using namespace tile;

static Error checkPastedName(StringRef token, mlir::MLIRContext &context) {
  auto [dialect, kind] = token.drop_front().split('.');
  bool isTriton = (dialect == "ttg" || dialect == "triton_gpu") &&
                  !kind.empty() && !context.allowsUnregisteredDialects() &&
                  !context.getLoadedDialect(dialect) &&
                  !context.getDialectRegistry().getDialectAllocator(dialect);
  if (!isTriton && dialect != "tile")
    return Error::success();
  if (token.starts_with('#') && kind == "shared")
    return makeError(
        "{0} is Triton's old name for two kinds; write #tile.swizzled_shared "
        "without "
        "hasLeadingOffset or, if that is true, #tile.nvmma_shared; "
        "tile-layout show translates it",
        token);
  if (kind == "memdesc")
    return makeError(
        "{0} is Triton's type of a buffer; write !tile.shared<SHAPE, LAYOUT>",
        token);
  if (kind == "shared_memory")
    return makeError(
        "{0} is Triton's memory space; drop it, as !tile.shared names none",
        token);
  if (isTriton && token.starts_with('#'))
    return makeError(
        "{0} is Triton's attribute; change the prefix #{1}. to #tile.", token,
        dialect);
  return Error::success();
}

/// Checks the element type at the end of a word such as `64x32xfp16`.
static Error checkElementType(StringRef word) {
  StringRef name = word.ltrim("0123456789x");
  std::optional<Dtype> type = llvm::expectedToOptional(parseDtype(name));
  if (!type || type->name == name)
    return Error::success();
  // MLIR also has these, as `ui8` and `f8E4M3`.
  bool hasSign = name.starts_with("si") || name.starts_with("ui");
  if ((hasSign && name.drop_front() == type->name) || name.starts_with("f8E"))
    return Error::success();
  return makeError("MLIR has no type '{0}'; write {1}", name, type->name);
}

Error tile::detail::checkSpellings(StringRef text, mlir::MLIRContext &context,
                                   const char *&place) {
  StringRef previous;
  bool isInShape = false;
  return forEachToken(text, place, [&](StringRef token) -> Error {
    StringRef before = std::exchange(previous, token);
    if (token == "<") {
      isInShape = before == "tensor" || before == "memref" ||
                  before == "vector" || before == "!tile.shared";
      return Error::success();
    }
    bool isWord = isWordLetter(token.front());
    isInShape &= isWord || token == "?";
    if (token.starts_with('#') || token.starts_with('!'))
      return checkPastedName(token, context);
    return isInShape && isWord ? checkElementType(token) : Error::success();
  });
}
