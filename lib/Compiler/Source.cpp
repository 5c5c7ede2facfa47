//===- Source.cpp - Makes IR safe to parse --------------------------------===//

#include "tile/Compiler/Source.h"

#include "SourceLimits.h"
#include "Spellings.h"
#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/IR/Diagnostics.h"
#include "tile/Layout/PlainText.h"
#include "tile/Support/Limits.h"

using namespace mlir;
using namespace tile;

static LogicalResult checkText(llvm::MemoryBufferRef file,
                               const llvm::SourceMgr &sources,
                               MLIRContext &context) {
  const char *place = nullptr;
  Error error = tile::detail::checkTextLimits(file.getBuffer(), place);
  if (!error)
    error = tile::detail::checkSpellings(file.getBuffer(), context, place);
  if (!error)
    return success();
  auto [line, column] = sources.getLineAndColumn(SMLoc::getFromPointer(place));
  return emitError(
      FileLineColLoc::get(&context, file.getBufferIdentifier(), line, column),
      toString(std::move(error)));
}

FailureOr<llvm::MemoryBufferRef>
tile::screenSource(std::unique_ptr<llvm::MemoryBuffer> file,
                   llvm::SourceMgr &sources, MLIRContext &context) {
  auto refuse = [&](Error error) {
    return emitError(UnknownLoc::get(&context), "cannot read '")
           << file->getBufferIdentifier()
           << "': " << toString(std::move(error));
  };
  if (file->getBufferSize() > kMaxFileBytes)
    return refuse(makeError("expected at most {0} MiB, got more; split it",
                            kMaxFileBytes >> 20));
  bool isText = !isBytecode(*file);
  if (isText) {
    Expected<std::string> text = toPlainText(file->getBuffer());
    if (!text)
      return refuse(text.takeError());
    file = llvm::MemoryBuffer::getMemBufferCopy(*text,
                                                file->getBufferIdentifier());
  } else if (Error error = tile::detail::checkBytecodeLimits(
                 *file, context.getDialectRegistry())) {
    return refuse(std::move(error));
  }

  llvm::MemoryBufferRef bytes = *file;
  sources.AddNewSourceBuffer(std::move(file), SMLoc());
  if (isText && failed(checkText(bytes, sources, context)))
    return failure();
  return bytes;
}
