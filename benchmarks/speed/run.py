"""Times werbench beside its peers, each in a fresh process, and checks that they agree.

Usage: python benchmarks/speed/run.py [WORD...], where a word picks the rows that contain it.
docs/speed.md says what it needs.
"""

import os
import pickle
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import inputs
import jiwer
import numpy as np
from measure import is_chosen, measure, print_header, print_row

from werbench.text.normalize import basic


def same_words(theirs, ours):
    said = [basic(text) for text in inputs.speech()["text"]]
    wers = (100 * jiwer.wer(said, [*map(basic, heard)]) for heard in (theirs, ours))
    equal = sum(a == b for a, b in zip(theirs, ours, strict=True))
    return "{}/{} texts equal; WER {:.2f}, {:.2f}".format(equal, len(ours), *wers)


def same_values(theirs, ours):
    return f"largest difference {np.abs(np.subtract(theirs, ours)).max():.1g}"


def same_scores(theirs, ours):
    return f"UAR within {100 * np.abs(np.subtract(theirs, ours)).max():.1f} points"


def both_scores(theirs, ours):
    return f"UAR {100 * theirs[0]:.1f}, {100 * ours[0]:.1f}"


def both_rates(theirs, ours):
    return f"WER {100 * theirs[0]:.2f}, {100 * ours[0]:.2f}"


def same_study(theirs, ours):
    """Audio words and DeepSpectrum are left out: their codebooks and pictures differ."""
    wer = 100 * np.abs(np.subtract(theirs[0], ours[0])).max()
    return f"WER within {wer:.2f}; BERT and ComParE {same_scores(theirs[1], ours[1])}"


def same_predictions(theirs, ours):
    return "equal by C: " + " ".join(f"{100 * s:.1f}" for s in np.equal(theirs, ours).mean(1))


def same_odd_votes(theirs, ours):
    odd = [subset for subset in theirs if len(subset) % 2]  # the tie rules differ
    return same_values(*([scores[subset] for subset in odd] for scores in (theirs, ours)))


class Row(NamedTuple):
    call: str
    agreement: Callable
    has_fast: bool = False
    warm_up: str = ""
    """With it only the call is timed, after this. Otherwise imports and loading count too."""
    peers: tuple[str, ...] = ()
    """Each as `module.call`. By default, the same call in peers.py."""
    rerun: bool = False


def _solver_row(kind, width):
    return Row(f"choose_c('{kind}', {width})", same_predictions, warm_up=f"features({width})")


ROWS = {
    "audio study": Row("audio_study()", same_study, has_fast=True, rerun=True),
    "wav2vec2": Row(
        "wav2vec2()", same_words, True, peers=("peers.wav2vec2()", "engines.onnx_wav2vec2()")
    ),
    "whisper": Row(
        "whisper()",
        same_words,
        True,
        peers=("peers.whisper()", *(f"engines.faster_whisper('{a}')" for a in ("float32", "int8"))),
    ),
    "Whisper's encoder": Row(
        "encode()", same_values, warm_up="encode = whisper_encoder()", peers=("engines.encode()",)
    ),
    "text encoding": Row(
        "text_encoding()",
        same_values,
        True,
        peers=("peers.text_encoding()", "engines.onnx_bert()", "engines.ctranslate2_bert()"),
    ),
    "transcript study": Row("transcript_study()", same_scores, has_fast=True),
    "ComParE study": Row("compare_study()", both_scores, peers=("peers.nkululeko()",)),
    "ComParE features": Row("compare()", same_values),
    **{f"C of {k}, {w}": _solver_row(k, w) for k in ("svm", "logreg") for w in (768, 6373)},
    "4,017 fusions": Row("fusion()", same_odd_votes, warm_up="votes()"),
    "error counts": Row("error_counts()", same_values, warm_up="pairs()"),
    "score": Row("score(*files)", both_rates, warm_up="files = transcript_files()"),
}

SCRIPT = """
import pickle, sys, time
started = time.perf_counter()
from inputs import *
from {side} import *
if {warm_up!r}:
    import jiwer, scipy.stats, sklearn.linear_model, sklearn.svm
    exec({warm_up!r})
    started = time.perf_counter()
result = {call}
pickle.dump((time.perf_counter() - started, result), open(sys.argv[1], "wb"))
"""


def call(work, row, scratch, precision="float32"):
    """Seconds, peak GB and the result. werbench's cache is in `scratch`."""
    side, function = work.split(".", 1)
    script = SCRIPT.format(side=side, call=function, warm_up=row.warm_up)
    scratch.mkdir(exist_ok=True)
    environment = os.environ | {"PRECISION": precision, "SCRATCH": str(scratch)}
    command = [sys.executable, "-c", script, scratch / "answer"]
    _, peak = measure(command, cwd=Path(__file__).parent, env=environment)
    seconds, result = pickle.loads((scratch / "answer").read_bytes())
    return seconds, peak, result


def compare(name, row, scratch):
    def report(name, theirs, ours):
        agreement = row.agreement(theirs[2], ours[2])
        peaks = f"{theirs[1]:.1f}, {ours[1]:.1f}"
        print_row(name, theirs[0], ours[0], theirs[0] / ours[0], peaks, agreement)

    work = f"ours.{row.call}"
    ours = {"": call(work, row, scratch / "ours")}
    if row.has_fast:
        ours[", `fast`"] = call(work, row, scratch / "fast", "fast")
    for peer in row.peers or [f"peers.{row.call}"]:
        theirs = call(peer, row, scratch / "peer")
        for mode, timed in ours.items():
            report(f"{name}{mode}, against {peer}", theirs, timed)
    if row.rerun:
        report(f"{name}, cached, against cold", ours[""], call(work, row, scratch / "ours"))


def compare_help():
    bare, ours = (
        min(measure([sys.executable, *arguments])[0] for _ in range(10))
        for arguments in (["-c", "pass"], ["-m", "werbench", "--help"])
    )
    print_row("`--help`, against a bare Python", bare, ours, f"1 / {ours / bare:.1f}", "", "")


if __name__ == "__main__":
    print_header("Work", "Peer, s", "Ours, s", "Ratio", "Peak GB: peer, ours", "Agreement")
    for name in filter(is_chosen, ROWS):
        with tempfile.TemporaryDirectory() as folder:
            compare(name, ROWS[name], Path(folder))
    if is_chosen("help"):
        compare_help()
