//===- CuteText.cpp - Fuzzes the notations and algebra of CuTe ------------===//
//
// An input is a layout, or a function's name and its operands on a line each.
//
//===----------------------------------------------------------------------===//

#include "Target.h"
#include "tile/Explain/CuteCalculator.h"
#include "tile/Explain/Show.h"

using namespace tile;

static void readAsLayout(StringRef input) {
  std::optional<SwizzledLayout> layout = accept(parseCuteLayout(input), input);
  if (!layout)
    return;
  std::string printed = layout->str();
  std::optional<SwizzledLayout> again =
      accept(parseCuteLayout(printed), printed);
  require(again && again->str() == printed, "the same layout from " + printed);

  TileShape shape({16, 64});
  for (const LayoutContext &context : {LayoutContext{},
                                       {.shape = shape},
                                       {.shape = shape, .isThreadValue = true}})
    if (std::optional<AnyLayout> any =
            accept(readLayout(input, context), input))
      getLayoutJson(*any, Dtype());
}

static void readAsCall(StringRef input) {
  SmallVector<StringRef> lines;
  input.split(lines, '\n', /*MaxSplit=*/3, /*KeepEmpty=*/false);
  if (lines.size() < 2)
    return;
  std::vector<CuteOperand> operands;
  for (StringRef line : llvm::drop_begin(lines)) {
    std::optional<CuteOperand> operand = accept(parseCuteOperand(line), input);
    if (!operand)
      return;
    operands.push_back(std::move(*operand));
  }
  std::optional<SwizzledLayout> result =
      accept(evaluateCute(lines.front(), operands), input);
  if (result && result->layout.getSize() <= 64)
    render(llvm::cantFail(explainCute(lines.front(), operands, true)).document);
}

void tile::fuzz(StringRef input) {
  readAsLayout(input);
  readAsCall(input);
}
