import os
import subprocess
import sys

import numpy as np
import pytest
from safetensors.numpy import save_file
from studies import run, toy_rows, write_corpus

from werbench import gpus, registry
from werbench.asr.wav2vec2 import Wav2Vec2
from werbench.audio import Segment
from werbench.pipeline.clips import Clip
from werbench.pipeline.engine import memory
from werbench.pipeline.engine.catalogue import Catalogue
from werbench.pipeline.engine.executors import LocalWorkers
from werbench.pipeline.engine.stages import Job, Stage
from werbench.pipeline.steps.listening import Decode, Listen
from werbench.runtime import Runtime
from werbench.store import Store
from werbench.training.kneser_ney import arpa_lines

GB = 2**30


@pytest.fixture
def machine(monkeypatch):
    monkeypatch.setattr("loky.cpu_count", lambda: 8)
    monkeypatch.setattr(memory, "available", lambda: 16 * GB)


def misses(work, seconds=1, **options):
    stage = Stage("", "asr", "", work, Store(), Runtime("cpu"), **options)
    stage.request(["a"], [Job(Clip(Segment("a.wav"), "", seconds, "", False))])
    return {stage: ["a"]}


def listening(folder, size):
    with (folder / f"{size}.pt").open("wb") as file:
        file.truncate(size)
    return Listen(Wav2Vec2(model=folder / f"{size}.pt"))


def counts(workers, *all_misses):
    return [workers.arrange(some) or workers.count for some in all_misses]


def test_workers_follow_the_model_the_clips_and_a_kept_lm(machine, tmp_path):
    small, large = listening(tmp_path, 1000), listening(tmp_path, 3 * GB)
    stages = [misses(small), misses(large), misses(small), misses(small, seconds=3600)]
    stages += [misses(Decode(None), kept_bytes=6 * GB), misses(small)]
    assert counts(LocalWorkers(None, Runtime("cpu")), *stages) == [8, 2, 8, 3, 2, 2]
    assert counts(LocalWorkers(5, Runtime("cpu")), *stages) == [5] * 6


def test_half_precision_weights_count_as_they_are_loaded(tmp_path):
    save_file({"weight": np.zeros((100, 10), np.float16)}, tmp_path / "model.safetensors")
    [bare], [loaded] = misses(Decode(None)), misses(Listen(Wav2Vec2(model=tmp_path)))
    assert memory.needed(loaded, ["a"]) - memory.needed(bare, ["a"]) == 2 * 4 * 1000


def test_beside_a_gpu_only_beam_search_takes_every_core(tmp_path, monkeypatch):
    def submit(workers, function):
        seen.add((type(function.__self__.work), workers.count))
        return original(workers, function)

    seen, original = set(), LocalWorkers.submit
    monkeypatch.setattr(LocalWorkers, "submit", submit)
    monkeypatch.setattr("loky.cpu_count", lambda: 2)
    monkeypatch.setattr(memory, "available", lambda: 16 * GB)
    rows = toy_rows()
    (tmp_path / "lm.arpa").write_text("\n".join(arpa_lines(list(rows["text"]), 2)) + "\n")
    lm = {"path": str(tmp_path / "lm.arpa"), "weight": 1, "word_bonus": 0}
    grid = {"asr": {"a": {"type": "toy_plugins:ToyCtc", "lm": lm}}}
    results = run(grid | {"corpus": write_corpus(tmp_path, rows)}, workers=None, device="cuda")
    assert not results.failures
    assert seen == {(Listen, 1), (Decode, 2)}


@pytest.mark.parametrize(
    ("membership", "folder", "names", "cached"),
    [
        ("0::/job/step", "job", ("max", "current"), "inactive_file"),
        ("0::/", "", ("max", "current"), "active_file"),
        ("4:memory:/docker/a", "memory", ("limit_in_bytes", "usage_in_bytes"), "total_active_file"),
    ],
)
def test_a_control_groups_limit_counts(membership, folder, names, cached, tmp_path):
    files = {
        "proc/self/cgroup": f"3:cpu:/\n{membership}\n",
        "sys/fs/cgroup/job/step/memory.max": "max\n",
        f"sys/fs/cgroup/{folder}/memory.{names[0]}": "5000\n",
        f"sys/fs/cgroup/{folder}/memory.{names[1]}": "3000\n",
        f"sys/fs/cgroup/{folder}/memory.stat": f"anon 2500\n{cached} 500\n",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert memory.available(tmp_path) == 2500


@pytest.mark.parametrize("job", [{"MEM_PER_NODE": "12"}, {"MEM_PER_CPU": "3", "CPUS_ON_NODE": "4"}])
def test_a_slurm_jobs_limit_counts(job, tmp_path, monkeypatch):
    monkeypatch.setattr(os, "environ", {f"SLURM_{name}": value for name, value in job.items()})
    assert memory.available(tmp_path) == 12 * 2**20


@pytest.mark.parametrize(
    ("section", "kind", "keys"),
    [("audio", "audeep", 3), ("audio", "opensmile", 1), ("audio", "boaw", 1), ("text", "tfidf", 1)],
)
def test_only_a_fit_on_the_device_has_it_in_its_key(section, kind, keys):
    encoder = registry.build(section, {"type": kind})
    devices = ("cpu", "cuda", "cuda:1", "mps")
    assert len({str(Catalogue(Store(), device).identity(encoder)) for device in devices}) == keys


def test_a_fit_runs_on_the_device_of_its_key(monkeypatch):
    monkeypatch.setattr(gpus, "capabilities", tuple)
    runtime = Catalogue(Store()).runtime_for(registry.build("audio", {"type": "audeep"}))
    monkeypatch.setattr(gpus, "capabilities", lambda: (9,))  # as on a worker of a cluster
    assert runtime.device == "cpu"


def test_closed_workers_leave_no_warning_about_a_progress_bars_lock():
    script = """
from tqdm.auto import tqdm
from werbench.pipeline.engine.executors import LocalWorkers
from werbench.runtime import Runtime

workers = LocalWorkers(2, Runtime("cpu"))
print(workers.submit(lambda: sum(tqdm(range(4), disable=True))).result())
workers.close()
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("6\n", "")
