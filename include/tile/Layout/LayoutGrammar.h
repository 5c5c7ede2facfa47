//===- LayoutGrammar.h - The fields of a layout as tokens -------*- C++ -*-===//
//
// The grammar stands here once, over a source of tokens, and serves both plain
// strings and MLIR.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LAYOUT_LAYOUTGRAMMAR_H
#define TILE_LAYOUT_LAYOUTGRAMMAR_H

#include "tile/Layout/LayoutText.h"

namespace tile {

/// Slices nest once for each dimension, around an operand and its accumulator.
constexpr unsigned kMaxLayoutNesting = kMaxRank + 2;

/// The tokens of a layout. A method that finds another token consumes nothing.
class LayoutTokens {
public:
  virtual ~LayoutTokens() = default;

  /// Where the next token starts.
  virtual const char *getPosition() = 0;
  virtual bool consume(char punctuation) = 0;
  virtual std::optional<int64_t> readInteger() = 0;
  virtual std::optional<StringRef> readKeyword() = 0;
  virtual std::optional<std::string> readString() = 0;

  /// Reads a whole nested layout, or an alias of one.
  virtual Expected<LayoutSpec> readLayout() = 0;
};

/// Parses and verifies the `<...>` that follows the name `kind`, which stands
/// at `kindPosition`.
Expected<LayoutSpec> parseLayoutBody(StringRef kind, const char *kindPosition,
                                     LayoutTokens &tokens,
                                     std::optional<unsigned> elementBits = {});

/// Prints that `<...>`, leaving a parent to `printParent`.
void printLayoutBody(const LayoutSpec &spec, llvm::raw_ostream &os,
                     function_ref<void(const LayoutSpec &)> printParent);

} // namespace tile

#endif // TILE_LAYOUT_LAYOUTGRAMMAR_H
