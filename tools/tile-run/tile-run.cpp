//===- tile-run.cpp - Runs a kernel ---------------------------------------===//

#include "tile/Tools/Tools.h"

int main(int argc, char **argv) { return tile::runRunTool(argc, argv); }
