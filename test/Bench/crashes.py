# RUN: env PYTHONPATH=%root/bench %python %s
"""A job that crashes costs only itself."""

import os

from workers import run_jobs


def work(job):
    if job == "crash":
        os._exit(1)
    return "is wrong" if job == "wrong" else None


if __name__ == "__main__":
    verdicts = dict(run_jobs(work, ["a", "crash", "wrong", "b", "c"], 2, 600))
    passes = dict.fromkeys("abc")
    assert verdicts == {**passes, "crash": "crashed", "wrong": "is wrong"}, verdicts
