//===- VerifySpec.cpp - The rules of each layout kind ---------------------===//

#include "SpecRules.h"
#include "tile/Layout/CuteText.h"
#include "tile/Layout/Subspace.h"

#include "llvm/Support/MathExtras.h"

using namespace tile;
using namespace tile::detail;

/// These keep a layout's matrix, on any shape, within 64 columns.
constexpr unsigned kMaxWarpBits = 8;
constexpr unsigned kMaxOwnRegisterBits = 20;

constexpr int64_t kMaxField = int64_t(1) << kMaxCoordinateBits;
constexpr int64_t kMaxPadding = 1 << 16;

static unsigned sumOfLogs(ArrayRef<int64_t> values) {
  unsigned sum = 0;
  for (int64_t value : values)
    sum += llvm::Log2_64(value);
  return sum;
}

static Error verifyPowerOfTwo(StringRef field, int64_t value) {
  if (value > 0 && value <= kMaxField && llvm::isPowerOf2_64(value))
    return Error::success();
  return makeError(
      "expected a power of two up to 2^{0} in {1}, got {2}; use "
      "{3}",
      kMaxCoordinateBits, field, value,
      llvm::PowerOf2Ceil(std::clamp<int64_t>(value, 1, kMaxField)));
}

static Error verifyRank(size_t rank) {
  if (rank <= kMaxRank)
    return Error::success();
  return makeError("expected a layout of at most {0} dimensions, got {1}; "
                   "merge neighbouring dimensions",
                   kMaxRank, rank);
}

static Error verifyLength(StringRef field, ArrayRef<int64_t> values,
                          size_t rank) {
  if (values.size() == rank)
    return verifyRank(rank);
  return makeError("expected {0} entries in {1}, got {2}; give each field one "
                   "entry for each dimension",
                   rank, field, toString(values));
}

static Error verifyCounts(StringRef field, ArrayRef<int64_t> counts,
                          size_t rank) {
  if (Error error = verifyLength(field, counts, rank))
    return error;
  for (int64_t count : counts)
    if (Error error = verifyPowerOfTwo(field, count))
      return error;
  return Error::success();
}

static Error verifyOrder(ArrayRef<int64_t> order, size_t rank) {
  if (Error error = verifyLength("order", order, rank))
    return error;
  Dims rowMajor = getRowMajorOrder(rank);
  if (std::is_permutation(order.begin(), order.end(), rowMajor.begin()))
    return Error::success();
  return makeError("expected order to name each dimension once, got {0}; list "
                   "them from the fastest, as in {1}",
                   toString(order), toString(rowMajor));
}

static Error verifyIndexBits(unsigned registers, unsigned lanes,
                             unsigned warps) {
  auto count = [](unsigned bits) {
    return bits < 32 ? std::to_string(bit(bits)) : "2^" + std::to_string(bits);
  };
  if (lanes != 5 && lanes != 6)
    return makeError("expected 32 or 64 threads in a warp, got {0}; change the "
                     "product of threadsPerWarp, or give 5 or 6 lane bases",
                     count(lanes));
  if (warps > kMaxWarpBits)
    return makeError("expected at most {0} warps, got {1}; use fewer",
                     count(kMaxWarpBits), count(warps));
  if (registers > kMaxOwnRegisterBits)
    return makeError("expected at most {0} elements in a thread, got {1}; use "
                     "fewer, as a layout repeats over a larger tile by itself",
                     count(kMaxOwnRegisterBits), count(registers));
  return Error::success();
}

/// Checks that `bases` reach every coordinate of the box that they span.
static Error verifyBases(ArrayRef<Dims> bases, size_t rank) {
  for (const Dims &basis : bases) {
    if (Error error = verifyLength("each basis", basis, rank))
      return error;
    for (int64_t index : basis)
      if (index < 0 || index >= kMaxField)
        return makeError("expected indices from 0 to {0} in each basis, got "
                         "{1}; write the coordinate that the bit adds",
                         kMaxField - 1, toString(basis));
  }
  Dims extents = getSpannedExtents(bases, rank);
  if (Error error = TileShape::verify(extents))
    return error;
  TileShape box(extents);
  BitMatrix missing = Subspace(pack(bases, box))
                          .complement(BitMatrix::identity(box.getNumBits()));
  if (missing.empty())
    return Error::success();
  return makeError("expected the bases to reach every element of the {0} box "
                   "that they span, but none reaches {1}; add it as a basis",
                   box.str(), toString(box.unpack(missing[0])));
}

//===----------------------------------------------------------------------===//
// Thread layouts
//===----------------------------------------------------------------------===//

static Error verifyKind(const BlockedSpec &spec) {
  size_t rank = spec.sizePerThread.size();
  if (Error error = verifyCounts("sizePerThread", spec.sizePerThread, rank))
    return error;
  if (Error error = verifyCounts("threadsPerWarp", spec.threadsPerWarp, rank))
    return error;
  if (Error error = verifyCounts("warpsPerCTA", spec.warpsPerCTA, rank))
    return error;
  if (Error error = verifyOrder(spec.order, rank))
    return error;
  return verifyIndexBits(sumOfLogs(spec.sizePerThread),
                         sumOfLogs(spec.threadsPerWarp),
                         sumOfLogs(spec.warpsPerCTA));
}

static Error verifyMmaSync(const MmaSpec &spec) {
  size_t rank = spec.warpsPerCTA.size();
  if (rank != 2 && rank != 3)
    return makeError("expected 2 entries in warpsPerCTA, or 3 with a batch, "
                     "got {0}; give the warps along M and N",
                     toString(spec.warpsPerCTA));
  Dims expected = rank == 2 ? Dims{16, 8} : Dims{1, 16, 8};
  if (spec.instrShape != expected)
    return makeError("expected instrShape = {0} in version 2, got {1}; write "
                     "that, as the layout repeats over a larger tile by itself",
                     toString(expected), toString(spec.instrShape));
  return Error::success();
}

static Error verifyWgmma(const MmaSpec &spec) {
  if (spec.warpsPerCTA.size() != 2)
    return makeError("expected 2 entries in warpsPerCTA in version 3, got {0}; "
                     "use version 2 for a batch",
                     toString(spec.warpsPerCTA));
  ArrayRef<int64_t> shape = spec.instrShape;
  if (shape.size() != 3 || shape[0] != 16 || shape[1] < 8 || shape[1] > 256 ||
      shape[1] % 8 != 0 || shape[2] < 1)
    return makeError("expected instrShape = [16, N, K] in version 3, with N a "
                     "multiple of 8 up to 256, got {0}; give one warp's share "
                     "of a wgmma, as in [16, 128, 16]",
                     toString(shape));
  return Error::success();
}

static Error verifyKind(const MmaSpec &spec) {
  if (spec.versionMajor != 2 && spec.versionMajor != 3)
    return makeError("expected versionMajor 2 or 3, got {0}; use 2 for "
                     "mma.sync and 3 for wgmma",
                     spec.versionMajor);
  if (Error error =
          spec.versionMajor == 2 ? verifyMmaSync(spec) : verifyWgmma(spec))
    return error;
  if (Error error = verifyCounts("warpsPerCTA", spec.warpsPerCTA,
                                 spec.warpsPerCTA.size()))
    return error;
  return verifyIndexBits(0, 5, sumOfLogs(spec.warpsPerCTA));
}

static Error verifyKind(const DotOperandSpec &spec) {
  if (spec.opIdx != 0 && spec.opIdx != 1)
    return makeError("expected opIdx 0 or 1, got {0}; use 0 for A and 1 for B",
                     spec.opIdx);
  const LayoutSpec &parent = *spec.parent;
  const auto *mma = parent.getIf<MmaSpec>();
  if (!mma && !parent.getIf<BlockedSpec>())
    return makeError("expected an nvidia_mma or blocked parent, got {0}; name "
                     "the layout of the dot's accumulator",
                     parent.getName());
  if (Error error = parent.verify())
    return error;
  if (*parent.getRank() < 2)
    return makeError("expected a parent of rank 2 or more, got rank {0}; name "
                     "the layout of the dot's accumulator",
                     *parent.getRank());
  if (!mma) {
    if (spec.kWidth == 0)
      return Error::success();
    return makeError("expected no kWidth with a blocked parent, got {0}; drop "
                     "it, as each thread holds all of K",
                     spec.kWidth);
  }
  if (mma->versionMajor == 3 && spec.opIdx == 1)
    return makeError("expected opIdx 0 with a version 3 parent, got 1; wgmma "
                     "reads B from shared memory, so pass it as a buffer");
  if (spec.kWidth < 1 || spec.kWidth > 64 || !llvm::isPowerOf2_64(spec.kWidth))
    return makeError("expected a power of two up to 64 in kWidth, got {0}; use "
                     "32 divided by the element's bits",
                     spec.kWidth);
  return Error::success();
}

static Error verifyKind(const SliceSpec &spec) {
  const LayoutSpec &parent = *spec.parent;
  if (parent.isShared())
    return makeError("expected a thread layout as the parent, got {0}; name "
                     "the layout of the tile before the reduction",
                     parent.getName());
  if (Error error = parent.verify())
    return error;
  if (spec.dim < 0 || spec.dim >= *parent.getRank())
    return makeError("expected a dim below the parent's rank of {0}, got {1}; "
                     "count dimensions from 0",
                     *parent.getRank(), spec.dim);
  return Error::success();
}

static Error verifyKind(const LinearSpec &spec) {
  if (Error error = verifyIndexBits(spec.registers.size(), spec.lanes.size(),
                                    spec.warps.size()))
    return error;
  Bases all = spec.registers;
  all.append(spec.lanes);
  all.append(spec.warps);
  return verifyBases(all, all.front().size());
}

//===----------------------------------------------------------------------===//
// Shared layouts
//===----------------------------------------------------------------------===//

static Error verifyKind(const SwizzledSpec &spec) {
  if (Error error = verifyPowerOfTwo("vec", spec.vec))
    return error;
  if (Error error = verifyPowerOfTwo("perPhase", spec.perPhase))
    return error;
  if (Error error = verifyPowerOfTwo("maxPhase", spec.maxPhase))
    return error;
  return verifyOrder(spec.order, spec.order.size());
}

static Error verifyKind(const NvmmaSpec &spec) {
  if (!llvm::is_contained({0, 32, 64, 128}, spec.swizzlingByteWidth))
    return makeError("expected swizzlingByteWidth 0, 32, 64 or 128, got {0}; "
                     "use swizzled_shared for other swizzles",
                     spec.swizzlingByteWidth);
  if (!llvm::is_contained({2, 4, 8, 16, 32, 64}, spec.elementBitWidth))
    return makeError("expected elementBitWidth 2, 4, 8, 16, 32 or 64, got {0}; "
                     "give the width of the buffer's elements",
                     spec.elementBitWidth);
  if (spec.rank < 1 || spec.rank > kMaxRank)
    return makeError("expected a rank from 1 to {0}, got {1}; give the number "
                     "of the buffer's dimensions",
                     kMaxRank, spec.rank);
  return Error::success();
}

static Error verifyPieces(const Bases &offsets, const Dims &order) {
  size_t rank = offsets.empty() ? order.size() : offsets.front().size();
  if (!order.empty())
    if (Error error = verifyOrder(order, rank))
      return error;
  if (Error error = verifyBases(offsets, rank))
    return error;
  unsigned numBits = sumOfLogs(getSpannedExtents(offsets, rank));
  if (offsets.size() != numBits)
    return makeError("expected {0} offset bases, so that each element has one "
                     "place, got {1}; drop those that are zero or the XOR of "
                     "others",
                     numBits, offsets.size());
  return Error::success();
}

static Error verifyKind(const SharedLinearSpec &spec) {
  if (Error error = verifyPowerOfTwo("alignment", spec.alignment))
    return error;
  return verifyPieces(spec.offsets, spec.order);
}

static Error verifyKind(const PaddedSpec &spec) {
  if (spec.padding.empty())
    return makeError("expected at least one interval:+padding pair, got none; "
                     "use swizzled_shared for a buffer without gaps");
  Bits intervals = 0;
  for (auto [interval, amount] : spec.padding) {
    if (Error error = verifyPowerOfTwo("a padding interval", interval))
      return error;
    if (amount < 1 || amount > kMaxPadding)
      return makeError("expected a padding of 1 to {0} elements, got {1}; "
                       "write interval:+padding, as in 64:+8",
                       kMaxPadding, amount);
    if (intervals & interval)
      return makeError("expected each padding interval once, got {0} twice; "
                       "add up its paddings",
                       interval);
    intervals |= interval;
  }
  return verifyPieces(spec.offsets, spec.order);
}

static Error verifyKind(const CuteSpec &spec) {
  Expected<SwizzledLayout> atom = parseCuteLayout(spec.text);
  if (atom)
    return Error::success();
  return makeError("in the CuTe layout: {0}", llvm::toString(atom.takeError()));
}

Error LayoutSpec::verify() const {
  return std::visit([](const auto &kind) { return verifyKind(kind); }, *this);
}
