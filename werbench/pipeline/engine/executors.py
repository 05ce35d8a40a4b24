"""Where batches run: in this process, in a pool of processes, or on a Dask cluster."""

import gc
import os
import pickle
import signal
import sys
import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from pathlib import Path
from typing import Any

import cloudpickle

from werbench.asr import decoding
from werbench.errors import InputError, describe
from werbench.pipeline.engine import memory
from werbench.pipeline.engine.stages import Stage, unload
from werbench.runtime import Runtime

# Handing large temporary arrays back to the system costs more in page faults than it saves.
_KEEP_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(2**30), "MALLOC_TRIM_THRESHOLD_": str(2**29)}
# loky would take a loaded model for a leak, and restart its worker.
_KEEP_MEMORY["LOKY_MAX_MEMORY_LEAK_SIZE"] = "1e15"
_THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "RAYON_NUM_THREADS")


def packed(function: Callable[[], Any]) -> tuple[list[str], bytes]:
    """Arguments for `call_packed`. A plugin beside the grid unpickles only from the same path."""
    folders = [
        folder for folder in sys.path if not folder.startswith((sys.prefix, sys.base_prefix))
    ]
    return folders, cloudpickle.dumps(function)


def call_packed(folders: list[str], function: bytes) -> Any:
    sys.path.extend(folder for folder in folders if folder not in sys.path)
    return pickle.loads(function)()


class LocalWorkers:
    """Processes on this machine, started when the first batch needs them."""

    machines = 1

    def __init__(self, count: int | None, runtime: Runtime) -> None:
        import loky

        self._asked, self._has_gpu = count, runtime.may_use_gpu
        self._cores = loky.cpu_count()
        self._memory = memory.available()
        cap = os.environ.get("OMP_NUM_THREADS", "")
        self.all_threads = max(1, min(self._cores, int(cap) if cap.isdigit() else self._cores))
        self.count = count or 1
        self._on_cpu = 1
        self._kept = 0
        self._pool: Any = None

    @property
    def threads(self) -> int:
        return max(1, min(self._cores // self.count, self.all_threads))

    def arrange(self, misses: Mapping[Stage, list[str]]) -> None:
        """Take one worker for a GPU, and otherwise as many as the cores and the memory allow."""
        if self._asked or not misses:
            return
        if self._has_gpu and any(stage.uses_gpu for stage in misses):
            self.count = 1
            return
        self._kept = max(self._kept, *(stage.kept_bytes for stage in misses))
        each = self._kept + max(memory.needed(stage, keys) for stage, keys in misses.items())
        fitting = max(1, min(self._cores, self._memory // each))
        # New workers import and load everything again, which only many more of them repay.
        if fitting < self._on_cpu or fitting >= 2 * self._on_cpu:
            self.close()
            self._on_cpu = fitting
        self.count = self._on_cpu

    def submit(self, function: Callable[[], Any]) -> Future[Any]:
        if self.count == 1:
            done: Future[Any] = Future()
            done.set_result(function())
            return done
        if self._pool is None:
            import loky

            limits = dict.fromkeys(_THREAD_LIMITS, str(self.threads))
            self._pool = loky.ProcessPoolExecutor(
                self.count, initializer=_start, initargs=(os.getpid(),), env=_KEEP_MEMORY | limits
            )
        future: Future[Any] = self._pool.submit(call_packed, *packed(function))
        return future

    def restart(self) -> None:
        self.close()

    def close(self) -> None:
        # A single worker is this process.
        unload()
        decoding.unload()
        if self._pool is not None:
            self._pool.shutdown(kill_workers=True)
            self._pool = None


def _start(parent: int) -> None:
    """Leave Ctrl-C to the parent, and end when the parent has been killed."""
    import psutil
    from tqdm import tqdm

    def watch() -> None:
        while psutil.pid_exists(parent) and (os.name == "nt" or os.getppid() == parent):
            time.sleep(0.5)
        os._exit(1)

    # At the default of 700, collections take a tenth of the time to import torch and transformers.
    gc.set_threshold(100_000)
    # Libraries make bars even when hidden. Their default lock outlives a killed worker.
    tqdm.set_lock(threading.RLock())
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


class DaskWorkers:
    """The workers of a running Dask scheduler, which share the corpus's and the cache's disk."""

    threads = all_threads = 1

    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError as error:
            raise InputError("`--scheduler` needs Dask: pip install 'werbench[dask]'") from error
        try:
            self._client = Client(address, timeout=20, set_as_default=False)
            self._client.wait_for_workers(1, timeout=600)
        except (OSError, ValueError) as error:
            raise InputError(f"No Dask scheduler with a worker at {address}: {error}") from error
        self._executor = self._client.get_executor(pure=False)

    @property
    def count(self) -> int:
        return max(1, sum(self._client.nthreads().values()))

    def arrange(self, misses: Mapping[Stage, list[str]]) -> None:
        """Whoever started the cluster chose its size."""

    def check(self, components: list[Any], paths: list[Path]) -> None:
        """Refuse unless every worker can import the components and sees the paths."""

        def unseen() -> str:
            missing = [name for component in components for name in component.missing_packages()]
            missing += [str(path) for path in paths if not path.exists()]
            return f"lacks {', '.join(missing[:5])}" if missing else ""

        answers = self._client.run(call_packed, *packed(unseen), on_error="return")
        problems = [
            f"  {worker}: {answer if isinstance(answer, str) else describe(answer)}"
            for worker, answer in answers.items()
            if answer
        ]
        if problems:
            raise InputError(
                "Every Dask worker needs werbench, the grid's plugins, and the corpus and cache "
                "under the same paths:\n" + "\n".join(problems)
            )

    def submit(self, function: Callable[[], Any]) -> Future[Any]:
        future: Future[Any] = self._executor.submit(call_packed, *packed(function))
        return future

    @property
    def machines(self) -> int:
        """The scheduler owns the cores, so work that would take a machine takes one worker."""
        return self.count

    def restart(self) -> None:
        """The scheduler replaces a dead worker's tasks by itself."""

    def close(self) -> None:
        self._executor.shutdown(wait=False)
        self._client.close()


Workers = LocalWorkers | DaskWorkers
