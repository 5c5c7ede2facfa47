//===- CuteText.cpp - The meaning of CuTe text ----------------------------===//

#include "tile/Layout/CuteText.h"

#include "CuteSyntax.h"
#include "tile/Layout/LayoutText.h"
#include "tile/Layout/PlainText.h"

using namespace tile;
using detail::CuteTerm;

static Error fail(const CuteTerm &term, const Twine &message) {
  return llvm::make_error<LayoutTextError>(term.position, message);
}

/// Appends the leaves of `term`, and says whether all were integers.
static bool collectIntegers(const CuteTerm &term,
                            SmallVectorImpl<int64_t> &integers) {
  if (term.kind == CuteTerm::Integer)
    integers.push_back(term.value);
  return term.kind == CuteTerm::Integer ||
         (term.kind == CuteTerm::Tuple &&
          llvm::all_of(term.items, [&](const CuteTerm &item) {
            return collectIntegers(item, integers);
          }));
}

static Expected<CuteLayout> zip(const CuteTerm &shape, const CuteTerm &stride) {
  if (shape.kind == CuteTerm::Integer) {
    if (shape.value < 1)
      return fail(shape, "expected a size of at least 1");
    if (stride.kind != CuteTerm::Integer)
      return fail(stride,
                  "expected one stride for the size " + Twine(shape.value));
    return CuteLayout(shape.value, stride.value);
  }
  if (shape.kind != CuteTerm::Tuple)
    return fail(shape, "expected a size or a tuple of sizes");
  if (stride.kind != CuteTerm::Tuple ||
      stride.items.size() != shape.items.size())
    return fail(stride, formatv("expected a tuple of {0} strides, nested like "
                                "the shape",
                                shape.items.size()));
  std::vector<CuteLayout> modes;
  for (auto [size, step] : llvm::zip(shape.items, stride.items))
    if (Error error = zip(size, step).moveInto(modes.emplace_back()))
      return error;
  return CuteLayout::getTuple(modes);
}

static CuteLayout getRowMajor(const CuteLayout &shape) {
  SmallVector<CuteLeaf> leaves = shape.getLeaves();
  std::reverse(leaves.begin(), leaves.end());
  leaves = CuteLayout::getFlat(leaves).getColumnMajor().getLeaves();
  return shape.mapLeaves(
      [&](CuteLeaf) { return CuteLayout::getFlat(leaves.pop_back_val()); });
}

/// The layout that a Layout term, or a shape alone, stands for.
static Expected<CuteLayout> buildLayout(const CuteTerm &term) {
  ArrayRef<CuteTerm> parts =
      term.kind == CuteTerm::Layout ? ArrayRef(term.items) : ArrayRef(term);
  Expected<CuteLayout> layout = [&]() -> Expected<CuteLayout> {
    // `make_layout` of layouts makes them the modes of one.
    if (parts.front().kind == CuteTerm::Layout) {
      std::vector<CuteLayout> modes;
      for (const CuteTerm &part : parts)
        if (Error error = buildLayout(part).moveInto(modes.emplace_back()))
          return error;
      return CuteLayout::getTuple(modes);
    }
    if (parts.size() > 2)
      return fail(parts[2], "expected only a shape and its strides");
    CuteTerm::Kind order =
        parts.size() == 2 ? parts[1].kind : CuteTerm::ColumnMajor;
    if (order != CuteTerm::RowMajor && order != CuteTerm::ColumnMajor)
      return zip(parts[0], parts[1]);
    Expected<CuteLayout> shape = zip(parts[0], parts[0]);
    if (!shape)
      return shape;
    return order == CuteTerm::RowMajor ? getRowMajor(*shape)
                                       : shape->getColumnMajor();
  }();
  if (layout)
    if (Error error = layout->verify())
      return fail(term, llvm::toString(std::move(error)));
  return layout;
}

static Expected<CuteTiler> buildTiler(const CuteTerm &term) {
  CuteTiler tiler;
  if (term.kind == CuteTerm::Tuple) {
    for (const CuteTerm &item : term.items)
      if (Error error = buildTiler(item).moveInto(tiler.modes.emplace_back()))
        return error;
  } else if (term.kind == CuteTerm::Integer) {
    if (term.value < 1)
      return fail(term, "expected a size of at least 1");
    tiler.layout = CuteLayout(term.value, 1).getColumnMajor();
  } else if (term.kind != CuteTerm::Underscore) {
    if (Error error = buildLayout(term).moveInto(tiler.layout))
      return error;
  }
  return tiler;
}

static Expected<CuteSwizzle> buildSwizzle(const CuteTerm &term) {
  SmallVector<int64_t> fields;
  if (term.items.size() != 3 ||
      !collectIntegers({CuteTerm::Tuple, nullptr, 0, term.items}, fields) ||
      fields.size() != 3)
    return fail(term, "expected three integers, as in Sw<3,3,3>");
  int64_t bits = fields[0], base = fields[1], distance = std::abs(fields[2]);
  if (bits < 0 || base < 0)
    return fail(term, "expected B and M of Sw<B,M,S> to be at least 0");
  if (distance < bits)
    return fail(term.items[2],
                formatv("expected |S| of Sw<B,M,S> to be at least B = {0}, so "
                        "that the two bit fields do not overlap",
                        bits));
  if (bits + base + distance > kMaxCuteBits)
    return fail(term, formatv("expected B + M + |S| of Sw<B,M,S> to be at most "
                              "{0}",
                              kMaxCuteBits));
  if (bits == 0)
    return CuteSwizzle();
  return CuteSwizzle{int(bits), int(base), int(fields[2])};
}

/// Restates the swizzle of `operand`, which acts on `pointer`, in elements.
static Error applyPointer(const CuteTerm &pointer, CuteOperand &operand) {
  operand.elementBits = pointer.value;
  CuteSwizzle &swizzle = operand.swizzle;
  if (swizzle.isIdentity())
    return Error::success();
  int base = swizzle.base + 3 - llvm::Log2_64(pointer.value);
  if (base < 0)
    return fail(pointer, formatv("{0} over bytes would split elements of {1} "
                                 "bits",
                                 swizzle.str(), pointer.value));
  swizzle.base = base;
  return Error::success();
}

static void flattenComposition(const CuteTerm &term,
                               std::vector<CuteTerm> &factors) {
  if (term.kind != CuteTerm::Composition)
    return factors.push_back(term);
  for (const CuteTerm &item : term.items)
    flattenComposition(item, factors);
}

/// Builds `[pointer] o [swizzle] o [pointer or offset] o [operand]`.
static Expected<CuteOperand>
buildOperand(ArrayRef<CuteTerm> factors, CuteIntegers style, bool needsLayout) {
  CuteOperand operand;
  operand.style = style;
  const CuteTerm &last = factors.back();
  // A swizzle after the pointer belongs to the layout, and so counts elements.
  if (factors.size() > 2 && factors[0].kind == CuteTerm::Pointer &&
      factors[1].kind == CuteTerm::Swizzle)
    operand.elementBits = factors.consume_front().value;
  if (factors.front().kind == CuteTerm::Swizzle) {
    if (Error error =
            buildSwizzle(factors.consume_front()).moveInto(operand.swizzle))
      return error;
    if (factors.size() > 1 && factors.front().kind == CuteTerm::Integer)
      operand.offset = factors.consume_front().value;
  }
  if (factors.size() > 1 && factors.front().kind == CuteTerm::Pointer)
    if (Error error = applyPointer(factors.consume_front(), operand))
      return error;
  if (factors.size() > 1)
    return fail(factors[1], "expected 'swizzle o offset o layout'; only a "
                            "swizzle or a pointer may stand before a layout");
  if (factors.empty())
    return needsLayout ? Expected<CuteOperand>(fail(
                             last, "expected a layout after the swizzle, as "
                                   "in Sw<3,3,3> o (8,64):(64,1)"))
                       : operand;

  bool isShape = collectIntegers(last, operand.integers);
  if (!isShape)
    operand.integers.clear();
  if (!needsLayout && llvm::is_contained(operand.integers, 0))
    return operand;
  if (Error error = buildTiler(last).moveInto(operand.tiler))
    return error;
  if (isShape || needsLayout || last.kind == CuteTerm::Layout)
    if (Error error = buildLayout(last).moveInto(operand.layout))
      return error;
  return operand;
}

static Expected<CuteOperand> parse(StringRef text, bool needsLayout) {
  CuteIntegers style = CuteIntegers::Static;
  Expected<CuteTerm> term = detail::parseCuteTerm(text, style);
  if (!term)
    return term.takeError();
  std::vector<CuteTerm> factors;
  flattenComposition(*term, factors);
  return buildOperand(factors, style, needsLayout);
}

Expected<CuteOperand> tile::parseCuteOperand(StringRef text) {
  Expected<CuteOperand> operand = parse(text, /*needsLayout=*/false);
  if (operand)
    return operand;
  // A shape may be written as elsewhere, as in "16x128".
  auto extents = llvm::expectedToOptional(parseIntegers(text));
  if (!extents || extents->size() < 2 || extents->size() > kMaxRank)
    return operand;
  llvm::consumeError(operand.takeError());
  CuteTerm shape = {CuteTerm::Tuple, text.data()};
  for (int64_t extent : *extents)
    shape.items.push_back({CuteTerm::Integer, text.data(), extent});
  return buildOperand(shape, CuteIntegers::Plain, /*needsLayout=*/false);
}

Expected<SwizzledLayout>
tile::parseCuteLayout(StringRef text, std::optional<unsigned> elementBits) {
  Expected<CuteOperand> operand = parse(text, /*needsLayout=*/true);
  if (!operand)
    return operand.takeError();
  if (elementBits && operand->elementBits.value_or(*elementBits) != elementBits)
    return errorAt(
        text.data(),
        "expected a pointer to elements of {0} bits, got one to {1}; change it "
        "or the element type, as a swizzle of bytes is another swizzle of each",
        *elementBits, *operand->elementBits);
  return SwizzledLayout{*operand->layout, operand->swizzle, operand->offset};
}
