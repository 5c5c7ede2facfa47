//===- Accesses.h - The cost of shared-memory accesses ----------*- C++ -*-===//

#ifndef TILE_EXPLAIN_ACCESSES_H
#define TILE_EXPLAIN_ACCESSES_H

#include "tile/Explain/Document.h"
#include "tile/Explain/Input.h"
#include "tile/Hardware/Wavefronts.h"

namespace tile {

/// A line of an access list.
struct ListedAccess {
  llvm::json::Value id = nullptr;
  WarpAccess access;
};

/// Reads one JSON object a line, with "id", "instr", "bytes", "shared" and, for
/// a copy, "global". A null address is a lane that stays out. Every error is a
/// LayoutTextError.
Expected<std::vector<ListedAccess>> readAccessList(StringRef text,
                                                   const Target &target);

/// The instruction that `name` starts with, such as "ld.shared.v4.b32".
std::optional<SharedInstruction> parseInstruction(StringRef name);

/// "id", "wavefronts", "ideal_wavefronts", and the cause of any excess.
llvm::json::Object getAccessJson(const ListedAccess &listed);

Document describeAccessList(ArrayRef<ListedAccess> list);

/// A tile that threads move to or from a buffer.
struct AccessRequest {
  ThreadLayout threads;
  SharedLayout buffer;
  Dtype dtype;
  Target target;
  /// A matrix instruction stands for the best load or store, whichever that is.
  SharedInstruction instruction;
  /// The distance between rows of a cp.async's source.
  std::optional<int64_t> pitchBytes;
};

/// The plan, why each better one was refused, its cost and any cures.
Expected<Explanation> explainAccess(const AccessRequest &asked);

} // namespace tile

#endif // TILE_EXPLAIN_ACCESSES_H
