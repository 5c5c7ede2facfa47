//===- Bytecode.cpp - Reads bytecode on trial -----------------------------===//
//
// MLIR's reader trusts its input: a changed byte can make it loop for ever,
// exhaust memory or corrupt the heap. So a child process tries it first.
//
//===----------------------------------------------------------------------===//

#include "SourceLimits.h"
#include "Trial.h"

#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/IR/AsmState.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/Operation.h"

using namespace mlir;
using namespace tile;

static std::string describeDamage(StringRef cause) {
  return formatv("the bytecode is truncated or damaged{0}; copy it again, or "
                 "write it anew from the IR's text",
                 cause.empty() ? "" : " (" + cause.str() + ")");
}

static Error explainUnreadable(StringRef cause) {
  // A newer version, of MLIR's format or of ours, is no damage.
  if (cause.contains(" version "))
    return makeError("{0}", cause);
  if (size_t end = cause.find("' is unknown"); end != StringRef::npos)
    return makeError("the bytecode is for another tool, or damaged: {0}' is "
                     "unknown here; convert its ops to the dialects that "
                     "'tile-opt --show-dialects' lists",
                     cause.take_front(end));
  return makeError("{0}", describeDamage(cause.take_front(512)));
}

Error tile::detail::checkBytecode(llvm::MemoryBufferRef file,
                                  MLIRContext &reader) {
  // The child could not use the threads or the locks of the reader's context.
  MLIRContext context(reader.getDialectRegistry(),
                      MLIRContext::Threading::DISABLED);
  context.allowUnregisteredDialects(reader.allowsUnregisteredDialects());
  context.loadAllAvailableDialects();
  std::string cause;
  ScopedDiagnosticHandler handler(&context, [&](Diagnostic &diagnostic) {
    if (cause.empty())
      cause = diagnostic.str();
  });
  FallbackAsmResourceMap resources;
  ParserConfig config(&context, /*verifyAfterParse=*/false, &resources);
  // The child ends without destroying this, which would recurse.
  Block block;

  // IR that is read but invalid passes: the real reading says where it is.
  auto read = [&](function_ref<void()> excuseDelay) -> Error {
    if (failed(readBytecodeFile(file, &block, config)))
      return explainUnreadable(cause);
    if (Error error = checkBytecodeLimits(block))
      return error;
    // Some damage shows only when the IR is verified and printed. That takes
    // long also for sound IR that shares much.
    excuseDelay();
    for (Operation &op : block)
      op.print(llvm::nulls(), OpPrintingFlags().enableDebugInfo());
    return Error::success();
  };
  // Many times what most bytecode takes. A long list of deep attributes takes
  // quadratic time, but keeps making new ones.
  uint64_t size = file.getBufferSize();
  Allowance allowance = {std::chrono::microseconds(300'000 + 20 * size),
                         (uint64_t(1) << 29) + 256 * size};
  return runOnTrial(read, allowance, describeDamage);
}
