//===- Launcher.cpp - A packed tool's main --------------------------------===//

#include "tile/Tools/Tools.h"

int main(int argc, char **argv) { return tile::TILE_TOOL_ENTRY(argc, argv); }
