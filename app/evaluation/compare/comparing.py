"""Set checkers on a file of cases, and report how each did."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

from planproof.evaluation.compare.checkers import NAMES, WITH_A_MODEL
from planproof.evaluation.compare.counts import ComparisonCounts
from planproof.evaluation.compare.digests import file_digest
from planproof.evaluation.compare.judging import ComparedChecker, Judging, Unit
from planproof.evaluation.compare.tables import report_of
from planproof.evaluation.runner import Pace, identity, run_study
from planproof.evaluation.sampling import sampled
from planproof.evaluation.store import Store
from planproof.llm.model import Model, open_together
from planproof.report.study.csv_files import copied
from planproof.report.study.page import written
from planproof.report.study.tables import Report
from planproof.user.plugins import load_plug_in, takes_a_model
from planproof.validation import domain_of_case
from planproof.verifier import InputError, Verdict
from planproof.verifier.batch.case_files import read_cases
from planproof.verifier.batch.validating import packed
from planproof.verifier.finding import did_you_mean

_CHUNK = 128
_COLUMNS = (
    "id",
    "checker",
    "model",
    "domain",
    "length",
    "mistake",
    "truth",
    "truth_from",
    "answer",
    "right",
    "flagged",
    "reason",
    "right_step",
    "right_reason",
    "seconds",
    "prompt_tokens",
    "completion_tokens",
    "said",
    "failed",
)


def compare(
    cases: str | os.PathLike[str],
    checkers: Sequence[str],
    *,
    models: Sequence[Model | str] = (),
    sample: int | None = None,
    seed: int = 0,
    out: str | os.PathLike[str] | None = None,
    pace: Pace | None = None,
) -> Report:
    """Each checker that asks a model is run with each of the `models`.

    A checker of your own is `module:Class`. `sample` takes so many cases, by the
    `seed`. With `out`, the same call goes on where it was stopped.
    """
    pace = pace or Pace()
    opened = [each for each in open_together(models) if each]
    if isinstance(checkers, str):
        checkers = [checkers]
    names = list(dict.fromkeys(checkers))
    _check_names(names, opened)
    compared = tuple(_with_models(names, opened))
    labels = [each.label for each in compared]
    count, digest = _survey(cases)
    chosen = sampled(count, sample, seed)

    name = os.path.basename(cases)
    settings: dict[str, Any] = {
        "command": "compare",
        "cases": digest,
        "checkers": labels,
        "models": [*map(identity, opened)],
    }
    if len(chosen) != count:
        name = f"the {count} in {name}, drawn with seed {seed}"
        settings |= {"sample": sample, "seed": seed}
    if plug_ins := sorted(each for each in names if ":" in each):
        settings["code"] = {each: _code_digest(each, opened) for each in plug_ins}

    def units() -> Iterator[Unit]:
        for number, case in enumerate(read_cases(cases, domain_of_case)):
            if number in chosen:
                for index in range(len(compared)):
                    yield Unit(number, packed(case) if pace.ray else case, index)

    judging = Judging(compared, digest)
    chunk = 1 if opened else _CHUNK
    with Store(out, settings, len(chosen) * len(compared)) as store:
        workers = pace.workers(opened)
        rows = run_study(
            judging, units(), judging.label, store, workers, pace.progress, chunk
        )
        counts = ComparisonCounts(labels, copied(rows, store.out, _COLUMNS))
        _check_any_judged(counts, len(chosen), cases)
        return written(report_of(counts, name), store.out, store.notes)


def _check_any_judged(
    counts: ComparisonCounts, total: int, cases: str | os.PathLike[str]
) -> None:
    usable = total - counts.cases["unusable"]
    if not usable:
        message = f"no case can be used. The first is {counts.first_unusable}"
        raise InputError.of("bad-case", message, cases)
    records = list(counts.records.values())
    if all(each.sums["skipped"] == usable for each in records):
        why = records[0].why_skipped
        message = f"no checker could be put to any case. For the first, {why}"
        raise InputError.of("bad-case", message, cases)


def _check_names(names: Sequence[str], models: Sequence[Model]) -> None:
    if not names:
        fix = f"add --checker, with any of {', '.join(NAMES)}"
        raise InputError.of("usage", "there is no checker", fix=fix)
    for name in names:
        if name not in NAMES and ":" not in name:
            fix = did_you_mean(name, NAMES, "checkers")
            raise InputError.of("bad-option", f"there is no checker {name!r}", fix=fix)
        if name in WITH_A_MODEL and not models:
            message = f"the checker {name!r} needs a model"
            raise InputError.of("no-model", message, fix="add --model")
        if ":" in name:
            load_plug_in(name, models[0] if models else None)


def _with_models(
    names: Sequence[str], models: Sequence[Model]
) -> Iterator[ComparedChecker]:
    asking = list(filter(_asks_a_model, names))
    if models and not asking:
        message = "none of these checkers asks a model"
        raise InputError.of("bad-option", message, fix="leave out --model")
    for name in names:
        if name not in asking or not models:
            yield ComparedChecker(name, name)
            continue
        for suffix, model in zip(_label_suffixes(models), models, strict=True):
            yield ComparedChecker(name + suffix, name, model)


def _asks_a_model(name: str) -> bool:
    return name in WITH_A_MODEL or (":" in name and takes_a_model(name))


def _label_suffixes(models: Sequence[Model]) -> list[str]:
    """What tells one checker's labels apart, for each model."""
    if len(models) == 1:
        return [""]
    names = [model.name for model in models]
    suffixes = []
    for number, name in enumerate(names, 1):
        if names.count(name) > 1:
            suffixes.append(f"@{name}#{number}")
        else:
            suffixes.append(f"@{name}")
    return suffixes


def _code_digest(name: str, models: Sequence[Model]) -> str | None:
    """Of the file of a user's checker, so that two versions do not share a study."""
    check = load_plug_in(name, models[0] if models else None).check
    code = getattr(check, "__code__", None)
    if not code:
        return None
    return file_digest(code.co_filename).hex()[:16]


def _survey(cases: str | os.PathLike[str]) -> tuple[int, str]:
    """How many there are, and a digest of them and of every file that they name."""
    is_stored = os.path.isfile(cases) or os.path.isdir(cases)
    if os.fspath(cases) == "-" or (os.path.exists(cases) and not is_stored):
        message = "the cases are read twice, so they must be in a file"
        raise InputError.of("usage", message)
    count = 0
    digest = hashlib.sha256()
    digest_of = lru_cache(maxsize=256)(file_digest)
    for case in read_cases(cases, domain_of_case):
        count += 1
        if isinstance(case.inputs, Verdict):
            continue
        for document in case.inputs:
            if document.text is None:
                digest.update(digest_of(document.name))
    digest.update(file_digest(os.fspath(cases)))
    return count, digest.hexdigest()[:16]
