//===- TmaGrid.cpp - The largest boxes that a layout allows ---------------===//

#include "TmaGrid.h"

#include "tile/Plan/Candidates.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/bit.h"

#include <numeric>

using namespace tile;
using namespace tile::tma;
using llvm::KnownBits;

static constexpr int64_t kChunkBits = 8 * int64_t(kTmaChunkBytes);

/// What bit `index` of dimension `dim` adds, if that is the same everywhere.
static std::optional<int64_t> getDistance(const SharedView &view, unsigned dim,
                                          unsigned index,
                                          unsigned swizzleBytes) {
  const SharedLayout &layout = view.layout;
  int64_t offset =
      layout.getUnpaddedOffset(layout.getShape().pack(dim, bit(index)));
  if (index < layout.getPieceBits(dim)) {
    int64_t bits = swizzle(offset * view.elementBits, swizzleBytes);
    if (!llvm::isPowerOf2_64(bits))
      return std::nullopt;
    return layout.pad(bits / view.elementBits) * view.elementBits;
  }
  // Neither the swizzle nor the padding may tell one piece from another.
  int64_t periodBits = 64 * int64_t(swizzleBytes);
  if (periodBits && offset * view.elementBits % periodBits != 0)
    return std::nullopt;
  for (const Padding &gap : layout.getPadding())
    if (offset % gap.interval != 0 && !llvm::isPowerOf2_64(offset))
      return std::nullopt;
  return layout.pad(offset) * view.elementBits;
}

std::optional<Region> Region::get(const SharedView &view,
                                  const TmaRequest &request,
                                  unsigned swizzleBytes) {
  if (swizzleBytes && !view.layout.getPadding().empty())
    return std::nullopt;
  const Window &window = view.window;
  SmallVector<Axis, 4> all;
  for (auto [dim, origin] : llvm::enumerate(window.origin)) {
    Axis &axis = all.emplace_back(Axis{{}, origin});
    for (unsigned index : llvm::seq(view.layout.getShape().getNumBits(dim))) {
      std::optional<int64_t> bits = getDistance(view, dim, index, swizzleBytes);
      if (!bits)
        return std::nullopt;
      axis.distances.push_back(*bits);
    }
  }

  Region region{{}, {}, window.shape.getRank(), view.elementBits, swizzleBytes};
  for (int64_t dim : getOrderFrom(region.rank, request.innerDim)) {
    Axis &axis = region.axes.emplace_back(all[window.dims[dim]]);
    axis.extent = window.shape[dim];
    axis.step = window.steps[dim];
    axis.dim = dim;
    int64_t shared = window.shape.unpack(request.shares.getSupport(), dim);
    axis.grain = shared & -shared;
  }
  // Packed elements go as bytes.
  region.axes.front().maxBox *= std::max(1u, 8 / view.elementBits);
  for (auto [dim, axis] : llvm::enumerate(all))
    if (!llvm::is_contained(window.dims, dim))
      region.fixed.push_back(axis);
  return region;
}

std::optional<Region> Region::fold(int64_t length) const {
  const Axis &whole = axes.front();
  unsigned numBits = llvm::Log2_64(length);
  if (whole.step != 1 || whole.extent <= length || whole.extent % length != 0 ||
      whole.grain % length != 0 ||
      whole.origin.countMinTrailingZeros() < numBits)
    return std::nullopt;

  Axis runs = whole;
  runs.distances.erase(runs.distances.begin(),
                       runs.distances.begin() + numBits);
  runs.origin = KnownBits::lshr(
      whole.origin, KnownBits::makeConstant(llvm::APInt(64, numBits)));
  runs.extent /= length;
  runs.grain /= length;
  runs.unit = length;
  runs.maxBox = kMaxTmaBoxExtent;

  Region folded = *this;
  Axis &run = folded.axes.front();
  run.distances.truncate(numBits);
  run.origin.setAllZero();
  run.extent = length;
  run.grain = 0;
  folded.axes.push_back(std::move(runs));
  return folded;
}

Region Region::slice(unsigned axis, int64_t first, int64_t extent) const {
  Region part = *this;
  Axis &cut = part.axes[axis];
  cut.origin = KnownBits::add(
      cut.origin, KnownBits::makeConstant(llvm::APInt(64, first * cut.step)));
  cut.first += first * cut.unit;
  cut.extent = extent;
  return part;
}

namespace {
class BoxBuilder {
public:
  /// Every box must start at a multiple of `alignment` bytes.
  BoxBuilder(const Region &region, unsigned alignment)
      : region(region), alignment(alignment), volume(region.elementBits) {
    grid.first.assign(region.rank, 0);
    grid.box.assign(region.rank, 1);
    grid.counts.assign(region.rank, 1);
  }

  /// Takes the first axis, with at most `maxExtent` elements in a row.
  Error addRows(int64_t maxExtent);

  /// Takes the other axes, with as many rows as can be or with only one.
  Error addOuterAxes(bool mayGrow);

  TmaGrid grid;

private:
  bool isAligned(const Axis &axis, Bits indexBits) const;
  bool startsAligned(const Axis &axis, int64_t extent) const;
  bool isDense(const Axis &axis, int64_t extent) const;
  bool grow(const Axis &axis, int64_t maxExtent,
            function_ref<bool(int64_t)> accepts);
  std::string getRemedy(const Axis &axis) const;

  const Region &region;
  unsigned alignment;
  /// The bits of the box so far.
  int64_t volume;
};
} // namespace

/// Whether a box may start at any index that has only `indexBits`.
bool BoxBuilder::isAligned(const Axis &axis, Bits indexBits) const {
  for (auto [index, bits] : llvm::enumerate(axis.distances))
    if ((indexBits & bit(index)) && bits % (8 * int64_t(alignment)) != 0)
      return false;
  return true;
}

/// Whether boxes of `extent` keep the alignment of the first.
bool BoxBuilder::startsAligned(const Axis &axis, int64_t extent) const {
  unsigned zeros =
      std::min<unsigned>(llvm::countr_zero<Bits>(extent * axis.step),
                         axis.origin.countMinTrailingZeros());
  return extent == axis.extent || isAligned(axis, ~lowBits(zeros));
}

/// Whether `extent` neighbours are whole copies of the box so far.
bool BoxBuilder::isDense(const Axis &axis, int64_t extent) const {
  if (extent == 1)
    return true;
  if (axis.step != 1)
    return false;
  unsigned run = 0;
  while (run < axis.distances.size() && axis.distances[run] == volume << run)
    ++run;
  if (run == axis.distances.size())
    return true;
  // Each box must stay within one run.
  unsigned needed = llvm::Log2_64_Ceil(extent);
  return needed <= run && needed <= axis.origin.countMinTrailingZeros() &&
         (extent == axis.extent || llvm::isPowerOf2_64(extent));
}

/// Makes `axis` the box's next dimension, with the largest extent that serves.
bool BoxBuilder::grow(const Axis &axis, int64_t maxExtent,
                      function_ref<bool(int64_t)> accepts) {
  for (int64_t extent = std::min(axis.extent, maxExtent); extent > 0;
       --extent) {
    if (axis.extent % extent != 0 || axis.grain % extent != 0 ||
        !accepts(extent) || !isDense(axis, extent) ||
        !startsAligned(axis, extent))
      continue;
    grid.order.push_back(axis.dim);
    grid.first[axis.dim] += axis.first;
    grid.box[axis.dim] *= extent;
    grid.counts[axis.dim] *= axis.extent / extent;
    volume *= extent;
    return true;
  }
  return false;
}

/// What to do when the box cannot grow along `axis`.
std::string BoxBuilder::getRemedy(const Axis &axis) const {
  int64_t rounded =
      llvm::alignTo(axis.extent, kChunkBits / std::gcd(kChunkBits, volume));
  if (region.swizzleBytes || rounded == axis.extent)
    return "copy a whole buffer and leave its layout out, or leave via out";
  return formatv("make that extent {0}, or leave via out", rounded);
}

Error BoxBuilder::addRows(int64_t maxExtent) {
  const Axis &inner = region.axes.front();
  unsigned swizzleBytes = region.swizzleBytes;
  bool isFolded = region.axes.size() > region.rank;
  if (!grow(inner, maxExtent, [&](int64_t extent) {
        return (!isFolded || extent == inner.extent) &&
               (swizzleBytes ? extent * volume == 8 * int64_t(swizzleBytes)
                             : extent * volume % kChunkBits == 0);
      }))
    return makeError(
        "the {0} elements along dimension {1} cannot be cut into "
        "rows that are contiguous in the buffer and {2} {3} bytes "
        "long; {4}",
        inner.extent, inner.dim, swizzleBytes ? "exactly" : "a multiple of",
        swizzleBytes ? swizzleBytes : kTmaChunkBytes, getRemedy(inner));

  for (const Axis &axis : llvm::concat<const Axis>(region.axes, region.fixed))
    if (!isAligned(axis, ~axis.origin.Zero.getZExtValue()))
      return makeError(
          "the view is not known to start at a multiple of {0} "
          "bytes of shared memory; move the view, or leave via out",
          alignment);
  return Error::success();
}

Error BoxBuilder::addOuterAxes(bool mayGrow) {
  auto left =
      llvm::to_vector(llvm::make_pointer_range(llvm::drop_begin(region.axes)));
  while (!left.empty()) {
    auto *next = llvm::find_if(left, [&](const Axis *axis) {
      return mayGrow && grow(*axis, axis->maxBox,
                             [](int64_t extent) { return extent > 1; });
    });
    if (next == left.end()) {
      next = left.begin();
      if (!grow(**next, 1, [](int64_t) { return true; }))
        return makeError("dimension {0} needs several boxes, and they would "
                         "not all start at a multiple of {1} bytes of shared "
                         "memory; {2}",
                         (*next)->dim, alignment, getRemedy(**next));
    }
    left.erase(next);
  }
  return Error::success();
}

Expected<TmaGrid> Region::cutIntoBoxes() const {
  BoxBuilder builder(*this, kTmaBoxAlignment);
  if (Error error = builder.addRows(axes.front().maxBox))
    return error;
  if (Error error = builder.addOuterAxes(/*mayGrow=*/true))
    return error;
  return std::move(builder.grid);
}

Expected<TmaGrid> Region::cutIntoRows() const {
  BoxBuilder builder(*this, kTmaChunkBytes);
  if (Error error = builder.addRows(axes.front().extent))
    return error;
  if (Error error = builder.addOuterAxes(/*mayGrow=*/false))
    return error;
  return std::move(builder.grid);
}
