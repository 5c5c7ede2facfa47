//===- CuteCalculator.cpp - CuTe's algebra by name ------------------------===//

#include "tile/Explain/CuteCalculator.h"

#include "tile/Explain/Show.h"
#include "tile/Layout/CuteAlgebra.h"

#include "llvm/ADT/StringExtras.h"

using namespace tile;
namespace json = llvm::json;

/// The most values of a result that are listed.
constexpr int64_t kMaxValues = 1 << 20;

using Operands = ArrayRef<CuteOperand>;
using Result = Expected<SwizzledLayout>;

static SwizzledLayout getSwizzled(const CuteOperand &operand) {
  return {*operand.layout, operand.swizzle, operand.offset};
}

/// `layout` under the swizzle of `operand`, which most functions pass through.
static Result reswizzle(const CuteOperand &operand,
                        Expected<CuteLayout> layout) {
  if (!layout)
    return layout.takeError();
  return SwizzledLayout{*layout, operand.swizzle, operand.offset};
}

static Result evaluateComposition(Operands operands) {
  const CuteOperand &outer = operands[0], &inner = operands[1];
  bool isInnerSwizzled = !inner.swizzle.isIdentity() || inner.offset != 0;
  if (isInnerSwizzled && !outer.swizzle.isIdentity())
    return makeError("expected at most one swizzle, got {0} and {1}",
                     outer.swizzle.str(), inner.swizzle.str());
  if (isInnerSwizzled && outer.offset != 0)
    return makeError("expected the offset 0 before a swizzle, got {0}",
                     outer.offset);
  if (isInnerSwizzled && !inner.layout && !inner.tiler.modes.empty())
    return makeError("expected one layout after {0}, got a tiler for each mode",
                     inner.swizzle.str());
  if (!outer.layout) {
    if (!inner.layout || !outer.tiler.modes.empty() || !outer.integers.empty())
      return makeError("expected a layout and a tiler, or a swizzle and a "
                       "layout");
    return isInnerSwizzled ? getSwizzled(inner)
                           : reswizzle(outer, *inner.layout);
  }
  if (!isInnerSwizzled)
    return reswizzle(outer, compose(*outer.layout, inner.tiler));
  return compose(
      *outer.layout,
      SwizzledLayout{inner.layout.value_or(outer.layout->getColumnMajor()),
                     inner.swizzle, inner.offset});
}

static Result evaluateComplement(Operands operands) {
  const CuteLayout &layout = *operands[0].layout;
  SmallVector<int64_t> extents = {layout.getCosize()};
  if (operands.size() > 1)
    extents = operands[1].integers;
  return reswizzle({}, complement(layout, extents));
}

static Result evaluateCoalesce(Operands operands) {
  const CuteLayout &layout = *operands[0].layout;
  if (operands.size() == 1 || operands[1].layout->isLeaf())
    return reswizzle(operands[0], coalesce(layout));
  // The second operand is a profile: only its nesting matters.
  auto follow = [](auto &self, const CuteLayout &part,
                   const CuteLayout &profile) -> CuteLayout {
    if (profile.isLeaf())
      return coalesce(part);
    std::vector<CuteLayout> modes = part.getModes().vec();
    for (auto [mode, inner] : llvm::zip(modes, profile.getModes()))
      mode = self(self, mode, inner);
    return CuteLayout::getTuple(modes);
  };
  return reswizzle(operands[0], follow(follow, layout, *operands[1].layout));
}

static Result evaluateTileToShape(Operands operands) {
  SmallVector<int64_t> extents;
  for (const CuteLayout &mode : operands[1].layout->getModes())
    extents.push_back(mode.getSize());
  ArrayRef<int64_t> ranks;
  if (operands.size() > 2)
    ranks = operands[2].integers;
  return reswizzle(operands[0],
                   tileToShape(*operands[0].layout, extents, ranks));
}

static Result evaluateUpcast(Operands operands) {
  ArrayRef<int64_t> factor = operands[1].integers;
  if (factor.size() != 1 || !llvm::isPowerOf2_64(factor[0]))
    return makeError("expected a power of two as the factor");
  if (!getSwizzled(operands[0]).isPlain())
    return makeError("expected a layout without a swizzle; upcast the layout "
                     "after the swizzle's 'o'");
  return reswizzle({}, upcast(*operands[0].layout, factor[0]));
}

template <auto Apply, CuteGrouping Grouping>
static Result evaluateGrouped(Operands operands) {
  return reswizzle(operands[0],
                   Apply(*operands[0].layout, operands[1].tiler, Grouping));
}

template <auto Apply>
static Result evaluateOnGrid(Operands operands) {
  return reswizzle(operands[0],
                   Apply(*operands[0].layout, *operands[1].layout));
}

namespace {
struct Function {
  StringRef name;
  /// A letter for each operand, in lower case if it is optional: a Swizzled or
  /// a plain Layout, a Tiler, positive Extents, any Integers, or Anything.
  StringRef signature;
  Result (*evaluate)(Operands);
};
} // namespace

static ArrayRef<Function> getFunctions() {
  using enum CuteGrouping;
  static constexpr Function kFunctions[] = {
      {"eval", "S", [](Operands a) -> Result { return getSwizzled(a[0]); }},
      {"coalesce", "Se", evaluateCoalesce},
      {"filter", "S",
       [](Operands a) { return reswizzle(a[0], filter(*a[0].layout)); }},
      {"composition", "AA", evaluateComposition},
      {"complement", "Se", evaluateComplement},
      {"right_inverse", "S",
       [](Operands a) { return getRightInverse(getSwizzled(a[0])); }},
      {"left_inverse", "S",
       [](Operands a) { return getLeftInverse(getSwizzled(a[0])); }},
      {"logical_divide", "ST", evaluateGrouped<divide, Logical>},
      {"zipped_divide", "ST", evaluateGrouped<divide, Zipped>},
      {"tiled_divide", "ST", evaluateGrouped<divide, Tiled>},
      {"flat_divide", "ST", evaluateGrouped<divide, Flat>},
      {"logical_product", "ST", evaluateGrouped<multiply, Logical>},
      {"zipped_product", "ST", evaluateGrouped<multiply, Zipped>},
      {"tiled_product", "ST", evaluateGrouped<multiply, Tiled>},
      {"flat_product", "ST", evaluateGrouped<multiply, Flat>},
      {"blocked_product", "SL", evaluateOnGrid<multiplyBlocked>},
      {"raked_product", "SL", evaluateOnGrid<multiplyRaked>},
      {"tile_to_shape", "SEi", evaluateTileToShape},
      {"upcast", "SE", evaluateUpcast},
  };
  return kFunctions;
}

/// What `operand` should have been, if it does not suit `letter`.
static std::optional<StringRef> findMismatch(char letter,
                                             const CuteOperand &operand) {
  bool isPlain = operand.swizzle.isIdentity() && operand.offset == 0;
  auto unless = [](bool holds, StringRef wanted) {
    return holds ? std::nullopt : std::optional(wanted);
  };
  switch (llvm::toUpper(letter)) {
  case 'S':
    return unless(operand.layout.has_value(), "a layout");
  case 'L':
    return unless(operand.layout && isPlain, "a layout without a swizzle");
  case 'T':
    return unless(isPlain && (operand.layout || operand.integers.empty()),
                  "a tiler without a swizzle or a size of 0");
  case 'E':
    return unless(operand.layout && !operand.integers.empty(),
                  "a positive integer or a shape");
  case 'I':
    return unless(!operand.integers.empty(), "a tuple of integers");
  default:
    return unless(operand.layout || operand.integers.empty(),
                  "a layout, a tiler or a swizzle");
  }
}

Result tile::evaluateCute(StringRef name, Operands operands) {
  const Function *function = llvm::find_if(
      getFunctions(), [&](const Function &f) { return f.name == name; });
  if (function == getFunctions().end())
    return makeError(
        "unknown CuTe function '{0}'; expected one of {1}", name,
        llvm::join(llvm::map_range(getFunctions(),
                                   [](const Function &f) { return f.name; }),
                   ", "));
  size_t most = function->signature.size();
  size_t least = llvm::count_if(function->signature, llvm::isUpper);
  if (operands.size() < least || operands.size() > most)
    return makeError("expected {0}{1} for {2}, got {3}",
                     least < most ? std::to_string(least) + " or " : "",
                     countOf(int64_t(most), "operand"), name, operands.size());
  for (auto [index, operand] : llvm::enumerate(operands))
    if (auto wanted = findMismatch(function->signature[index], operand))
      return makeError("expected operand {0} of {1} to be {2}", index + 1, name,
                       *wanted);
  return function->evaluate(operands);
}

Expected<Explanation> tile::explainCute(StringRef name, Operands operands,
                                        bool wantsPicture) {
  Result result = evaluateCute(name, operands);
  if (!result)
    return result.takeError();
  bool isStatic = llvm::all_of(operands, [](const CuteOperand &operand) {
    return operand.style == CuteIntegers::Static;
  });
  Explanation answer;
  answer.document.title =
      result->str(isStatic ? CuteIntegers::Static : CuteIntegers::Plain);
  int64_t size = result->layout.getSize();
  answer.json = json::Object{{"op", name.str()},
                             {"result", answer.document.title},
                             {"size", size},
                             {"cosize", result->layout.getCosize()},
                             {"values", nullptr}};
  if (!wantsPicture && size <= kMaxValues) {
    json::Array values;
    for (int64_t index = 0; index < size; ++index)
      values.push_back(result->apply(index));
    answer.json["values"] = std::move(values);
  }
  answer.document.addParagraph(
      formatv("Size {0}, cosize {1}.", size, result->layout.getCosize()));
  std::optional<unsigned> elementBits;
  for (const CuteOperand &operand : operands)
    if (operand.elementBits)
      elementBits = operand.elementBits;
  if (!result->swizzle.isIdentity()) {
    answer.json["swizzle"] = getSwizzleJson(result->swizzle, elementBits);
    answer.document.addParagraph(describeUnit(result->swizzle, elementBits));
  }
  if (wantsPicture)
    answer.document.addPicture(drawOffsets(*result));
  return answer;
}
