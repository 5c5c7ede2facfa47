//===- layout.cpp - Uses the Layout library alone -------------------------===//

#include "tile/Layout/LayoutText.h"

int main() {
  llvm::ExitOnError check;
  tile::LayoutSpec spec = check(tile::parseLayout(
      "#ttg.blocked<{sizePerThread = [1, 4], threadsPerWarp = [8, 4], "
      "warpsPerCTA = [4, 1], order = [1, 0]}>"));
  tile::TileShape shape({32, 16});
  tile::ThreadLayout layout = check(tile::toThreadLayout(spec, shape));
  // Lane 5 starts at row 1, column 4.
  return layout.lanes.apply(5) != shape.pack({1, 4});
}
