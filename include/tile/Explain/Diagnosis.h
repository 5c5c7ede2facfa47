//===- Diagnosis.h - Why an access is costly, and its cures -----*- C++ -*-===//

#ifndef TILE_EXPLAIN_DIAGNOSIS_H
#define TILE_EXPLAIN_DIAGNOSIS_H

#include "tile/Explain/Document.h"
#include "tile/Explain/TileAccess.h"

namespace tile {

/// Whose addresses cause an instruction's excess wavefronts.
enum class Side : uint8_t { None, Shared, Global, Both };

/// "none", "shared", "global" or "both".
StringRef getName(Side side);

/// A side is to blame if it would collide even with the other one perfect.
Side findSide(const WarpAccess &access);

struct Collision {
  Side side = Side::None;
  /// Some lanes that hold each other up.
  SmallVector<int64_t> lanes;
  /// In sentences. Empty if nothing collides.
  std::string reason;
};

Collision findCollision(const WarpAccess &access);

/// A change that the wavefront model has confirmed.
struct Cure {
  /// Of "threads", "swizzle", "padding", "pitch" and "cache".
  SmallVector<StringRef, 2> changes;
  /// A sentence for each change.
  std::string advice;
  /// The new layouts in our notation, and the new pitch, where they change.
  std::optional<std::string> threads, buffer;
  std::optional<int64_t> pitchBytes;
  /// The cost afterwards of the first warp's first instruction, and of all.
  Wavefronts first, total;
};

/// What a cure must leave in order.
struct CureLimits {
  /// The other accesses of the allocation. None may get dearer.
  ArrayRef<TileAccess> otherUses;
  /// Whether the layout must stay one of TMA's.
  bool servesTma = false;
};

/// The smallest sets of changes that remove the excess of `access`. A pitch
/// that only lessens it is given too.
std::vector<Cure> findCures(const TileAccess &access,
                            const CureLimits &limits = {});

/// "8 wavefronts where 4 would do".
std::string getVerdict(Wavefronts cost);

struct Diagnosis {
  SharedInstruction instruction;
  int64_t numInstructions = 0;
  /// For the first warp: all its instructions, and the one with most excess.
  Wavefronts total, worst;
  Collision collision;
  /// Whether the cost rests on a supposed pitch.
  bool supposesPitch = false;
  std::vector<Cure> cures;

  void describe(Document &document) const;
  llvm::json::Object toJson() const;
};

Diagnosis diagnose(const TileAccess &access, const CureLimits &limits = {});

} // namespace tile

#endif // TILE_EXPLAIN_DIAGNOSIS_H
