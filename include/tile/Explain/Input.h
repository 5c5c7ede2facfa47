//===- Input.h - Reading what users paste -----------------------*- C++ -*-===//

#ifndef TILE_EXPLAIN_INPUT_H
#define TILE_EXPLAIN_INPUT_H

#include "tile/Explain/SourceError.h"
#include "tile/Layout/CuteLayout.h"
#include "tile/Layout/Dtype.h"
#include "tile/Layout/LayoutSpec.h"
#include "tile/Layout/PlainText.h"

namespace tile {

/// Parses what `parseIntegers` does. Every error of this and the next is a
/// LayoutTextError.
Expected<TileShape> parseShape(StringRef text);

/// Parses a CuTe layout without a swizzle, or a column-major shape like "1x8".
Expected<CuteLayout> parseCuteOrShape(StringRef text);

/// A layout in any notation, on its shape. At most one of `threads` and
/// `buffer` is set, and one is unless it is a CuTe layout that fits neither.
struct AnyLayout {
  TileShape shape;
  /// How it was written.
  std::optional<LayoutSpec> spec;
  std::optional<SwizzledLayout> cute;

  std::optional<ThreadLayout> threads;
  /// Of one stage, if `shape` is that of a ring.
  std::optional<SharedLayout> buffer;
  /// Why a CuTe layout is no buffer's.
  std::string refusal;
  /// The element type, if the text names it or its width.
  std::optional<Dtype> dtype;
};

/// What the text of a layout does not say.
struct LayoutContext {
  /// A CuTe layout of a buffer has its own, if this is empty.
  std::optional<TileShape> shape;
  /// Whether CuTe text maps (thread, value) to a column-major index.
  bool isThreadValue = false;
  /// If set, CuTe text is the thread layout of a tiled copy, and this is its
  /// value layout.
  std::optional<CuteLayout> values;
  unsigned warpSize = 32;
  /// The width of an element, if the user has named a type.
  std::optional<unsigned> elementBits;
};

/// Puts `spec` on `shape`, whose leading dimensions may count stages.
Expected<AnyLayout> applySpec(const LayoutSpec &spec, const TileShape &shape);

/// Reads `#tile.`, `#ttg.` or CuTe text, or a whole type. A fault in the text
/// itself is a LayoutTextError.
Expected<AnyLayout> readLayout(StringRef text, const LayoutContext &context);

} // namespace tile

#endif // TILE_EXPLAIN_INPUT_H
