//===- tile-layout.cpp - Explains layouts and accesses --------------------===//

#include "tile/Tools/Tools.h"

int main(int argc, char **argv) { return tile::runLayoutTool(argc, argv); }
