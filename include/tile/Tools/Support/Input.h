//===- Input.h - Reads a tool's input files ---------------------*- C++ -*-===//

#ifndef TILE_TOOLS_SUPPORT_INPUT_H
#define TILE_TOOLS_SUPPORT_INPUT_H

#include "tile/Support/LLVM.h"
#include "tile/Support/Limits.h"
#include "llvm/Support/MemoryBuffer.h"

namespace tile {

/// The bytes of the file at `path`, or of standard input for "-". Refuses more
/// than `maxBytes`, so that a device without an end does no harm.
Expected<std::unique_ptr<llvm::MemoryBuffer>>
readFile(StringRef path, uint64_t maxBytes = kMaxFileBytes);

/// What errors call that file.
inline StringRef getFileName(StringRef path) {
  return path == "-" ? "<stdin>" : path;
}

} // namespace tile

#endif // TILE_TOOLS_SUPPORT_INPUT_H
