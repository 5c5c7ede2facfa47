//===- Trial.cpp - Runs what may crash in a child process -----------------===//
//
// A lock that another thread held at the fork is never released in the child.
// A child that sleeps on one notices, and one that spins runs out of time.
// Either way the next fork decides.
//
//===----------------------------------------------------------------------===//

#include "Trial.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/Process.h"

#include <csignal>
#include <ctime>
#include <fcntl.h>
#include <fstream>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/single_threaded.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace tile;
using namespace tile::detail;

namespace {
enum class TrialEnd : uint8_t { Broken, Stalled, Passed, Refused };

/// In memory that both processes share, since the host may reap its children
/// and so take the exit status.
struct Verdict {
  TrialEnd end = TrialEnd::Broken;
  std::array<char, 1024> cause = {};
};
} // namespace

/// Set only in a child, for its signal handlers.
static Verdict *ownVerdict = nullptr;

[[noreturn]] static void endTrial(TrialEnd end, std::string_view cause = {}) {
  cause.copy(ownVerdict->cause.data(), ownVerdict->cause.size() - 1);
  ownVerdict->end = end;
  _exit(0);
}

static void endIfStalled(int) {
  constexpr clock_t kLeastProgress = CLOCKS_PER_SEC / 1000;
  static clock_t before = 0;
  clock_t now = clock();
  if (now - std::exchange(before, now) < kLeastProgress)
    endTrial(TrialEnd::Stalled);
}

static void endIfCircling(int) {
  static int64_t numPagesBefore = 0;
  rusage usage = {};
  getrusage(RUSAGE_SELF, &usage);
  if (std::exchange(numPagesBefore, usage.ru_minflt) == usage.ru_minflt)
    endTrial(TrialEnd::Broken);
}

template <typename Timer>
static void startTimer(Timer timer, std::chrono::microseconds period) {
  timeval interval = {period.count() / std::micro::den,
                      period.count() % std::micro::den};
  itimerval setting = {interval, interval};
  setitimer(timer, &setting, nullptr);
}

/// Keeps the host's handlers from running, and makes any crash a quiet end.
static void takeOverSignals(std::chrono::microseconds cpuTime) {
  sigset_t blocked;
  sigfillset(&blocked);
  for (int number :
       {SIGABRT, SIGALRM, SIGBUS, SIGFPE, SIGILL, SIGPROF, SIGSEGV, SIGTRAP}) {
    std::signal(number, SIG_DFL);
    sigdelset(&blocked, number);
  }
  std::signal(SIGALRM, endIfStalled);
  std::signal(SIGPROF, endIfCircling);
  sigprocmask(SIG_SETMASK, &blocked, nullptr);
  startTimer(ITIMER_REAL, std::chrono::milliseconds(250));
  startTimer(ITIMER_PROF, cpuTime);
  // Huge pages would hide progress.
  prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
  prctl(PR_SET_DUMPABLE, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
  llvm::remove_fatal_error_handler();
  llvm::install_fatal_error_handler([](void *, const char *cause, bool) {
    endTrial(TrialEnd::Broken, cause);
  });
}

static void limitGrowth(uint64_t bytes) {
  rlim_t numPages = 0;
  rlimit limit = {};
  if (!(std::ifstream("/proc/self/statm") >> numPages) ||
      getrlimit(RLIMIT_AS, &limit) != 0)
    return;
  limit.rlim_cur = std::min<rlim_t>(
      limit.rlim_cur,
      numPages * llvm::sys::Process::getPageSizeEstimate() + bytes);
  setrlimit(RLIMIT_AS, &limit);
}

[[noreturn]] static void standTrial(TrialWork work, Allowance allowance,
                                    Verdict &verdict) {
  ownVerdict = &verdict;
  takeOverSignals(allowance.cpuTime);
  limitGrowth(allowance.bytes);
  Error error = work(
      [] { std::signal(SIGPROF, [](int) { endTrial(TrialEnd::Passed); }); });
  if (!error)
    endTrial(TrialEnd::Passed);
  endTrial(TrialEnd::Refused, toString(std::move(error)));
}

/// `fork` would run the handlers of the host's libraries, and OpenBLAS's hangs
/// while another thread multiplies. ASan's allocator needs its own.
static pid_t forkAlone() {
  return LLVM_ADDRESS_SANITIZER_BUILD ? fork() : _Fork();
}

static Verdict holdTrial(TrialWork work, Allowance allowance) {
  void *page = mmap(nullptr, sizeof(Verdict), PROT_READ | PROT_WRITE,
                    MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (page == MAP_FAILED)
    return {TrialEnd::Stalled};
  llvm::scope_exit unmap([&] { munmap(page, sizeof(Verdict)); });
  auto *verdict = new (page) Verdict;
  pid_t child = forkAlone();
  if (child == 0)
    standTrial(work, allowance, *verdict);
  if (child < 0)
    return {TrialEnd::Stalled};
  // Even a wait that fails lasts until the child has ended.
  llvm::sys::RetryAfterSignal(-1, waitpid, child, nullptr, 0);
  return *verdict;
}

Error tile::detail::runOnTrial(TrialWork work, Allowance allowance,
                               DescribeBreak describe) {
  constexpr unsigned kMaxTrials = 4;
  bool believesBreak = __libc_single_threaded;
  for (unsigned count = 0; count < kMaxTrials; ++count) {
    Verdict verdict = holdTrial(work, allowance);
    if (verdict.end == TrialEnd::Passed)
      break;
    if (verdict.end == TrialEnd::Refused)
      return makeError("{0}", verdict.cause.data());
    if (verdict.end == TrialEnd::Broken && std::exchange(believesBreak, true))
      return makeError("{0}", describe(verdict.cause.data()));
  }
  return Error::success();
}
