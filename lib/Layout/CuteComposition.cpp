//===- CuteComposition.cpp - Coalescing and composing CuTe layouts --------===//

#include "tile/Layout/BitMatrix.h"
#include "tile/Layout/CuteAlgebra.h"
#include "tile/Layout/CuteChecks.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/bit.h"

using namespace tile;
using namespace tile::detail;

static SmallVector<CuteLeaf> mergeLeaves(ArrayRef<CuteLeaf> leaves) {
  SmallVector<CuteLeaf> merged;
  for (CuteLeaf leaf : leaves) {
    if (leaf.size == 1)
      continue;
    if (!merged.empty() &&
        leaf.stride ==
            multiplyOrSaturate(merged.back().size, merged.back().stride))
      merged.back().size = multiplyOrSaturate(merged.back().size, leaf.size);
    else
      merged.push_back(leaf);
  }
  return merged;
}

CuteLayout tile::coalesce(const CuteLayout &layout) {
  return CuteLayout::getFlat(mergeLeaves(layout.getLeaves()));
}

CuteLayout tile::coalesceModes(const CuteLayout &layout) {
  std::vector<CuteLayout> modes;
  for (const CuteLayout &mode : layout.getModes())
    modes.push_back(coalesce(mode));
  return CuteLayout::getTuple(modes);
}

CuteLayout tile::filter(const CuteLayout &layout) {
  SmallVector<CuteLeaf> leaves = layout.getLeaves();
  llvm::erase_if(leaves, [](CuteLeaf leaf) { return leaf.stride == 0; });
  return CuteLayout::getFlat(mergeLeaves(leaves));
}

namespace {

/// Composes an outer layout with one inner leaf after another.
///
/// The outer layout reads its index as digits. Each inner leaf is cut into
/// parts that move one digit each. Adding up the parts' offsets is right only
/// as long as no digit carries into the next, so their reach is tracked.
class Composer {
public:
  explicit Composer(const CuteLayout &outer) {
    // The last leaf counts on past the size, so it matters even with size 1.
    SmallVector<CuteLeaf> leaves = outer.getLeaves();
    leaves.back().size = std::max<int64_t>(leaves.back().size, 2);
    digits = mergeLeaves(leaves);
    reach.resize(digits.size());
  }

  CuteLayout compose(CuteLeaf inner);

  /// The first precondition that failed, or nothing.
  std::string failure;
  bool mayCarry = false;

private:
  bool checkDivisibility(CuteLeaf inner, CuteLeaf rest, CuteLeaf digit);

  SmallVector<CuteLeaf> digits;
  SmallVector<int64_t> reach;
  bool hasSign[2] = {};
};

} // namespace

bool Composer::checkDivisibility(CuteLeaf inner, CuteLeaf rest,
                                 CuteLeaf digit) {
  int64_t step = std::abs(rest.stride);
  int64_t room = llvm::divideCeil(digit.size, step);
  if (rest.size == 1)
    return true;
  if (step > digit.size && step % digit.size != 0)
    failure = formatv("the stride divisibility condition fails: {0}:{1} steps "
                      "by {2} over the mode {3}:{4}, but {2} is not a multiple "
                      "of {3}",
                      inner.size, inner.stride, step, digit.size, digit.stride);
  else if (rest.size > room && rest.size % room != 0)
    failure = formatv("the shape divisibility condition fails: {0}:{1} has {2} "
                      "indices to place where the mode {3}:{4} has room for "
                      "{5}, but {2} is not a multiple of {5}",
                      inner.size, inner.stride, rest.size, digit.size,
                      digit.stride, room);
  return failure.empty();
}

CuteLayout Composer::compose(CuteLeaf inner) {
  if (inner.stride == 0 || !failure.empty())
    return CuteLayout(inner.size, 0);
  hasSign[inner.stride < 0] = true;
  mayCarry |= hasSign[0] && hasSign[1] && digits.size() > 1;

  SmallVector<CuteLeaf> parts;
  CuteLeaf rest = inner;
  for (auto [digit, used] : llvm::zip(llvm::drop_end(digits), reach)) {
    if (!checkDivisibility(inner, rest, digit))
      return {};
    int64_t step = std::abs(rest.stride);
    int64_t size =
        std::min<int64_t>(llvm::divideCeil(digit.size, step), rest.size);
    if (size > 1) {
      parts.push_back({size, multiplyOrSaturate(rest.stride, digit.stride)});
      rest.size /= size;
      used += (size - 1) * step;
      mayCarry |= used >= digit.size || (rest.size > 1 && digit.size % step);
    }
    rest.stride = llvm::divideCeil(step, digit.size) * (rest.stride / step);
  }
  if (parts.empty() || rest.size > 1)
    parts.push_back(
        {rest.size, multiplyOrSaturate(rest.stride, digits.back().stride)});
  return CuteLayout::getFlat(parts);
}

/// Checks by value that `result` is `outer` after `inner`, wherever that gives
/// less than `end`.
static Error checkCarries(const CuteLayout &outer, const CuteLayout &inner,
                          const CuteLayout &result, int64_t end) {
  auto getWanted = [&](int64_t i) { return outer.apply(inner.apply(i)); };
  int64_t size = inner.getSize(), wrong = 0;
  int64_t numChecked = std::min(size, kMaxCheckedIndices);
  while (wrong < numChecked &&
         (result.apply(wrong) == getWanted(wrong) || inner.apply(wrong) >= end))
    ++wrong;
  if (wrong == size)
    return Error::success();

  std::string message = formatv(
      "cannot compose {0} with {1}: offsets of the second carry from one mode "
      "of the first into the next",
      outer.str(), inner.str());
  if (wrong == numChecked)
    return makeError("{0}", message);
  constexpr int64_t kMaxListed = 16;
  SmallVector<std::string> values;
  for (int64_t index = 0; index < std::min(size, kMaxListed); ++index)
    values.push_back(std::to_string(getWanted(index)));
  return makeError("{0}, so no layout of that shape gives {1}{2}; CuTe returns "
                   "{3} without a warning, which is {4} instead of {5} at "
                   "index {6}",
                   message, llvm::join(values, ", "),
                   size > kMaxListed ? ", ..." : "", result.str(),
                   result.apply(wrong), getWanted(wrong), wrong);
}

/// CuTe's rule for composing, checked where `inner` gives less than `end`.
static Expected<CuteLayout>
composeLeaves(const CuteLayout &outer, const CuteLayout &inner, int64_t end) {
  Composer composer(outer);
  CuteLayout result =
      inner.mapLeaves([&](CuteLeaf leaf) { return composer.compose(leaf); });
  if (!composer.failure.empty())
    return makeError("cannot compose {0} with {1}: {2}", outer.str(),
                     inner.str(), composer.failure);
  if (Error error = result.verify())
    return error;
  if (composer.mayCarry)
    if (Error error = checkCarries(outer, inner, result, end))
      return error;
  return result;
}

Expected<CuteLayout> tile::compose(const CuteLayout &outer,
                                   const CuteLayout &inner) {
  return composeLeaves(outer, inner, INT64_MAX);
}

Expected<CuteLayout> tile::composeOverhanging(const CuteLayout &outer,
                                              const CuteLayout &inner) {
  return composeLeaves(outer, inner, outer.getSize());
}

bool detail::movesBits(const CuteLayout &layout) {
  Bits reached = 0;
  return llvm::all_of(layout.getLeaves(), [&](CuteLeaf leaf) {
    Bits field = (leaf.size - 1) * leaf.stride;
    bool isField =
        llvm::isPowerOf2_64(leaf.size) &&
        (field == 0 || (leaf.stride > 0 && llvm::isPowerOf2_64(leaf.stride)));
    return isField && !(field & std::exchange(reached, reached | field));
  });
}

bool detail::holdsEverywhere(int64_t size, bool isLinear,
                             llvm::function_ref<bool(int64_t)> holds) {
  if (!isLinear && size > kMaxCheckedIndices)
    return false;
  for (int64_t index = 0; index < size;
       index += isLinear ? std::max<int64_t>(index, 1) : 1)
    if (!holds(index))
      return false;
  return true;
}

/// The swizzle `s` with `s(layout(i)) == layout(swizzle(i))`, if `layout` takes
/// both fields of `swizzle` to fields.
static std::optional<CuteSwizzle> moveSwizzle(const CuteLayout &layout,
                                              CuteSwizzle swizzle) {
  uint64_t source = layout.apply(swizzle.getSourceMask());
  uint64_t target = layout.apply(swizzle.getTargetMask());
  if (!source || !target || (source & target) ||
      (source | target) >> kMaxCuteBits)
    return std::nullopt;
  int from = llvm::countr_zero(source), to = llvm::countr_zero(target);
  CuteSwizzle moved = {llvm::popcount(source), std::min(from, to), from - to};
  if (moved.base + moved.bits + std::abs(moved.shift) > int(kMaxCuteBits) ||
      moved.getSourceMask() != source || moved.getTargetMask() != target)
    return std::nullopt;
  return moved;
}

Expected<SwizzledLayout> tile::compose(const CuteLayout &outer,
                                       const SwizzledLayout &inner) {
  if (inner.offset != 0)
    return makeError("expected the offset 0 under the swizzle of {0}: an "
                     "offset cannot be moved through the layout {1}",
                     inner.str(), outer.str());
  Expected<CuteLayout> layout = compose(outer, inner.layout);
  if (!layout)
    return layout.takeError();
  SwizzledLayout result = {*layout};
  if (inner.swizzle.isIdentity())
    return result;

  result.swizzle = moveSwizzle(outer, inner.swizzle).value_or(CuteSwizzle());
  // The last leaf of `outer` counts on, as far as `inner` reaches.
  SmallVector<CuteLeaf> digits = outer.getLeaves();
  Bits reach = (inner.layout.getCosize() - 1) | inner.swizzle.getTargetMask();
  digits.back().size *= llvm::NextPowerOf2(reach / outer.getSize());
  CuteLayout extended = CuteLayout::getFlat(digits);
  bool isLinear = !llvm::errorToBool(extended.verify()) &&
                  movesBits(extended) && movesBits(inner.layout);
  if (!holdsEverywhere(layout->getSize(), isLinear, [&](int64_t i) {
        return result.apply(i) == outer.apply(inner.apply(i));
      }))
    return makeError("cannot move {0} through {1}: the layout does not take "
                     "the swizzle's two bit fields to two bit fields",
                     inner.swizzle.str(), outer.str());
  return result;
}
