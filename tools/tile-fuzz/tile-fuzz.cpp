//===- tile-fuzz.cpp - Compares devices on random kernels -----------------===//

#include "tile/Tools/Tools.h"

int main(int argc, char **argv) { return tile::runFuzzTool(argc, argv); }
