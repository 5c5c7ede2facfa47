//===- Refusals.cpp - Why a kernel cannot be lowered ----------------------===//

#include "Refusals.h"

#include <thread>

using namespace mlir;
using namespace tile;

LogicalResult
tile::convertOrRefuse(MLIRContext *context, StringRef reason,
                      llvm::function_ref<LogicalResult()> convert) {
  bool isExplained = false;
  std::optional<Location> location;
  std::string what = "a value";
  // Passes on other modules may report at the same time.
  auto intercept = [&, thread = std::this_thread::get_id()](Diagnostic &said) {
    if (std::this_thread::get_id() != thread ||
        said.getSeverity() != DiagnosticSeverity::Error)
      return failure();
    std::string message = said.str();
    StringRef text = message;
    if (!text.consume_front("failed to legalize ")) {
      isExplained = true;
      return failure();
    }
    location = said.getLocation();
    if (text.consume_front("operation '"))
      what = ("'" + text.split('\'').first + "'").str();
    return success();
  };
  {
    ScopedDiagnosticHandler handler(context, intercept);
    if (succeeded(convert()))
      return success(!isExplained);
  }
  if (location && !isExplained)
    emitError(*location) << "cannot lower " << what << ": " << reason;
  return failure();
}
