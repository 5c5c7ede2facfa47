//===- Source.cpp - Makes IR safe to parse --------------------------------===//

#include "tile/Compiler/Source.h"

#include "SourceLimits.h"
#include "Spellings.h"
#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/IR/Diagnostics.h"
#include "tile/Layout/PlainText.h"
#include "tile/Runtime/CompiledKernel.h"
#include "tile/Support/Limits.h"

using namespace mlir;
using namespace tile;

using SourceFile = std::unique_ptr<llvm::MemoryBuffer>;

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
  // Without a column the line is not quoted, which takes long if it is huge.
  constexpr size_t kMaxQuotedBytes = 1000;
  StringRef rest = file.getBuffer().drop_front(place - file.getBufferStart());
  bool isQuoted =
      column +
          rest.take_until([](char letter) { return letter == '\n'; }).size() <=
      kMaxQuotedBytes;
  InFlightDiagnostic said = emitError(FileLineColLoc::get(
      &context, file.getBufferIdentifier(), line, isQuoted ? column : 0));
  if (!isQuoted)
    said << "in column " << column << ", ";
  return said << toString(std::move(error));
}

static Expected<SourceFile> decodeText(llvm::MemoryBufferRef file) {
  Expected<std::string> text = toPlainText(file.getBuffer());
  if (!text)
    return text.takeError();
  return llvm::MemoryBuffer::getMemBufferCopy(*text,
                                              file.getBufferIdentifier());
}

/// The reader refuses resources that are not as aligned in memory as they ask.
static SourceFile alignBytecode(SourceFile file) {
  constexpr llvm::Align kPage = llvm::Align::Constant<4096>();
  if (llvm::isAddrAligned(kPage, file->getBufferStart()))
    return file;
  auto copy = llvm::WritableMemoryBuffer::getNewUninitMemBuffer(
      file->getBufferSize(), file->getBufferIdentifier(), kPage);
  llvm::copy(file->getBuffer(), copy->getBufferStart());
  return copy;
}

static Expected<SourceFile> prepareFile(SourceFile file, MLIRContext &context) {
  if (file->getBufferSize() > kMaxFileBytes)
    return makeError("expected at most {0} MiB, got more; split it",
                     kMaxFileBytes >> 20);
  if (CompiledKernel::isBundle(file->getBuffer()))
    return makeError("expected IR, got a bundle, which is already compiled; "
                     "launch it, or pass the IR that it was made from");
  if (!isBytecode(*file))
    return decodeText(*file);
  file = alignBytecode(std::move(file));
  if (Error error = tile::detail::checkBytecode(*file, context))
    return error;
  return file;
}

FailureOr<llvm::MemoryBufferRef> tile::screenSource(SourceFile file,
                                                    llvm::SourceMgr &sources,
                                                    MLIRContext &context) {
  auto whole = FileLineColLoc::get(&context, file->getBufferIdentifier(), 0, 0);
  Expected<SourceFile> prepared = prepareFile(std::move(file), context);
  if (!prepared)
    return emitError(whole, toString(prepared.takeError()));
  llvm::MemoryBufferRef bytes = **prepared;
  sources.AddNewSourceBuffer(std::move(*prepared), SMLoc());
  if (!isBytecode(bytes) && failed(checkText(bytes, sources, context)))
    return failure();
  return bytes;
}
