//===- LspServerTool.cpp - tile-lsp-server --------------------------------===//

#include "DocumentScreen.h"
#include "mlir/Tools/mlir-lsp-server/MlirLspServerMain.h"
#include "tile/Tools/Opt/Dialects.h"
#include "tile/Tools/Support/CommandLine.h"
#include "tile/Tools/Tools.h"

using namespace tile;

static constexpr StringRef kIntroduction = R"(Usage: tile-lsp-server [options]

Serves an editor over standard input and output, by the Language Server
Protocol: errors while you type, hover, definitions, references and completion
in all that tile-opt reads.)";

static constexpr StringRef kExamples =
    R"(  In VS Code, with LLVM's MLIR extension: "mlir.server_path": "tile-lsp-server"
  tile-lsp-server --log verbose)";

int tile::runLspServerTool(int argc, char **argv) {
  std::string level = "error";
  bool isTest = false, usesStandardStreams = true;
  CommandLine line(kIntroduction, kExamples);
  static constexpr StringRef kLevels[] = {"error", "info", "verbose"};
  line.addChoice("--log", kLevels,
                 "What to write to standard error; error by default.", level);
  line.addFlag("--lit-test",
               "Read messages between lines of '// -----', and indent the "
               "answers.",
               isTest);
  line.addFlag("--stdio", "Changes nothing; some editors pass it.",
               usesStandardStreams);
  if (std::optional<int> status = line.parse(argc, argv))
    return *status;
  if (!line.getOperands().empty())
    return reportError(makeError("expected no file, got '{0}'; the editor "
                                 "sends them, see --help",
                                 line.getOperands().front()));

  mlir::DialectRegistry registry;
  registerOptDialects(registry);
  using Style = llvm::lsp::JSONStreamStyle;
  if (Error error = screenStandardInput(
          isTest ? Style::Delimited : Style::Standard, registry))
    return reportError(std::move(error));
  std::string log = "--log=" + level, test = "--lit-test";
  char *words[] = {argv[0], log.data(), test.data()};
  return failed(mlir::MlirLspServerMain(isTest ? 3 : 2, words, registry));
}
