//===- LayoutText.cpp - Fuzzes the text of layouts, shapes and types ------===//

#include "Target.h"
#include "tile/Explain/Show.h"

using namespace tile;

static void show(StringRef input, std::optional<TileShape> shape) {
  std::optional<AnyLayout> layout =
      accept(readLayout(input, {.shape = std::move(shape)}), input);
  if (!layout)
    return;
  // Large pictures would take most of the fuzzer's time.
  bool isSmall = layout->shape.getNumElements() <= 64;
  if (std::optional<Explanation> answer = accept(
          explainLayout({.layout = *layout, .wantsPicture = isSmall}), input))
    render(answer->document);
}

void tile::fuzz(StringRef input) {
  accept(parseShape(input), input);
  accept(parseDtype(input), input);
  show(input, std::nullopt);

  std::optional<LayoutSpec> spec = accept(parseLayout(input), input);
  if (!spec)
    return;
  std::string printed = printLayout(*spec);
  require(accept(parseLayout(printed), printed) == spec,
          "the same layout from " + printed);
  for (const Dims &extents :
       {Dims{48}, Dims{4, 8}, Dims{96, 64}, Dims{2, 16, 64}})
    show(input, TileShape(extents));
}
