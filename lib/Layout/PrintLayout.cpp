//===- PrintLayout.cpp - Layouts as text ----------------------------------===//

#include "SpecFields.h"
#include "tile/Layout/LayoutGrammar.h"

#include "llvm/ADT/StringExtras.h"

using namespace tile;
using namespace tile::detail;

static void printFields(LayoutSpec spec, llvm::raw_ostream &os,
                        function_ref<void(const LayoutSpec &)> printParent) {
  Overloaded printValue{[&](int64_t *value) { os << *value; },
                        [&](bool *value) { os << llvm::toStringRef(*value); },
                        [&](Dims *values) { os << toString(*values); },
                        [&](Bases *bases) {
                          os << '[';
                          llvm::interleaveComma(*bases, os, [&](const Dims &d) {
                            os << toString(d);
                          });
                          os << ']';
                        },
                        [&](ParentSpec *parent) { printParent(**parent); }};

  llvm::ListSeparator comma;
  os << '{';
  for (const Field &field : getFields(spec)) {
    if (field.presence == Field::Omitted)
      continue;
    os << comma << field.name << " = ";
    std::visit(printValue, field.value);
  }
  // Triton requires this field of these, so the text pastes back into it.
  const auto *padded = spec.getIf<PaddedSpec>();
  if (spec.getIf<LinearSpec>() || (padded && !padded->offsets.empty()))
    os << ", block = []";
  os << '}';
}

void tile::printLayoutBody(const LayoutSpec &spec, llvm::raw_ostream &os,
                           function_ref<void(const LayoutSpec &)> printParent) {
  os << '<';
  if (const auto *padded = spec.getIf<PaddedSpec>()) {
    os << '[';
    llvm::interleaveComma(padded->padding, os, [&](Padding gap) {
      os << gap.interval << ":+" << gap.amount;
    });
    os << "] ";
  }
  if (const auto *cute = spec.getIf<CuteSpec>()) {
    os << '"';
    llvm::printEscapedString(cute->text, os);
    os << '"';
  } else {
    printFields(spec, os, printParent);
  }
  if (const auto *linear = spec.getIf<SharedLinearSpec>())
    os << ", alignment = " << linear->alignment;
  os << '>';
}

llvm::hash_code tile::hash_value(const LayoutSpec &spec) {
  return llvm::hash_value(printLayout(spec));
}

std::string tile::printLayout(const LayoutSpec &spec) {
  std::string text;
  llvm::raw_string_ostream os(text);
  os << "#tile." << spec.getName();
  printLayoutBody(spec, os,
                  [&](const LayoutSpec &parent) { os << printLayout(parent); });
  return text;
}
