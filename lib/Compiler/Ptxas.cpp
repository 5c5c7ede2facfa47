//===- Ptxas.cpp - From PTX to a cubin ------------------------------------===//

#include "tile/Compiler/Compiler.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/Regex.h"

#include <dlfcn.h>

using namespace tile;
namespace sys = llvm::sys;

/// Where NVIDIA's wheels for CUDA 13 and 12 put ptxas, if this code lies in the
/// Python package: in site-packages/tilelayout/lib.
static std::optional<std::string> findPtxasInWheel() {
  Dl_info self;
  if (!dladdr(reinterpret_cast<void *>(&findPtxasInWheel), &self))
    return std::nullopt;
  StringRef folder = sys::path::parent_path(self.dli_fname);
  for (StringRef wheel : {"cu13", "cuda_nvcc"}) {
    std::string path = (folder + "/../../nvidia/" + wheel + "/bin/ptxas").str();
    if (sys::fs::can_execute(path))
      return path;
  }
  return std::nullopt;
}

std::optional<std::string> tile::findPtxas() {
  if (llvm::ErrorOr<std::string> path = sys::findProgramByName("ptxas"))
    return *path;
  std::string path =
      sys::Process::GetEnv("CUDA_HOME").value_or("/usr/local/cuda") +
      "/bin/ptxas";
  if (sys::fs::can_execute(path))
    return path;
  return findPtxasInWheel();
}

namespace {
/// A file that is removed with this object.
struct TemporaryFile {
  Error create(StringRef suffix) {
    if (std::error_code code =
            sys::fs::createTemporaryFile("tile", suffix, path))
      return makeError("cannot create a temporary file: {0}; set TMPDIR to a "
                       "writable folder",
                       code.message());
    remover.setFile(path);
    return Error::success();
  }

  std::string read() const {
    auto file = llvm::MemoryBuffer::getFile(path);
    return file ? (*file)->getBuffer().str() : "";
  }

  llvm::SmallString<64> path;
  llvm::FileRemover remover;
};
} // namespace

/// The number before `unit` in what ptxas printed.
static unsigned findCount(StringRef log, StringRef unit) {
  SmallVector<StringRef> groups;
  unsigned count = 0;
  if (llvm::Regex(("([0-9]+) " + unit).str()).match(log, &groups))
    groups[1].getAsInteger(10, count);
  return count;
}

/// The notes C7500 to C7599, which are on wgmma and setmaxnreg.
static std::vector<std::string> findLosses(StringRef log) {
  std::vector<std::string> losses;
  for (StringRef line : llvm::split(log, '\n'))
    if (size_t start = line.find("(C75"); start != StringRef::npos)
      if (StringRef note = line.substr(start).trim();
          !llvm::is_contained(losses, note))
        losses.push_back(note.str());
  return losses;
}

/// Why ptxas, which printed `log`, failed, and what to do about it.
static Error explainFailure(StringRef ptxas, StringRef log) {
  if (log.contains("Unsupported .version") ||
      log.contains("not defined for option 'gpu-name'"))
    return llvm::createStringError(
        std::make_error_code(std::errc::not_supported),
        ptxas +
            " is too old, or lacks the target; put the ptxas of CUDA 12.8 "
            "or later first on the PATH\n" +
            log);
  return makeError("{0} refused the kernel's PTX; look at that with "
                   "tile-compile --emit ptx, and unless the kernel has llvm or "
                   "nvvm ops of its own, report it as a bug\n{1}",
                   ptxas, log);
}

Expected<Assembly> tile::assemble(StringRef ptx, StringRef target) {
  std::optional<std::string> ptxas = findPtxas();
  if (!ptxas)
    return makeError("a cubin needs ptxas, which is not on the PATH or under "
                     "CUDA_HOME; install the CUDA Toolkit, or emit PTX");
  TemporaryFile input, output, log;
  for (auto [file, suffix] :
       {std::pair(&input, "ptx"), {&output, "cubin"}, {&log, "log"}})
    if (Error error = file->create(suffix))
      return error;
  if (Error error = llvm::writeToOutput(input.path, [&](llvm::raw_ostream &os) {
        os << ptx;
        return Error::success();
      }))
    return error;

  std::string failure;
  int status = sys::ExecuteAndWait(
      *ptxas, {*ptxas, "-v", "-arch", target, input.path, "-o", output.path},
      /*Env=*/std::nullopt, {StringRef(), log.path.str(), log.path.str()},
      /*SecondsToWait=*/0, /*MemoryLimit=*/0, &failure);
  std::string printed = log.read();
  if (status > 0 && !printed.empty())
    return explainFailure(*ptxas, StringRef(printed).trim());
  std::string cubin = output.read();
  if (status != 0 || cubin.empty())
    return makeError("{0} made no cubin: {1}; check that it runs, and that "
                     "memory and the folder TMPDIR have room",
                     *ptxas,
                     failure.empty()
                         ? formatv("its exit status is {0}", status).str()
                         : failure);
  return Assembly{std::move(cubin), findCount(printed, "registers"),
                  findCount(printed, "bytes spill stores"),
                  findCount(printed, "barriers"), findLosses(printed)};
}
