"""Runs jobs that may crash or hang, each process taking one after another."""

import multiprocessing
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from multiprocessing.connection import Connection, wait
from typing import Any


def serve(work: Callable[[Any], str | None], pipe: Connection) -> None:
    while True:
        pipe.send(work(pipe.recv()))


class Worker:
    def __init__(self, work: Callable[[Any], str | None]) -> None:
        # A process that was forked after CUDA started cannot use it. The server
        # has only imported the slow modules.
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload(["torch", "triton"])
        self.pipe, theirs = context.Pipe()
        self.process = context.Process(target=serve, args=(work, theirs), daemon=True)
        self.process.start()
        theirs.close()

    def give(self, job: Any, seconds: float) -> None:
        self.job, self.deadline = job, time.monotonic() + seconds
        self.pipe.send(job)

    def stop(self) -> None:
        self.process.kill()
        self.process.join()


def run_jobs(
    work: Callable[[Any], str | None], jobs: Sequence[Any], count: int, seconds: float
) -> Iterator[tuple[Any, str | None]]:
    """Gives each job with what `work` returned for it, which is None or a complaint.

    A job that ends its process, or takes over `seconds`, also gets a complaint.
    `work` should end the process rather than go on in a broken state.
    """
    waiting = deque(jobs)
    busy: list[Worker] = []
    idle: list[Worker] = []
    while waiting or busy:
        while waiting and len(busy) < count:
            busy.append(idle.pop() if idle else Worker(work))
            busy[-1].give(waiting.popleft(), seconds)
        ready = wait([worker.pipe for worker in busy], timeout=0.1)
        now = time.monotonic()
        for worker in [w for w in busy if w.pipe in ready or now > w.deadline]:
            busy.remove(worker)
            try:
                if worker.pipe not in ready:
                    raise TimeoutError
                complaint = worker.pipe.recv()
                idle.append(worker)
            except (EOFError, OSError):
                worker.stop()
                hangs = now > worker.deadline
                complaint = f"took over {seconds:g} s" if hangs else "crashed"
            yield worker.job, complaint
    for worker in idle:
        worker.stop()
