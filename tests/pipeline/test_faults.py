import errno
import json
import resource
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import kill_campaign
import pytest
from studies import (
    assert_same,
    command,
    one,
    run,
    toy,
    toy_grid,
    toy_rows,
    write_corpus,
    write_grid,
)

import werbench
from werbench import splits
from werbench.errors import InputError, StageError
from werbench.results import publishing


@pytest.fixture
def grid(tmp_path, events):
    return toy_grid(write_corpus(tmp_path, toy_rows(8, 6)))


@pytest.mark.parametrize(
    ("broken", "message"),
    [
        (toy("Faulty", fault="raises"), "RuntimeError: out of order"),
        (toy("Faulty", fault="too few"), "3 results for 4 clips"),
        (toy("Faulty", fits=0), "CUDA out of memory"),
        (toy("Faulty", fault="none"), "must be a string"),
    ],
)
def test_a_failing_recogniser_costs_only_its_cells_and_is_not_cached(grid, broken, message):
    whole = run(grid)
    grid["asr"]["broken"] = broken
    for _ in range(2):
        results = run(grid)
        [failure] = results.failures
        assert failure["name"] == "broken"
        assert message in failure["message"]
    assert_same(whole, results, but=["sources", "recognisers"])
    assert one(results.recognisers, source="broken").failed == 48
    with pytest.raises(StageError, match=message):
        run({"corpus": grid["corpus"], "asr": {"broken": broken}})


def test_a_batch_that_exhausts_the_gpu_is_halved_until_it_fits(grid):
    sources = {"toy": toy("Toy"), "small": toy("Faulty", fits=1)}
    heard = run({"corpus": grid["corpus"], "asr": sources}).transcripts.groupby("source")
    assert [*heard.get_group("small")["hypothesis"]] == [*heard.get_group("toy")["hypothesis"]]


def test_dead_workers_are_replaced_and_only_the_killer_fails(grid):
    grid["asr"] |= {"once": toy("Faulty", fault="dies once"), "always": toy("Faulty", fault="dies")}
    results = run(grid, workers=2)
    assert [failure["name"] for failure in results.failures] == ["always"]
    assert "worker process died" in results.failures[0]["message"]
    assert one(results.comparisons, source_a="toy", source_b="once", metric="cer").difference == 0


def test_kills_and_damaged_files_change_no_result(tmp_path):
    assert kill_campaign.campaign(tmp_path, kills=2)["kills"] == 2


def test_two_runs_share_a_cache(grid, tmp_path):
    with ThreadPoolExecutor(2) as threads:
        first, second = threads.map(lambda _: run(grid, workers=2), range(2))
    assert_same(first, second)
    assert_same(first, run(grid, cache=tmp_path / "alone"))


@pytest.mark.parametrize(("limit", "message"), [(2000, "The cache at"), (20_000, "results cannot")])
def test_a_full_disk_is_named(grid, tmp_path, monkeypatch, limit, message):
    # Python would leave cut bytecode files beside the modules, which break later imports.
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")

    def small_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))

    file = write_grid(tmp_path, grid | {"language": "en"})
    done = command("run", file, "--workers", 1, preexec_fn=small_files)
    assert (done.returncode, "Traceback" in done.stderr) == (2, False), done.stderr
    assert message in done.stderr
    assert not list(tmp_path.rglob("*.partial")) + list(tmp_path.glob("results/**/*.csv"))


def publish(results, folder, extra):
    with publishing(results, folder) as draft:
        (draft / "figures").mkdir()
        (draft / "figures" / extra).write_text("")


@pytest.mark.parametrize("operation", ["replace", "unlink", "rename"])
def test_a_folder_is_one_whole_run_wherever_publishing_stops(
    grid, tmp_path, monkeypatch, operation
):
    old, new = run(grid), run(grid | {"seed": 1, "normalize": "none", "metric": "accuracy"})
    for stop in (0, 1) if operation == "rename" else (0, 9, 26):
        out = tmp_path / f"out{stop}"
        publish(old, out, "old.png")
        (out / "figures" / "mine.png").write_text("keep")
        calls, real = iter(range(10**6)), getattr(Path, operation)

        def failing(*arguments, calls=calls, real=real, stop=stop, **options):
            if next(calls) == stop:
                raise OSError(errno.EIO, "cut off")
            return real(*arguments, **options)

        with monkeypatch.context() as patch, pytest.raises(InputError, match="cut off"):
            patch.setattr(Path, operation, failing)
            publish(new, out, "new.png")
        found = werbench.load(out)
        is_new = found.run["seed"] == 1
        assert is_new == ((operation, stop) != ("rename", 0))
        assert_same(found, new if is_new else old)
        figures = {path.name for path in (out / "figures").iterdir()}
        assert figures == {"mine.png", "new.png" if is_new else "old.png"}


def test_files_of_the_user_are_never_replaced(grid, tmp_path, events):
    (tmp_path / "transcripts.csv").write_text("mine")
    with pytest.raises(InputError, match=r"holds transcripts\.csv"):
        run(grid, out=tmp_path)
    assert ((tmp_path / "transcripts.csv").read_text(), events()) == ("mine", [])


def test_a_record_cannot_delete_outside_its_folder(grid, tmp_path):
    results, out = run(grid), tmp_path / "out"
    publish(results, out, "a.png")
    record = json.loads((out / "run.json").read_text())
    record["files"] += ["../manifest.csv", str(tmp_path / "manifest.csv")]
    (out / "run.json").write_text(json.dumps(record))
    publish(results, out, "a.png")
    assert (tmp_path / "manifest.csv").exists()


def test_folds_survive_an_encoder_that_fails_on_one_source(tmp_path):
    rows = toy_rows().drop(columns="split")
    # "other" is the best source on dev in some folds only, so that the folds' voters differ.
    spoilt = splits.cross_validation(rows["speaker"], 5, seed=0)[0].dev
    rows["other"] = rows["text"].mask(rows.index.isin(spoilt), "") + " x"
    rows["vendor"] = rows["vendor"].mask(rows.index % 2 == 0, "")
    asr = {name: {"type": "transcripts", "column": name} for name in ("vendor", "other")}
    text = {"tfidf": {"type": "tfidf"}, "picky": toy("Picky")}
    corpus = write_corpus(tmp_path, rows, audio=False)
    results = run({"corpus": corpus, "asr": asr, "text": text, "fusion": {"min_size": 2}})
    names = [failure["name"] for failure in results.failures]
    assert {"picky:other", "fusion clean asr"} <= set(names)
    assert len(results.scores.query("fold == 'all'")) == 5


def test_cells_that_train_on_a_failed_source_are_named(grid):
    grid["asr"]["broken"] = toy("Faulty", fault="raises")
    results = run(grid | {"train_on": ["matched", "pooled"]})
    assert [failure["name"] for failure in results.failures] == ["broken", "training on pooled"]


def test_a_plugin_that_is_edited_during_a_run_is_not_cached_under_its_old_key(grid, tmp_path):
    (tmp_path / "later_asr.py").write_text("from toy_plugins import Toy\nclass Asr(Toy): ...")
    editor = toy("Editor", target=str(tmp_path / "later_asr.py"))
    asr = {"editor": editor, "later": {"type": "later_asr:Asr"}}
    results = run(write_grid(tmp_path, {"corpus": grid["corpus"], "asr": asr}), workers=2)
    assert "differs on a worker" in results.failures[0]["message"]


def test_a_plugin_without_a_file_runs_on_workers(grid):
    scope = {"__name__": "notebook", "Recognizer": werbench.Recognizer}
    exec("class Asr(Recognizer):\n def load(self, _): return lambda c: ['egg'] * len(c)", scope)
    results = run({"corpus": grid["corpus"], "asr": {"a": scope["Asr"]()}}, workers=2)
    assert set(results.transcripts["hypothesis"]) == {"egg"}


def test_a_fit_that_fails_before_its_c_is_chosen_costs_only_its_cells(grid):
    grid["audio"] = {"words": {"type": "boaw", "size": 50_000}}
    grid["classifier"] = {}
    results = run(grid)
    [failure] = results.failures
    assert failure["name"] == "words"
    assert "too few for 50,000 audio words" in failure["message"]
    assert results.scores["uar"].notna().any()
