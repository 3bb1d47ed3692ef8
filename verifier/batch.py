"""Many cases, in input order, on one core or several. Memory does not grow with their number."""

from collections import deque
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import islice

from .cases import Case
from .validation import Options, Validator
from .verdict import Verdict

_CHUNK = 32


def validate_cases(
    cases: Iterable[Case], options: Options | None = None, jobs: int = 1
) -> Iterator[tuple[Case, Verdict]]:
    options = options or Options()
    if jobs > 1:
        return _in_parallel(iter(cases), options, jobs)
    validator = Validator(options)
    return ((case, _verdict(validator, case)) for case in cases)


def _verdict(validator: Validator, case: Case) -> Verdict:
    return case.inputs if isinstance(case.inputs, Verdict) else validator.check(*case.inputs)


@cache
def _workers_validator(options: Options) -> Validator:
    return Validator(options)


def _work(cases: list[Case], options: Options) -> list[Verdict]:
    return [_verdict(_workers_validator(options), case) for case in cases]


def _in_parallel(cases: Iterator[Case], options: Options, jobs: int) -> Iterator[tuple[Case, Verdict]]:
    import signal
    from concurrent.futures import ProcessPoolExecutor

    # Ctrl-C reaches the workers too. They end at once, in silence, and the parent does the talking.
    pool = ProcessPoolExecutor(jobs, initializer=signal.signal, initargs=(signal.SIGINT, signal.SIG_DFL))
    try:
        chunks = iter(lambda: list(islice(cases, _CHUNK)), [])
        submitted = ((chunk, pool.submit(_work, chunk, options)) for chunk in chunks)
        running = deque(islice(submitted, 2 * jobs))
        while running:
            chunk, future = running.popleft()
            running.extend(islice(submitted, 1))
            yield from zip(chunk, future.result(), strict=True)
    finally:
        pool.shutdown(cancel_futures=True)
