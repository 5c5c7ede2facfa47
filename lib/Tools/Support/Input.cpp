//===- Input.cpp - Reads a tool's input files -----------------------------===//

#include "tile/Tools/Support/Input.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/SmallVectorMemoryBuffer.h"

using namespace tile;
namespace fs = llvm::sys::fs;

using FileBytes = std::unique_ptr<llvm::MemoryBuffer>;

static Error refuseSize(uint64_t maxBytes, StringRef remedy) {
  return makeError("expected at most {0} MiB, got more; {1}", maxBytes >> 20,
                   remedy);
}

static constexpr StringRef kShrink = "split it, or pass only the part in use";

static Expected<FileBytes> readStream(fs::file_t file, StringRef name,
                                      uint64_t maxBytes) {
  SmallVector<char, 0> bytes;
  std::vector<char> chunk(size_t(1) << 16);
  for (size_t count = 1; count != 0;) {
    if (Error error = fs::readNativeFile(file, chunk).moveInto(count))
      return error;
    if (bytes.size() + count > maxBytes)
      return refuseSize(maxBytes, kShrink);
    if (bytes.size() + count > kMaxPipedBytes)
      return refuseSize(kMaxPipedBytes, "pass a file instead of a pipe");
    bytes.append(chunk.begin(), chunk.begin() + count);
  }
  return std::make_unique<llvm::SmallVectorMemoryBuffer>(std::move(bytes),
                                                         name);
}

static Expected<FileBytes> readPath(StringRef path, uint64_t maxBytes) {
  if (path == "-")
    return readStream(fs::getStdinHandle(), getFileName(path), maxBytes);
  Expected<fs::file_t> file = fs::openNativeFileForRead(path);
  if (!file)
    return file.takeError();
  llvm::scope_exit close([&] { fs::closeFile(*file); });
  fs::file_status status;
  if (std::error_code error = fs::status(*file, status))
    return llvm::errorCodeToError(error);
  if (fs::is_directory(status))
    return makeError("expected a file, got a directory; name a file in it");
  if (!fs::is_regular_file(status))
    return readStream(*file, path, maxBytes);
  if (status.getSize() > maxBytes)
    return refuseSize(maxBytes, kShrink);
  return llvm::errorOrToExpected(
      llvm::MemoryBuffer::getOpenFile(*file, path, status.getSize()));
}

Expected<FileBytes> tile::readFile(StringRef path, uint64_t maxBytes) {
  Expected<FileBytes> bytes = readPath(path, maxBytes);
  if (bytes)
    return bytes;
  return makeError("cannot read '{0}': {1}", getFileName(path),
                   toString(bytes.takeError()));
}
