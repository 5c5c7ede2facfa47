//===- Manifest.h - What it takes to launch a compiled kernel ---*- C++ -*-===//
//
// Lowering attaches a manifest to each kernel. Bundles, the launcher, the
// simulator and embedders read only that.
//
// The kernel's parameters follow upstream's calling convention. A scalar is one
// parameter, `index` as i64. A memref is its allocated pointer, its aligned
// pointer, and as i64 its offset, sizes and strides, all counted in elements.
// Tensor maps come last, each 128 bytes by value.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_RUNTIME_MANIFEST_H
#define TILE_RUNTIME_MANIFEST_H

#include "tile/Support/LLVM.h"
#include "llvm/Support/JSON.h"

#include <array>
#include <optional>
#include <string>
#include <vector>

namespace tile {

/// A size, stride or offset that is empty where only the launch knows it.
using StaticValue = std::optional<int64_t>;

/// One argument of the kernel as its author wrote it.
struct Parameter {
  enum class Kind { Scalar, Memref };

  Kind kind = Kind::Scalar;
  /// The scalar or element type as MLIR spells it: "index", "i8", "bf16".
  std::string elementType;

  std::vector<StaticValue> sizes;
  std::vector<StaticValue> strides;
  StaticValue offset;
  /// Whether the memref has no layout, so that its strides are those of a dense
  /// row-major array of its sizes.
  bool isContiguous = false;
  /// Whether the kernel may write the memref.
  bool isWritten = false;

  /// `tile.align` of a memref in bytes, or `tile.multiple_of` of an integer.
  std::optional<int64_t> promise;
};

/// A signed 64-bit integer that the host computes from the arguments.
struct HostExpr {
  enum class Kind {
    // Leaves.
    Constant,
    Scalar,
    Offset,
    Size,
    Stride,
    // Operators on two operands. Div and Rem round toward zero.
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    Min,
    Max,
  };

  Kind kind = Kind::Constant;
  /// The constant, or the index of the argument that a leaf reads.
  int64_t value = 0;
  /// The dimension of a Size or Stride.
  unsigned dim = 0;
  std::vector<HostExpr> operands;

  bool operator==(const HostExpr &other) const = default;
};

/// A tiled TMA descriptor. Lists give the innermost dimension first, as the
/// CUDA driver does.
///
/// Where a size is outside 1..2^31-1 or a stride outside 1..2^40-1, the kernel
/// makes the same test and does not use the map, and the launcher passes zeros.
struct TensorMap {
  /// How a reducing store reads the elements. Other copies do not care.
  enum class Format { Unsigned, Signed, Float, BFloat };

  /// The memref argument that holds the data.
  unsigned argument = 0;
  /// From that argument's aligned pointer to the first element.
  HostExpr offsetBytes;
  unsigned elementBytes = 0;
  std::vector<HostExpr> sizes;
  /// For each dimension but the innermost.
  std::vector<HostExpr> strideBytes;
  std::vector<int64_t> box;
  std::vector<int64_t> elementStrides;
  /// 0, 32, 64 or 128.
  unsigned swizzleBytes = 0;
  Format format = Format::Unsigned;

  bool operator==(const TensorMap &other) const = default;
};

struct Manifest {
  static constexpr int64_t kVersion = 1;

  /// The kernel's symbol.
  std::string name;
  std::string target;
  /// A block has this many threads, all along x.
  unsigned numThreads = 0;
  /// The dynamic shared memory to launch with.
  unsigned sharedBytes = 0;
  std::array<unsigned, 3> cluster = {1, 1, 1};
  /// Whether a written argument may overlap another.
  bool mayAlias = false;
  std::vector<Parameter> parameters;
  std::vector<TensorMap> tensorMaps;

  llvm::json::Value toJSON() const;

  /// Refuses a malformed manifest, and a newer version by name.
  static Expected<Manifest> fromJSON(const llvm::json::Value &json);

  /// The same, from the text of the JSON.
  static Expected<Manifest> parse(StringRef text);

  /// Checks that the fields are in range and agree with each other. What
  /// `fromJSON` returns has passed, and all that takes a manifest requires it.
  Error verify() const;
};

} // namespace tile

#endif // TILE_RUNTIME_MANIFEST_H
