//===- tile-opt.cpp - Runs passes -----------------------------------------===//

#include "tile/Tools/Tools.h"

int main(int argc, char **argv) { return tile::runOptTool(argc, argv); }
