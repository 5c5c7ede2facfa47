//===- ErrorAt.h - Faults in a layout's text --------------------*- C++ -*-===//

#ifndef TILE_LIB_LAYOUT_ERRORAT_H
#define TILE_LIB_LAYOUT_ERRORAT_H

#include "tile/Layout/LayoutText.h"

namespace tile {

/// An error at `position` whose message is `formatv(format, args...)`.
template <typename... Args>
Error errorAt(const char *position, const char *format, Args &&...args) {
  return llvm::make_error<LayoutTextError>(
      position, formatv(format, std::forward<Args>(args)...));
}

} // namespace tile

#endif // TILE_LIB_LAYOUT_ERRORAT_H
