//===- Svg.h - Pictures as SVG ----------------------------------*- C++ -*-===//

#ifndef TILE_LIB_EXPLAIN_SVG_H
#define TILE_LIB_EXPLAIN_SVG_H

#include "tile/Explain/Picture.h"

namespace tile::detail {

/// The colours and fonts of pictures, light and dark.
StringRef getPictureStyle();

/// Where the cells of a picture lie, in pixels.
struct PictureFrame {
  explicit PictureFrame(const Picture &picture);

  int64_t left, top, cellWidth, cellHeight, width, height;
};

/// Prints the elements of `picture`, without an `<svg>` around them.
void printShapes(const Picture &picture, const PictureFrame &frame,
                 llvm::raw_ostream &os);

/// Prints `text` so that HTML and XML read it as text, in an attribute too.
void printEscaped(StringRef text, llvm::raw_ostream &os);

} // namespace tile::detail

#endif // TILE_LIB_EXPLAIN_SVG_H
