//===- CuteLayout.cpp - Layouts as CuTe writes them -----------------------===//

#include "tile/Layout/CuteLayout.h"

#include "tile/Layout/BitMatrix.h"
#include "tile/Layout/CuteChecks.h"

using namespace tile;

constexpr int64_t kLimit = bit(kMaxCuteBits);
constexpr int64_t kSaturated = 4 * kLimit;

int64_t tile::multiplyOrSaturate(int64_t a, int64_t b) {
  int64_t product;
  if (llvm::MulOverflow(a, b, product))
    return kSaturated;
  return std::clamp(product, -kSaturated, kSaturated);
}

CuteLayout CuteLayout::getTuple(std::vector<CuteLayout> modes) {
  assert(!modes.empty() && "a tuple needs a mode");
  CuteLayout tuple;
  tuple.modes = std::move(modes);
  return tuple;
}

CuteLayout CuteLayout::getFlat(ArrayRef<CuteLeaf> leaves) {
  CuteLayout flat;
  if (leaves.size() == 1)
    flat.leaf = leaves.front();
  else
    for (auto [size, stride] : leaves)
      flat.modes.emplace_back(size, stride);
  return flat;
}

SmallVector<CuteLeaf> CuteLayout::getLeaves() const {
  if (isLeaf())
    return {leaf};
  SmallVector<CuteLeaf> leaves;
  for (const CuteLayout &mode : modes)
    leaves.append(mode.getLeaves());
  return leaves;
}

int64_t CuteLayout::getSize() const {
  int64_t size = leaf.size;
  for (const CuteLayout &mode : modes)
    size = multiplyOrSaturate(size, mode.getSize());
  return size;
}

int64_t CuteLayout::getCosize() const {
  int64_t cosize = 1;
  for (auto [size, stride] : getLeaves())
    cosize = std::min(kSaturated,
                      cosize + multiplyOrSaturate(size - 1, std::abs(stride)));
  return cosize;
}

int64_t CuteLayout::apply(int64_t index) const {
  if (isLeaf())
    return multiplyOrSaturate(index, leaf.stride);
  int64_t offset = 0;
  for (const CuteLayout &mode : llvm::drop_end(modes)) {
    int64_t size = mode.getSize();
    offset += mode.apply(index % size);
    index /= size;
  }
  return offset + modes.back().apply(index);
}

CuteLayout
CuteLayout::mapLeaves(function_ref<CuteLayout(CuteLeaf)> replace) const {
  if (isLeaf())
    return replace(leaf);
  CuteLayout result;
  for (const CuteLayout &mode : modes)
    result.modes.push_back(mode.mapLeaves(replace));
  return result;
}

CuteLayout CuteLayout::getColumnMajor() const {
  int64_t place = 1;
  return mapLeaves([&](CuteLeaf old) {
    CuteLayout dense(old.size, old.size == 1 ? 0 : place);
    place = multiplyOrSaturate(place, old.size);
    return dense;
  });
}

Error CuteLayout::verify() const {
  auto isTooLong = [](CuteLeaf leaf) { return std::abs(leaf.stride) > kLimit; };
  if (getSize() > kLimit || getCosize() > kLimit ||
      llvm::any_of(getLeaves(), isTooLong))
    return makeError("expected a layout whose size, strides and offsets are at "
                     "most 2^{0}; describe one tile instead of the whole array",
                     kMaxCuteBits);
  return Error::success();
}

static std::string print(int64_t value, CuteIntegers integers) {
  return (integers == CuteIntegers::Static ? "_" : "") + std::to_string(value);
}

/// The shape or the strides of `layout`, as `field` says.
static std::string print(const CuteLayout &layout, int64_t CuteLeaf::*field,
                         CuteIntegers integers) {
  if (layout.isLeaf())
    return print(layout.getLeaves().front().*field, integers);
  std::string text;
  for (const CuteLayout &mode : layout.getModes())
    text += (text.empty() ? "(" : ",") + print(mode, field, integers);
  return text + ")";
}

std::string CuteLayout::str(CuteIntegers integers) const {
  return print(*this, &CuteLeaf::size, integers) + ":" +
         print(*this, &CuteLeaf::stride, integers);
}

uint64_t CuteSwizzle::getSourceMask() const {
  return lowBits(bits) << (base + std::max(shift, 0));
}

uint64_t CuteSwizzle::getTargetMask() const {
  return lowBits(bits) << (base + std::max(-shift, 0));
}

int64_t CuteSwizzle::apply(int64_t offset) const {
  uint64_t field = offset & getSourceMask();
  return offset ^ (shift >= 0 ? field >> shift : field << -shift);
}

std::string CuteSwizzle::str() const {
  return formatv("Sw<{0},{1},{2}>", bits, base, shift);
}

std::string SwizzledLayout::str(CuteIntegers integers) const {
  if (isPlain())
    return layout.str(integers);
  std::string text = swizzle.str() + " o ";
  if (offset != 0 || integers == CuteIntegers::Static)
    text += print(offset, integers) + " o ";
  return text + layout.str(integers);
}

CuteTiler CuteTiler::getBox(ArrayRef<int64_t> extents) {
  CuteTiler box;
  for (int64_t extent : extents)
    box.modes.push_back({CuteLayout(extent, 1).getColumnMajor()});
  return box;
}
