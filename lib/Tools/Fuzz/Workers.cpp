//===- Workers.cpp - Runs cases in other processes ------------------------===//
//
// Of n workers, each takes every nth case. It writes to a pipe each verdict's
// coverage, a line an item, then its failure, each ended by a NUL.
//
//===----------------------------------------------------------------------===//

#include "Workers.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/raw_ostream.h"

#include <csignal>
#include <cstring>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace tile;

namespace {
struct Worker {
  /// The case that it is on.
  int64_t index = 0;
  pid_t process = 0;
  /// Negative once it has no more to do, which makes `poll` skip it.
  int pipe = -1;
  std::string received;
  bool hasReportedFailure = false;
};

struct Pool {
  [[noreturn]] void work(int64_t first, int pipe) const;
  Error start(Worker &worker) const;
  void receive(Worker &worker, StringRef bytes) const;
  void bury(Worker &worker) const;

  int64_t count;
  const WorkerOptions &options;
  function_ref<Verdict(int64_t)> check;
  function_ref<void(int64_t, const Verdict &)> finish;
};
} // namespace

void Pool::work(int64_t first, int pipe) const {
  llvm::raw_fd_ostream os(pipe, /*shouldClose=*/false);
  for (int64_t index = first; index < count; index += options.numProcesses) {
    alarm(options.timeoutSeconds);
    Verdict verdict = check(index);
    alarm(0);
    llvm::erase(verdict.failure, '\0');
    os << llvm::join(verdict.coverage, "\n") << '\0' << verdict.failure << '\0';
    os.flush();
    if (!verdict.failure.empty())
      break;
  }
  _exit(0);
}

Error Pool::start(Worker &worker) const {
  worker = {worker.index};
  if (worker.index >= count)
    return Error::success();
  llvm::outs().flush();
  int ends[2];
  if (pipe(ends) != 0 || (worker.process = fork()) < 0)
    return makeError("cannot start a process: {0}; lower --jobs",
                     std::strerror(errno));
  if (worker.process == 0) {
    close(ends[0]);
    work(worker.index, ends[1]);
  }
  close(ends[1]);
  worker.pipe = ends[0];
  return Error::success();
}

void Pool::receive(Worker &worker, StringRef bytes) const {
  worker.received += bytes;
  while (llvm::count(worker.received, '\0') >= 2) {
    auto [coverage, tail] = StringRef(worker.received).split('\0');
    auto [failure, rest] = tail.split('\0');
    Verdict verdict{failure.str()};
    for (StringRef item : llvm::split(coverage, '\n'))
      if (!item.empty())
        verdict.coverage.insert(item.str());
    worker.hasReportedFailure = !failure.empty();
    worker.received = rest.str();
    finish(worker.index, verdict);
    worker.index += options.numProcesses;
  }
}

/// Waits for a worker's end, and blames its case if that came too soon.
void Pool::bury(Worker &worker) const {
  close(worker.pipe);
  int status = 0;
  waitpid(worker.process, &status, 0);
  if (worker.index >= count || worker.hasReportedFailure)
    return;
  std::string failure;
  if (!WIFSIGNALED(status))
    failure = formatv("a crash\nexit status {0}\n", WEXITSTATUS(status));
  else if (WTERMSIG(status) == SIGALRM)
    failure = formatv("a hang\nno result in {0} s\n", options.timeoutSeconds);
  else
    failure = formatv("a crash\n{0}\n", strsignal(WTERMSIG(status)));
  finish(worker.index, {failure});
  worker.index += options.numProcesses;
}

Error tile::runInWorkers(int64_t count, const WorkerOptions &options,
                         function_ref<Verdict(int64_t)> check,
                         function_ref<void(int64_t, const Verdict &)> finish) {
  Pool pool{count, options, check, finish};
  std::vector<Worker> workers(std::min(options.numProcesses, count));
  for (auto [index, worker] : llvm::enumerate(workers)) {
    worker.index = index;
    if (Error error = pool.start(worker))
      return error;
  }
  while (llvm::any_of(workers, [](const Worker &w) { return w.pipe >= 0; })) {
    std::vector<pollfd> pipes;
    for (const Worker &worker : workers)
      pipes.push_back({worker.pipe, POLLIN});
    poll(pipes.data(), pipes.size(), /*timeout=*/-1);
    for (auto [worker, state] : llvm::zip_equal(workers, pipes)) {
      if (!state.revents)
        continue;
      char bytes[4096];
      if (ssize_t size = read(worker.pipe, bytes, sizeof(bytes)); size > 0) {
        pool.receive(worker, StringRef(bytes, size));
        continue;
      }
      pool.bury(worker);
      if (Error error = pool.start(worker))
        return error;
    }
  }
  return Error::success();
}
