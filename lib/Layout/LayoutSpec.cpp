//===- LayoutSpec.cpp - The named kinds of layout -------------------------===//

#include "SpecRules.h"
#include "tile/Layout/CuteText.h"
#include "tile/Layout/Pieces.h"

#include "tile/Layout/VerifiedSpecs.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/MathExtras.h"

using namespace tile;
using namespace tile::detail;

ParentSpec::ParentSpec(const LayoutSpec &spec)
    : spec(std::make_shared<LayoutSpec>(spec)) {}

bool ParentSpec::operator==(const ParentSpec &other) const {
  return spec == other.spec || (spec && other.spec && *spec == *other.spec);
}

StringRef LayoutSpec::getName() const {
  return std::visit([](const auto &kind) -> StringRef { return kind.kName; },
                    *this);
}

bool LayoutSpec::isShared() const {
  return getIf<SwizzledSpec>() || getIf<NvmmaSpec>() ||
         getIf<SharedLinearSpec>() || getIf<PaddedSpec>() || getIf<CuteSpec>();
}

std::optional<unsigned> LayoutSpec::getRank() const {
  using Rank = std::optional<unsigned>;
  auto ofPieces = [](const Bases &offsets, const Dims &order) -> Rank {
    if (!offsets.empty())
      return offsets.front().size();
    return order.empty() ? Rank() : order.size();
  };
  return std::visit(
      Overloaded{
          [](const BlockedSpec &s) -> Rank { return s.order.size(); },
          [](const MmaSpec &s) -> Rank { return s.warpsPerCTA.size(); },
          [](const DotOperandSpec &s) { return (*s.parent).getRank(); },
          [](const SliceSpec &s) -> Rank { return *(*s.parent).getRank() - 1; },
          [](const LinearSpec &s) -> Rank { return s.lanes.front().size(); },
          [](const SwizzledSpec &s) -> Rank { return s.order.size(); },
          [](const NvmmaSpec &s) -> Rank { return s.rank; },
          [&](const SharedLinearSpec &s) {
            return ofPieces(s.offsets, s.order);
          },
          [&](const PaddedSpec &s) { return ofPieces(s.offsets, s.order); },
          [](const CuteSpec &) { return Rank(); }},
      *this);
}

static Error verifyOn(const LayoutSpec &spec, const TileShape &shape) {
  if (Error error = spec.verify())
    return error;
  std::optional<unsigned> rank = spec.getRank();
  if (rank && *rank != shape.getRank())
    return makeError("expected a layout of rank {0} for the shape {1}, got a "
                     "{2} layout of rank {3}; give it an entry for each "
                     "dimension",
                     shape.getRank(), toString(shape.getExtents()),
                     spec.getName(), *rank);
  return Error::success();
}

Expected<ThreadLayout> tile::toThreadLayout(const LayoutSpec &spec,
                                            const TileShape &shape) {
  if (spec.isShared())
    return makeError("expected a thread layout, got the shared layout {0}; use "
                     "blocked, nvidia_mma, dot_op, slice or linear",
                     spec.getName());
  if (Error error = verifyOn(spec, shape))
    return error;
  return buildThreadLayout(spec, shape);
}

Expected<SharedLayout> tile::toSharedLayout(const LayoutSpec &spec,
                                            const TileShape &shape) {
  if (!spec.isShared())
    return makeError("expected a shared layout, got the thread layout {0}; use "
                     "swizzled_shared, nvmma_shared, shared_linear, "
                     "padded_shared or cute",
                     spec.getName());
  if (Error error = verifyOn(spec, shape))
    return error;
  return buildSharedLayout(spec, shape);
}

SharedLayout tile::getRingLayout(const SharedLayout &stage, int64_t numStages,
                                 unsigned elementBits) {
  // TMA cannot serve a padded stage, and aligning one may take many times its
  // size.
  if (!stage.getPadding().empty())
    return stage.getRing(numStages, /*alignment=*/1);
  bool isSwizzled = !llvm::all_of(stage.getOffsets(), llvm::isPowerOf2_64);
  return stage.getRing(numStages, (isSwizzled ? 1024 : 128) * 8 / elementBits);
}

Error tile::checkElementWidth(const LayoutSpec &spec, unsigned elementBits) {
  const auto *nvmma = spec.getIf<NvmmaSpec>();
  if (nvmma && nvmma->elementBitWidth != elementBits)
    return makeError("expected elementBitWidth = {0} as in the buffer's type, "
                     "got {1}; change one of them",
                     elementBits, nvmma->elementBitWidth);
  return Error::success();
}

Expected<SharedLayout> tile::toBufferLayout(const LayoutSpec &spec,
                                            const TileShape &shape,
                                            unsigned elementBits) {
  if (Error error = spec.verify())
    return error;
  if (Error error = checkElementWidth(spec, elementBits))
    return error;
  if (const auto *cute = spec.getIf<CuteSpec>())
    if (auto atom = parseCuteLayout(cute->text, elementBits); !atom)
      return makeError("{0}", llvm::toString(atom.takeError()));
  if (!isRing(spec, shape))
    return toSharedLayout(spec, shape);
  Expected<SharedLayout> stage =
      toSharedLayout(spec, TileShape(shape.getExtents().drop_front()));
  if (!stage)
    return stage;
  return getRingLayout(*stage, shape[0], elementBits);
}

Bases tile::toBases(const BitMatrix &matrix, const TileShape &shape) {
  Bases bases;
  for (Bits column : matrix)
    bases.push_back(shape.unpack(column));
  return bases;
}

Dims tile::getRowMajorOrder(unsigned rank) {
  return llvm::to_vector<4>(llvm::reverse(llvm::seq<int64_t>(rank)));
}

std::string detail::toString(ArrayRef<int64_t> values) {
  return formatv("[{0}]", llvm::make_range(values.begin(), values.end()));
}

Dims detail::getSpannedExtents(ArrayRef<Dims> bases, unsigned rank) {
  Dims extents(rank, 1);
  for (const Dims &basis : bases)
    for (auto [extent, index] : llvm::zip_equal(extents, basis))
      extent = std::max<int64_t>(extent, llvm::NextPowerOf2(index));
  return extents;
}

BitMatrix detail::pack(ArrayRef<Dims> bases, const TileShape &shape) {
  BitMatrix matrix;
  for (const Dims &basis : bases)
    matrix.append(shape.pack(basis));
  return matrix;
}
