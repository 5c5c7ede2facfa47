//===- Calls.cpp - How a call from Python runs and answers ----------------===//

#include "Calls.h"

#include "llvm/Support/CrashRecoveryContext.h"
#include "llvm/Support/thread.h"

#include <csignal>
#include <cstring>
#include <future>
#include <mutex>

using namespace tile;

static constexpr unsigned kStackBytes = 64 << 20;
static constexpr size_t kSignalStackBytes = 128 << 10;
static constexpr std::chrono::milliseconds kPollPeriod(50);

static thread_local std::string lastAnswer, lastLog, fatalReason;

TileBridgeText tileBridgeGetAnswer() {
  return {lastAnswer.data(), lastAnswer.size()};
}

TileBridgeText tileBridgeGetLog() { return {lastLog.data(), lastLog.size()}; }

TileBridgeStatus python::reply(Expected<std::string> answer, std::string log) {
  bool isDone = static_cast<bool>(answer);
  lastAnswer = isDone ? std::move(*answer) : toString(answer.takeError());
  lastLog = std::move(log);
  return isDone ? TileBridgeDone : TileBridgeFailed;
}

TileBridgeStatus python::reply(Error error) {
  return error ? reply(Expected<std::string>(std::move(error)))
               : TileBridgeDone;
}

namespace {
/// The process's signal handlers are ours only while one of these lives.
class CrashHandlers {
public:
  CrashHandlers() {
    std::lock_guard lock(mutex);
    if (numUsers++)
      return;
    llvm::install_fatal_error_handler([](void *, const char *reason, bool) {
      fatalReason = reason;
      std::abort();
    });
    llvm::CrashRecoveryContext::Enable();
    // LLVM's handler would run on the very stack that has overflowed.
    struct sigaction handler = {};
    sigaction(SIGSEGV, nullptr, &handler);
    handler.sa_flags |= SA_ONSTACK;
    sigaction(SIGSEGV, &handler, nullptr);
  }

  ~CrashHandlers() {
    std::lock_guard lock(mutex);
    if (--numUsers)
      return;
    llvm::CrashRecoveryContext::Disable();
    llvm::remove_fatal_error_handler();
  }

private:
  static inline std::mutex mutex;
  static inline unsigned numUsers = 0;
};
} // namespace

Error python::runIsolated(function_ref<void()> action,
                          function_ref<void()> poll) {
  CrashHandlers handlers;
  std::unique_ptr<char[]> signalStack(new char[kSignalStackBytes]);
  std::string cause;
  std::promise<void> end;
  std::future<void> ended = end.get_future();
  llvm::thread worker(std::optional<unsigned>(kStackBytes), [&] {
    stack_t stack = {.ss_sp = signalStack.get(), .ss_size = kSignalStackBytes};
    sigaltstack(&stack, nullptr);
    llvm::CrashRecoveryContext context;
    // As in a shell, the code of a signal is 128 more than its number.
    if (!context.RunSafely(action))
      cause =
          fatalReason.empty() ? strsignal(context.RetCode - 128) : fatalReason;
    end.set_value();
  });
  while (poll && ended.wait_for(kPollPeriod) == std::future_status::timeout)
    poll();
  worker.join();
  if (cause.empty())
    return Error::success();
  return makeError("error: the compiler stopped ({0}); flatten the input if it "
                   "is deeply nested, and otherwise report it as a bug",
                   cause);
}
