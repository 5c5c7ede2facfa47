//===- Cures.h - What the searches for cures share --------------*- C++ -*-===//

#ifndef TILE_LIB_EXPLAIN_CURES_H
#define TILE_LIB_EXPLAIN_CURES_H

#include "tile/Explain/Diagnosis.h"

namespace tile::detail {

/// An access after some changes.
struct Variant {
  TileAccess access;
  Cure cure;

  /// This variant with one more change, which `advice` states in a sentence.
  Variant then(TileAccess changed, StringRef change, const Twine &advice) const;
};

bool isCured(const TileAccess &access);

/// Makes `view` a view of one stage, if it is of a ring. Cures name the layout
/// of a stage, as users write it.
void dropStages(SharedView &view);

/// Looks for a layout of the buffer that cures one access and harms no other.
class BufferSearch {
public:
  BufferSearch(const SharedView &view, const CureLimits &limits);

  std::optional<Variant> findSwizzle(const Variant &base) const;
  std::optional<Variant> findPadding(const Variant &base) const;

private:
  std::optional<Variant>
  tryLayout(const Variant &base, const SharedLayout &layout,
            std::optional<SwizzledLayout> cute = {}) const;
  std::optional<Variant> tryAtoms(const Variant &base) const;
  std::optional<Variant> tryXors(const Variant &base) const;
  SharedLayout withOffsets(BitMatrix offsets) const;

  SharedLayout plain;
  unsigned elementBits;
  /// The offset bits that choose a place in a line.
  int lineBits;
  bool servesTma;
  std::vector<std::pair<TileAccess, uint64_t>> otherCosts;
};

} // namespace tile::detail

#endif // TILE_LIB_EXPLAIN_CURES_H
