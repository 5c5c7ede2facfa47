//===- LayoutSpec.h - The named kinds of layout -----------------*- C++ -*-===//
//
// A spec is a layout as people write it: a kind and its fields, without a
// shape. Given a shape it becomes a ThreadLayout or a SharedLayout, and all
// other code works on those. The fields mean what they do in Triton's
// attributes of the same names; docs/layouts.md describes each.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LAYOUT_LAYOUTSPEC_H
#define TILE_LAYOUT_LAYOUTSPEC_H

#include "tile/Layout/SharedLayout.h"
#include "tile/Layout/ThreadLayout.h"

#include <memory>
#include <variant>

namespace tile {

struct LayoutSpec;

/// A number for each dimension.
using Dims = SmallVector<int64_t, 4>;

/// The columns of a bit matrix, each as a coordinate.
using Bases = SmallVector<Dims, 0>;

/// The spec that another is derived from, with value semantics.
class ParentSpec {
public:
  ParentSpec() = default;
  ParentSpec(const LayoutSpec &spec);

  const LayoutSpec &operator*() const { return *spec; }
  bool operator==(const ParentSpec &other) const;

private:
  std::shared_ptr<const LayoutSpec> spec;
};

/// Each thread holds a box, a warp's threads form a grid of boxes, and the
/// warps a grid of those. `order[0]` is the fastest dimension of all three.
struct BlockedSpec {
  static constexpr llvm::StringLiteral kName = "blocked";
  Dims sizePerThread;
  Dims threadsPerWarp;
  Dims warpsPerCTA;
  Dims order;

  bool operator==(const BlockedSpec &) const = default;
};

/// The accumulator of mma.sync (version 2) or wgmma (version 3).
struct MmaSpec {
  static constexpr llvm::StringLiteral kName = "nvidia_mma";
  int64_t versionMajor = 2;
  int64_t versionMinor = 0;
  Dims warpsPerCTA;
  Dims instrShape;

  bool operator==(const MmaSpec &) const = default;
};

/// Operand A (0) or B (1) of a dot whose accumulator has the layout `parent`.
struct DotOperandSpec {
  static constexpr llvm::StringLiteral kName = "dot_op";
  int64_t opIdx = 0;
  ParentSpec parent;
  /// The adjacent elements along K in a thread; 0 for a blocked parent.
  int64_t kWidth = 0;

  bool operator==(const DotOperandSpec &) const = default;
};

/// What is left of `parent` after a reduction along `dim`.
struct SliceSpec {
  static constexpr llvm::StringLiteral kName = "slice";
  int64_t dim = 0;
  ParentSpec parent;

  bool operator==(const SliceSpec &) const = default;
};

/// Any thread layout, by its matrix.
struct LinearSpec {
  static constexpr llvm::StringLiteral kName = "linear";
  Bases registers;
  Bases lanes;
  Bases warps;

  bool operator==(const LinearSpec &) const = default;
};

/// Rows along `order[0]`, in which the index of each group of `vec` elements
/// is XORed with `row / perPhase % maxPhase`.
struct SwizzledSpec {
  static constexpr llvm::StringLiteral kName = "swizzled_shared";
  int64_t vec = 1;
  int64_t perPhase = 1;
  int64_t maxPhase = 1;
  Dims order;

  bool operator==(const SwizzledSpec &) const = default;
};

/// What TMA writes and wgmma reads.
struct NvmmaSpec {
  static constexpr llvm::StringLiteral kName = "nvmma_shared";
  int64_t swizzlingByteWidth = 0;
  bool transposed = false;
  int64_t elementBitWidth = 0;
  int64_t rank = 2;

  bool operator==(const NvmmaSpec &) const = default;
};

/// Any shared layout without padding, by the matrix of one piece.
struct SharedLinearSpec {
  static constexpr llvm::StringLiteral kName = "shared_linear";
  Bases offsets;
  /// The order in which pieces follow one another; row-major if empty.
  Dims order;
  /// The least alignment of the buffer, in bytes.
  int64_t alignment = 16;

  bool operator==(const SharedLinearSpec &) const = default;
};

/// A layout with gaps. Without them it would be what SharedLinearSpec makes of
/// `offsets` and `order`, so it is dense if there are no `offsets`.
struct PaddedSpec {
  static constexpr llvm::StringLiteral kName = "padded_shared";
  SmallVector<Padding, 1> padding;
  Bases offsets;
  Dims order;
  /// The extents of the buffer, or empty to fit any.
  Dims shape;

  bool operator==(const PaddedSpec &) const = default;
};

/// A shared layout in CuTe's notation, in elements.
struct CuteSpec {
  static constexpr llvm::StringLiteral kName = "cute";
  std::string text;

  bool operator==(const CuteSpec &) const = default;
};

/// A layout of any kind.
struct LayoutSpec : std::variant<BlockedSpec, MmaSpec, DotOperandSpec,
                                 SliceSpec, LinearSpec, SwizzledSpec, NvmmaSpec,
                                 SharedLinearSpec, PaddedSpec, CuteSpec> {
  using variant::variant;

  /// The spec as a `Kind`, or null if it is of another.
  template <typename Kind>
  const Kind *getIf() const {
    return std::get_if<Kind>(this);
  }

  /// The kind's `kName`.
  StringRef getName() const;

  /// Whether it lays out a buffer, as opposed to a tile in registers.
  bool isShared() const;

  /// The rank of the shapes that it fits, unless it fits several.
  std::optional<unsigned> getRank() const;

  /// Checks every rule that does not depend on the shape.
  Error verify() const;
};

// NOLINTNEXTLINE(readability-identifier-naming): LLVM's hashing finds it.
llvm::hash_code hash_value(const LayoutSpec &spec);

/// The matrix that `spec` names on `shape`. These check all rules.
Expected<ThreadLayout> toThreadLayout(const LayoutSpec &spec,
                                      const TileShape &shape);
Expected<SharedLayout> toSharedLayout(const LayoutSpec &spec,
                                      const TileShape &shape);

/// A ring of `stage`s. Unless padded, each starts at a multiple of 128 bytes,
/// or of 1024 if it is swizzled, so that TMA can serve any of them.
SharedLayout getRingLayout(const SharedLayout &stage, int64_t numStages,
                           unsigned elementBits);

/// Like `toSharedLayout`, but if `shape` has one dimension more than `spec`,
/// the first counts the stages of a ring.
Expected<SharedLayout> toBufferLayout(const LayoutSpec &spec,
                                      const TileShape &shape,
                                      unsigned elementBits);

/// A spec that names exactly `layout`: the first of blocked, nvidia_mma, dot_op
/// and linear to fit.
LayoutSpec toSpec(const ThreadLayout &layout);

/// A spec that puts every element where `layout` does, which is not a ring:
/// padded if it has gaps, else the first of swizzled, nvmma and linear to fit.
LayoutSpec toSpec(const SharedLayout &layout, unsigned elementBits);

/// The columns of `matrix` as coordinates of `shape`.
Bases toBases(const BitMatrix &matrix, const TileShape &shape);

/// The dimensions from the last to the first.
Dims getRowMajorOrder(unsigned rank);

} // namespace tile

#endif // TILE_LAYOUT_LAYOUTSPEC_H
