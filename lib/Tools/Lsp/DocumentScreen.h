//===- DocumentScreen.h - Keeps the server within the limits ----*- C++ -*-===//
//
// Upstream's server parses whatever an editor sends, and has no hook before it.
// So the messages pass through a thread that follows each document's text. In
// place of a text that is past a limit, the server gets one line that it parses
// to the same error.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_TOOLS_LSP_DOCUMENTSCREEN_H
#define TILE_LIB_TOOLS_LSP_DOCUMENTSCREEN_H

#include "mlir/IR/DialectRegistry.h"
#include "tile/Support/LLVM.h"
#include "llvm/Support/LSP/Transport.h"

namespace tile {

/// From now on, standard input gives the screened messages. The server must
/// parse with `registry`.
Error screenStandardInput(llvm::lsp::JSONStreamStyle style,
                          mlir::DialectRegistry &registry);

} // namespace tile

#endif // TILE_LIB_TOOLS_LSP_DOCUMENTSCREEN_H
