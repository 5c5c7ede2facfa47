//===- Bytecode.cpp - Refusing damaged bytecode ---------------------------===//

#include "tile/Compiler/Bytecode.h"

#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/IR/AsmState.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/Verifier.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/Process.h"

#include <csignal>
#include <fcntl.h>
#include <fstream>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace mlir;
using namespace tile;

/// The trial's exit status if the reader refused the bytecode, or gave up.
static constexpr int kUnreadableStatus = 1;

/// A pipe holds this much while nobody reads it.
static constexpr size_t kMaxCauseBytes = 512;

/// Makes any crash end this process quietly, and allows it many times what
/// sound bytecode of that size takes.
static void confineTrial(size_t numBytes) {
  for (int number :
       {SIGABRT, SIGALRM, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGTRAP, SIGXCPU})
    std::signal(number, SIG_DFL);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  llvm::remove_fatal_error_handler();
  llvm::install_fatal_error_handler(
      [](void *, const char *, bool) { _exit(kUnreadableStatus); });
  dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);

  auto tighten = [](auto resource, rlim_t most) {
    rlimit limit = {};
    getrlimit(resource, &limit);
    limit.rlim_cur = std::min(limit.rlim_cur, most);
    setrlimit(resource, &limit);
  };
  rlim_t seconds = 1 + (numBytes >> 16), numPages = 0;
  tighten(RLIMIT_CORE, 0);
  tighten(RLIMIT_CPU, seconds);
  if (std::ifstream("/proc/self/statm") >> numPages)
    tighten(RLIMIT_AS, numPages * llvm::sys::Process::getPageSizeEstimate() +
                           (rlim_t(1) << 29) + 256 * numBytes);
  // A lock that another thread held at the fork is never released here.
  alarm(30 * seconds);
}

/// Writes the reader's first error to `output`. IR that is read but invalid
/// passes, since the real reading reports that at its source location.
static bool readOnTrial(llvm::MemoryBufferRef file, MLIRContext &context,
                        int output) {
  bool isExplained = false;
  ScopedDiagnosticHandler handler(&context, [&](Diagnostic &diagnostic) {
    if (!std::exchange(isExplained, true))
      llvm::raw_fd_ostream(output, /*shouldClose=*/false)
          << StringRef(diagnostic.str()).take_front(kMaxCauseBytes);
  });
  Block block;
  FallbackAsmResourceMap resources;
  ParserConfig config(&context, /*verifyAfterParse=*/false, &resources);
  if (failed(readBytecodeFile(file, &block, config)))
    return false;
  isExplained = true;
  // Some damage shows only when the IR is used.
  for (Operation &op : block) {
    (void)mlir::verify(&op);
    op.print(llvm::nulls(), OpPrintingFlags().enableDebugInfo());
  }
  return true;
}

Error tile::checkBytecode(llvm::MemoryBufferRef file,
                          const DialectRegistry &registry,
                          bool allowUnregisteredDialects) {
  // Where no trial can be held, the bytecode is trusted as MLIR's tools do.
  int ends[2];
  if (!isBytecode(file) || pipe2(ends, O_CLOEXEC | O_NONBLOCK) != 0)
    return Error::success();
  llvm::scope_exit closeEnds([&] {
    close(ends[0]);
    close(ends[1]);
  });
  pid_t child = fork();
  if (child == 0) {
    confineTrial(file.getBufferSize());
    MLIRContext context(registry, MLIRContext::Threading::DISABLED);
    context.allowUnregisteredDialects(allowUnregisteredDialects);
    _exit(readOnTrial(file, context, ends[1]) ? 0 : kUnreadableStatus);
  }
  int status = 0;
  if (child < 0 ||
      llvm::sys::RetryAfterSignal(-1, waitpid, child, &status, 0) < 0 ||
      status == 0 || (WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM))
    return Error::success();

  std::string cause(kMaxCauseBytes, '\0');
  cause.resize(std::max<ssize_t>(read(ends[0], cause.data(), cause.size()), 0));
  // A newer version, of MLIR's format or of ours, is no damage.
  if (StringRef(cause).contains("version"))
    return makeError("{0}", cause);
  return makeError("the bytecode is truncated or damaged{0}; copy it again, or "
                   "write it anew from the IR's text",
                   cause.empty() ? "" : " (" + cause + ")");
}
