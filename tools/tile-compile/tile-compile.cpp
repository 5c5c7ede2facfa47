//===- tile-compile.cpp - Compiles a kernel -------------------------------===//

#include "tile/Tools/Tools.h"

int main(int argc, char **argv) { return tile::runCompileTool(argc, argv); }
