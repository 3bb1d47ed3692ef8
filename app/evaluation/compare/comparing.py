"""Set checkers on a file of cases, and report how each did."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from functools import lru_cache

from planproof.evaluation.compare.checkers import NAMES, WITH_A_MODEL
from planproof.evaluation.compare.counts import ComparisonCounts
from planproof.evaluation.compare.digests import file_digest
from planproof.evaluation.compare.judging import Entrant, Judging, Unit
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
    *(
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
    ),
    *(
        "reason",
        "right_step",
        "right_reason",
        "seconds",
        "prompt_tokens",
        "completion_tokens",
        "said",
        "failed",
    ),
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
    """Each checker that asks a model is run with each of the `models`. One of your own is `module:Class`.

    `sample` takes so many cases, by the `seed`. With `out`, the same call goes on where it was stopped.
    """
    pace = pace or Pace()
    opened = [each for each in open_together(models) if each]
    entrants = tuple(
        _entrants(
            list(dict.fromkeys([checkers] if isinstance(checkers, str) else checkers)),
            opened,
        )
    )
    count, digest = _survey(cases)
    chosen, labels = sampled(count, sample, seed), [each.label for each in entrants]
    settings = {
        "command": "compare",
        "cases": digest,
        "checkers": labels,
        "models": [*map(identity, opened)],
    }
    settings |= {} if len(chosen) == count else {"sample": sample, "seed": seed}  # type: ignore[dict-item]
    if own := {
        name: _code_digest(name, opened)
        for name in sorted({e.checker for e in entrants if ":" in e.checker})
    }:
        settings["code"] = own  # type: ignore[assignment]
    units = (
        Unit(number, packed(case) if pace.ray else case, index)
        for number, case in enumerate(read_cases(cases, domain_of_case))
        if number in chosen
        for index in range(len(entrants))
    )
    judging, name = Judging(entrants, digest), os.path.basename(cases)
    with Store(out, settings, len(chosen) * len(entrants)) as store:
        workers, chunk = pace.workers(opened), 1 if opened else _CHUNK
        rows = run_study(
            judging, units, judging.label, store, workers, pace.progress, chunk
        )
        tally = ComparisonCounts(labels, copied(rows, store.out, _COLUMNS))
        if tally.cases["unusable"] == len(chosen):
            raise InputError.of(
                "bad-case",
                f"no case can be used. The first is {tally.first_unusable}",
                cases,
            )
        records = tally.records.values()
        if all(
            each.sums["skipped"] == len(chosen) - tally.cases["unusable"]
            for each in records
        ):
            why = next(iter(records)).why_skipped
            raise InputError.of(
                "bad-case",
                f"no checker could be put to any case. For the first, {why}",
                cases,
            )
        name = (
            name
            if len(chosen) == count
            else f"the {count} in {name}, drawn with seed {seed}"
        )
        return written(report_of(tally, name), store.out, store.notes)


def _entrants(names: Sequence[str], models: Sequence[Model]) -> Iterator[Entrant]:
    if not names:
        raise InputError.of(
            "usage",
            "there is no checker",
            fix=f"add --checker, with any of {', '.join(NAMES)}",
        )
    for name in names:
        if name not in NAMES and ":" not in name:
            raise InputError.of(
                "bad-option",
                f"there is no checker {name!r}",
                fix=did_you_mean(name, NAMES, "checkers"),
            )
        if name in WITH_A_MODEL and not models:
            raise InputError.of(
                "no-model", f"the checker {name!r} needs a model", fix="add --model"
            )
        if ":" in name:
            load_plug_in(name, models[0] if models else None)
    asking = [
        name
        for name in names
        if name in WITH_A_MODEL or (":" in name and takes_a_model(name))
    ]
    if models and not asking:
        raise InputError.of(
            "bad-option", "none of these checkers asks a model", fix="leave out --model"
        )
    spelt = [model.name for model in models]
    tags = [
        f"@{each}#{n}" if spelt.count(each) > 1 else f"@{each}"
        for n, each in enumerate(spelt, 1)
    ]
    for name in names:
        if name not in asking or not models:
            yield Entrant(name, name)
        else:
            yield from (
                Entrant(name + tag * (len(models) > 1), name, m)
                for tag, m in zip(tags, models, strict=True)
            )


def _code_digest(name: str, models: Sequence[Model]) -> str | None:
    """Of the file that defines a checker of the user's, so that two versions of it do not share a study."""
    check = load_plug_in(name, models[0] if models else None).check
    code = getattr(check, "__code__", None)
    return file_digest(code.co_filename).hex()[:16] if code else None


def _survey(cases: str | os.PathLike[str]) -> tuple[int, str]:
    """How many there are, and a digest of them and of every file that they name."""
    if os.fspath(cases) == "-" or (
        os.path.exists(cases) and not (os.path.isfile(cases) or os.path.isdir(cases))
    ):
        raise InputError.of(
            "usage", "the cases are read twice, so they must be in a file"
        )
    count, digest, digest_of = 0, hashlib.sha256(), lru_cache(maxsize=256)(file_digest)
    for case in read_cases(cases, domain_of_case):
        count += 1
        for document in () if isinstance(case.inputs, Verdict) else case.inputs:
            digest.update(
                b"" if document.text is not None else digest_of(document.name)
            )
    digest.update(file_digest(os.fspath(cases)))
    return count, digest.hexdigest()[:16]
