//===- Derivation.h - A tiled copy, step by step ----------------*- C++ -*-===//

#ifndef TILE_EXPLAIN_DERIVATION_H
#define TILE_EXPLAIN_DERIVATION_H

#include "tile/Explain/Document.h"
#include "tile/Explain/Input.h"
#include "tile/Explain/TiledCopy.h"

namespace tile {

struct CopyRequest {
  CopyAtom atom;
  Dtype dtype;
  TiledValues reference;
  /// Where `reference` comes from, such as "operand A of m16n8k16".
  std::string origin;

  /// The shared layout, repeated over `shape`. If empty, the buffer is dense
  /// along the direction in which the atom moves neighbours.
  std::optional<SwizzledLayout> buffer;
  /// By default the copy's tile, or the buffer if that is larger.
  std::optional<TileShape> shape;
  /// Whether a plain copy reads shared memory rather than writes it.
  bool readsShared = false;
  /// The distance between rows of a cp.async's source.
  std::optional<int64_t> pitchBytes;
};

/// Derives the element and the address that each lane gives to the atom, and
/// what the instructions cost. The text ends in the shared side's layout.
Expected<Explanation> explainTiledCopy(const CopyRequest &request);

} // namespace tile

#endif // TILE_EXPLAIN_DERIVATION_H
