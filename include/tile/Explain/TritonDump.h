//===- TritonDump.h - The laid-out types of an IR file ----------*- C++ -*-===//

#ifndef TILE_EXPLAIN_TRITONDUMP_H
#define TILE_EXPLAIN_TRITONDUMP_H

#include "tile/Explain/Input.h"

namespace tile {

/// A tensor or buffer type that has a layout.
struct DumpedType {
  /// Where it first stands in the dump.
  StringRef text;
  unsigned line = 0;
  Dims shape;
  StringRef dtype;
  /// On the allocation's shape, if the type is a view of a larger one.
  std::optional<AnyLayout> layout;
  /// Why there is no layout.
  std::string refusal;
  /// The place in the dump that is to blame, if one is.
  const char *fault = nullptr;
};

/// The distinct types with a layout in Triton's or our own IR, in order. The
/// ops around them are not parsed, so any version and any excerpt will do. A
/// type that is cut off is a LayoutTextError.
Expected<std::vector<DumpedType>> readDumpedTypes(StringRef dump);

} // namespace tile

#endif // TILE_EXPLAIN_TRITONDUMP_H
