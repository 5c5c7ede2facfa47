//===- tile-lsp-server.cpp - Serves editors -------------------------------===//

#include "tile/Tools/Tools.h"

int main(int argc, char **argv) { return tile::runLspServerTool(argc, argv); }
