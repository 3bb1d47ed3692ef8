"""Many cases, in input order, on one core or several.

Memory does not grow with their number.
"""

import os
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache, partial
from itertools import chain

from planproof.verifier.batch.cases import Case
from planproof.verifier.finding import InputError
from planproof.verifier.validation.inputs import CachingValidator, Document, Options
from planproof.verifier.validation.verdict import Verdict

_CHUNK = 64
_ALONE = 2000
"""So many cases are done before other processes would have paid for their start."""
_SENDING = 0.0003
"""Seconds. A case that is quicker than this costs more to send away than to check."""


def validate_cases(
    cases: Iterable[Case],
    options: Options | None = None,
    jobs: int | None = 1,
    ray: str | None = None,
) -> Iterator[tuple[Case, Verdict]]:
    """With None for `jobs`, a long batch goes on to every core.

    `ray` is a cluster's address.
    """
    options = options or Options()
    rest = iter(cases)
    validator = CachingValidator(options)
    if ray is None and jobs in (1, None):
        started = time.perf_counter()
        for count, case in enumerate(rest, 1):
            yield case, verdict_on(case, validator)
            is_due = jobs is None and count % _ALONE == 0
            if is_due and time.perf_counter() - started > count * _SENDING:
                break
    if (first := next(rest, None)) is None:
        return
    from planproof.verifier.batch.workers import Workers, in_chunks, spread

    rest = chain([first], rest)
    if ray:
        rest = map(packed, rest)
    chunks = in_chunks(rest, _CHUNK)
    for chunk, verdicts in spread(partial(_work, options), chunks, Workers(jobs, ray)):
        yield from zip(chunk, verdicts, strict=True)


def verdict_on(case: Case, validator: CachingValidator) -> Verdict:
    if isinstance(case.inputs, Verdict):
        return case.inputs
    return validator.check(*case.inputs)


def packed(case: Case) -> Case:
    """With its files' texts, for another machine.

    A pack is more than one file, and stays a path.
    """
    if isinstance(case.inputs, Verdict):
        return case
    domain, problem, plan = map(_opened, case.inputs)
    return case._replace(inputs=(domain, problem, plan))


def _opened(document: Document) -> Document:
    if document.text is not None:
        return document
    folder, name = os.path.split(document.name)
    if name != "domain.pddl" or not os.path.exists(os.path.join(folder, "domain.toml")):
        with suppress(InputError):
            return Document(document.name, document.read())
    return document


@cache
def _workers_validator(options: Options) -> CachingValidator:
    return CachingValidator(options)


def _work(options: Options, cases: list[Case]) -> list[Verdict]:
    return [verdict_on(case, _workers_validator(options)) for case in cases]
