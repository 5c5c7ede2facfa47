//===- CuteLayout.h - Layouts as CuTe writes them ---------------*- C++ -*-===//
//
// A CuTe layout maps an index to an offset by integer arithmetic. The index is
// cut into one digit for each `size:stride` leaf, the leftmost digit the
// fastest, and the offset is the sum of digit times stride:
//
//   (2,3):(3,1)    index    0  1  2  3  4  5
//                  offset   0  3  1  4  2  5
//
// Leaves are grouped into *modes*, to any depth. Grouping does not change the
// map; it says which digits form a row, a column, a thread or a value.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LAYOUT_CUTELAYOUT_H
#define TILE_LAYOUT_CUTELAYOUT_H

#include "tile/Support/LLVM.h"

#include <optional>
#include <string>
#include <vector>

namespace tile {

/// The most bits of a layout's size, strides and offsets.
constexpr unsigned kMaxCuteBits = 48;

/// Whether integers print as `4` or as `_4`, CuTe's compile-time constant.
enum class CuteIntegers : uint8_t { Plain, Static };

struct CuteLeaf {
  int64_t size = 1;
  int64_t stride = 0;

  bool operator==(const CuteLeaf &other) const = default;
};

/// A leaf, or a tuple of layouts.
class CuteLayout {
public:
  CuteLayout() = default;
  CuteLayout(int64_t size, int64_t stride) : leaf{size, stride} {}

  /// `modes` is not empty.
  static CuteLayout getTuple(std::vector<CuteLayout> modes);

  /// A tuple of `leaves`; but a lone leaf stands for itself, and none is `1:0`.
  static CuteLayout getFlat(ArrayRef<CuteLeaf> leaves);

  bool isLeaf() const { return modes.empty(); }
  bool operator==(const CuteLayout &other) const = default;

  /// A leaf is its own only mode.
  ArrayRef<CuteLayout> getModes() const {
    return isLeaf() ? ArrayRef(*this) : ArrayRef(modes);
  }
  unsigned getRank() const { return getModes().size(); }
  const CuteLayout &operator[](unsigned mode) const { return getModes()[mode]; }
  SmallVector<CuteLeaf> getLeaves() const;

  /// The number of indices, and the extent of the offsets that they reach.
  int64_t getSize() const;
  int64_t getCosize() const;

  /// The offset of `index`. Past the size, the last leaf goes on counting.
  int64_t apply(int64_t index) const;

  /// This layout with each leaf, from the left, replaced by `replace` of it.
  CuteLayout mapLeaves(function_ref<CuteLayout(CuteLeaf)> replace) const;

  /// The layout of this shape that has no gaps and keeps indices in order.
  CuteLayout getColumnMajor() const;

  /// Checks the layout against `kMaxCuteBits`. The parser and the algebra
  /// return only layouts that pass.
  Error verify() const;

  std::string str(CuteIntegers integers = CuteIntegers::Plain) const;

private:
  CuteLeaf leaf;
  std::vector<CuteLayout> modes;
};

/// `Sw<bits,base,shift>`: of two fields of `bits` bits, at `base` and `|shift|`
/// above it, XORs the upper into the lower, or the reverse if `shift` is
/// negative. It is its own inverse.
struct CuteSwizzle {
  int bits = 0;
  int base = 0;
  int shift = 0;

  bool operator==(const CuteSwizzle &other) const = default;
  bool isIdentity() const { return bits == 0; }

  /// The offset bits that are read, and those that they flip.
  uint64_t getSourceMask() const;
  uint64_t getTargetMask() const;

  int64_t apply(int64_t offset) const;
  std::string str() const;
};

/// The map `index -> swizzle(offset + layout(index))`, all in elements.
struct SwizzledLayout {
  CuteLayout layout;
  CuteSwizzle swizzle = {};
  int64_t offset = 0;

  bool operator==(const SwizzledLayout &other) const = default;
  bool isPlain() const { return swizzle.isIdentity() && offset == 0; }

  int64_t apply(int64_t index) const {
    return swizzle.apply(offset + layout.apply(index));
  }
  std::string str(CuteIntegers integers = CuteIntegers::Plain) const;
};

/// The second operand of a composition, a divide or a product: a layout, which
/// acts on a whole layout; or a tuple of tilers, which act on one mode each; or
/// neither, CuTe's `_`, which leaves its mode alone.
struct CuteTiler {
  std::optional<CuteLayout> layout;
  std::vector<CuteTiler> modes;

  /// The tuple that takes the first `extents[i]` indices of mode i.
  static CuteTiler getBox(ArrayRef<int64_t> extents);
};

} // namespace tile

#endif // TILE_LAYOUT_CUTELAYOUT_H
