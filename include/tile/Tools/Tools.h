//===- Tools.h - The command-line tools as functions ------------*- C++ -*-===//
//
// Each tool is a library with one entry point, which returns the exit status.
// None has global options, so that one binary can hold them all.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_TOOLS_TOOLS_H
#define TILE_TOOLS_TOOLS_H

namespace tile {

int runCompileTool(int argc, char **argv);
int runFuzzTool(int argc, char **argv);
int runLayoutTool(int argc, char **argv);
int runLspServerTool(int argc, char **argv);
int runOptTool(int argc, char **argv);
int runRunTool(int argc, char **argv);

} // namespace tile

#endif // TILE_TOOLS_TOOLS_H
