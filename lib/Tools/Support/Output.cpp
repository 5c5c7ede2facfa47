//===- Output.cpp - Output files and progress -----------------------------===//

#include "tile/Tools/Support/Output.h"

#include "tile/Tools/Support/CommandLine.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace tile;
namespace fs = llvm::sys::fs;
using namespace std::chrono_literals;

static Error checkWrite(StringRef path, std::error_code error) {
  if (!error)
    return Error::success();
  return makeError("cannot write '{0}': {1}", path, error.message());
}

/// A stream that is destroyed with an error in it ends the process.
static Error flush(StringRef path, llvm::raw_fd_ostream &os) {
  os.flush();
  std::error_code error = os.error();
  os.clear_error();
  return checkWrite(path, error);
}

static bool isWrittenInPlace(StringRef path) {
  return path == "-" || (fs::exists(path) && !fs::is_regular_file(path));
}

static std::string followLinks(StringRef path) {
  llvm::SmallString<128> real;
  return fs::real_path(path, real) ? path.str() : std::string(real);
}

Error tile::checkWritable(StringRef path) {
  if (path == "-")
    return Error::success();
  if (path.empty() || fs::is_directory(path))
    return makeError("cannot write '{0}': expected the name of a file", path);
  if (fs::exists(path))
    return checkWrite(path, fs::access(path, fs::AccessMode::Write));
  StringRef folder = llvm::sys::path::parent_path(path);
  return checkWrite(
      path, fs::access(folder.empty() ? "." : folder, fs::AccessMode::Write));
}

static Error writeInPlace(const OutputFile &file) {
  llvm::outs().flush();
  std::error_code error;
  llvm::raw_fd_ostream os(file.path, error);
  if (error)
    return checkWrite(file.path, error);
  file.write(os);
  return flush(file.path, os);
}

namespace {
/// A temporary file that is to replace the one at `path`.
struct Replacement {
  std::string path, temporary;
};
} // namespace

/// fs::TempFile would garble a folder with a '%' in its name.
static Error writeReplacement(const OutputFile &file,
                              std::vector<Replacement> &replacements) {
  std::string path = followLinks(file.path);
  llvm::SmallString<128> name, temporary(llvm::sys::path::parent_path(path));
  fs::createUniquePath(".tile-%%%%%%%%%%%%", name, /*MakeAbsolute=*/false);
  llvm::sys::path::append(temporary, name);
  std::error_code error;
  llvm::raw_fd_ostream os(temporary, error, fs::CD_CreateNew);
  if (error)
    return checkWrite(file.path, error);
  replacements.push_back({path, std::string(temporary)});
  if (llvm::ErrorOr<fs::perms> permissions = fs::getPermissions(path))
    if ((error = fs::setPermissions(temporary, *permissions)))
      return checkWrite(file.path, error);
  file.write(os);
  return flush(file.path, os);
}

Error tile::writeFiles(ArrayRef<OutputFile> files) {
  std::vector<Replacement> replacements;
  llvm::scope_exit removeLeftovers([&] {
    for (const Replacement &replacement : replacements)
      fs::remove(replacement.temporary);
  });
  for (const OutputFile &file : files) {
    if (Error error = checkWritable(file.path))
      return error;
    if (Error error = isWrittenInPlace(file.path)
                          ? writeInPlace(file)
                          : writeReplacement(file, replacements))
      return error;
  }
  for (auto &[path, temporary] : replacements)
    if (Error error = checkWrite(path, fs::rename(temporary, path)))
      return error;
  return Error::success();
}

int tile::finishOutput(int status) {
  return std::max(status, reportError(flush("-", llvm::outs())));
}

void ProgressLine::update(int64_t finished, int64_t total) {
  if (finished == total)
    return clear();
  Clock::time_point now = Clock::now();
  if (now - start < 1s || now - lastUpdate < 100ms || finished == 0)
    return;
  lastUpdate = now;
  if (!llvm::errs().is_displayed())
    return;
  std::chrono::duration<double> elapsed = now - start;
  llvm::errs() << formatv("\r{0}: {1} of {2} {3}, about {4:f0} s left\033[K",
                          activity, finished, total, unit,
                          elapsed.count() / finished * (total - finished));
  isShown = true;
}

void ProgressLine::clear() {
  if (std::exchange(isShown, false))
    llvm::errs() << "\r\033[K";
}
