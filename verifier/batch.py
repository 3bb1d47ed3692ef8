"""Many cases, in input order, on one core or several. Memory does not grow with their number."""

from collections import deque
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import islice

from .cases import Case
from .validation import Validator
from .verdict import Verdict

_CHUNK = 32


def validate_cases(
    cases: Iterable[Case], strict: bool = False, jobs: int = 1
) -> Iterator[tuple[Case, Verdict]]:
    if jobs > 1:
        return _in_parallel(iter(cases), strict, jobs)
    validator = Validator(strict)
    return ((case, _verdict(validator, case)) for case in cases)


def _verdict(validator: Validator, case: Case) -> Verdict:
    return case.inputs if isinstance(case.inputs, Verdict) else validator.check(*case.inputs)


@cache
def _workers_validator(strict: bool) -> Validator:
    return Validator(strict)


def _work(cases: list[Case], strict: bool) -> list[Verdict]:
    return [_verdict(_workers_validator(strict), case) for case in cases]


def _in_parallel(cases: Iterator[Case], strict: bool, jobs: int) -> Iterator[tuple[Case, Verdict]]:
    import signal
    from concurrent.futures import ProcessPoolExecutor

    # Ctrl-C reaches the workers too. They end at once, in silence, and the parent does the talking.
    pool = ProcessPoolExecutor(jobs, initializer=signal.signal, initargs=(signal.SIGINT, signal.SIG_DFL))
    try:
        chunks = iter(lambda: list(islice(cases, _CHUNK)), [])
        submitted = ((chunk, pool.submit(_work, chunk, strict)) for chunk in chunks)
        running = deque(islice(submitted, 2 * jobs))
        while running:
            chunk, future = running.popleft()
            running.extend(islice(submitted, 1))
            yield from zip(chunk, future.result(), strict=True)
    finally:
        pool.shutdown(cancel_futures=True)
