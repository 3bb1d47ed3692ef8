"""Clean a file of demonstrations. The file itself is never changed."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from planproof.cleaning.cleaner import ROUNDS, Cleaned, Cleaner
from planproof.cleaning.demonstrations import (
    Demonstration,
    Demonstrations,
    read_demonstrations,
)
from planproof.cleaning.proof import Proof
from planproof.domains import domain_file
from planproof.domains.loader import pack_in
from planproof.llm.model import Model, open_together
from planproof.settings import Limits
from planproof.verifier import Finding, InputError, read_problem
from planproof.verifier.files.writing import check_new, write_whole
from planproof.verifier.finding import did_you_mean
from planproof.verifier.planning.features import timing
from planproof.verifier.validation.inputs import Document

METHODS = ("judge", "rules", "symbolic")
File = str | os.PathLike[str]


def clean(
    demonstrations: File,
    *,
    method: str | None = None,
    model: Model | str | None = None,
    critic: Model | str | None = None,
    domain: File | None = None,
    problem: File | None = None,
    instruction: str = "",
    rounds: int = ROUNDS,
    keep_recoveries: bool = True,
    out: File | None = None,
    on_result: Callable[[Cleaned], object] = lambda _: None,
) -> list[Cleaned]:
    """`domain`, `problem` and `instruction` stand for those that a demonstration lacks.

    `critic` is the judge. Without a `method` it is `judge` with a model, `symbolic`
    with a problem, and else `rules`. `out` is a new file. If the model stops answering
    it is written all the same, with the rest as they were.
    """
    Limits(rounds=rounds)
    check_method(method, bool(model))
    if out is not None:
        check_new(out)
    read = read_demonstrations(demonstrations)
    shared_domain = shared_problem = None
    if domain is not None:
        shared_domain = Document(os.fspath(domain_file(domain)))
    if problem is not None:
        shared_problem = Document(os.fspath(problem))
    proof_for = lru_cache(maxsize=32)(_proof)
    if shared_domain:
        proof_for(shared_domain, shared_problem)
    planner, judge = open_together([model, critic])

    def cleaned(each: Demonstration) -> Cleaned:
        try:
            if each.fault:
                raise InputError(each.fault)
            proof = proof_for(
                each.domain or shared_domain, each.problem or shared_problem
            )
            if proof:
                proof.need_one_step_a_line(each.lines)
            chosen = _method_for(method, bool(planner), bool(proof and proof.problem))
        except InputError as error:
            return Cleaned(
                each.id, "error", each.lines, each.lines, findings=(error.finding,)
            )
        each = replace(each, instruction=each.instruction or instruction)
        return Cleaner(each, chosen, proof, planner, judge, keep_recoveries).clean(
            rounds
        )

    results: list[Cleaned] = []
    try:
        for each in read.items:
            results.append(cleaned(each))
            on_result(results[-1])
    except InputError as error:
        if out is None or not results:
            raise
        message = (
            f"{error.finding.message}\n"
            f"the first {len(results)} are cleaned in {os.fspath(out)}"
        )
        raise type(error)(replace(error.finding, message=message)) from None
    finally:
        if out is not None and results:
            _write(Path(out), read, results)
    return results


def _method_for(asked: str | None, has_model: bool, has_problem: bool) -> str:
    if asked == "symbolic" and not has_problem:
        message = "the method 'symbolic' needs a domain and a problem"
        fix = "give --domain and --problem, or use --method rules"
        raise InputError.of("no-problem", message, fix=fix)
    if asked:
        return asked
    if has_model:
        return "judge"
    if has_problem:
        return "symbolic"
    return "rules"


def _write(out: Path, read: Demonstrations, results: Sequence[Cleaned]) -> None:
    """Those beyond the `results` are written as they were."""
    stopped = Finding("not-reached", "the cleaning stopped before this demonstration")
    records = []
    for index, each in enumerate(read.items):
        if index < len(results):
            result = results[index]
        else:
            result = Cleaned(
                each.id, "unjudged", each.lines, each.lines, findings=(stopped,)
            )
        note = result.to_json()
        del note["id"], note["steps"]
        records.append(each.rewritten(result.lines, note))
    write_whole(out, read.text_of(records))


def check_method(method: str | None, has_model: bool) -> None:
    if method not in (None, *METHODS):
        raise InputError.of(
            "bad-option",
            f"there is no method {method!r}",
            fix=did_you_mean(method, METHODS, "methods"),
        )
    if method == "judge" and not has_model:
        message = f"the method {method!r} needs a model"
        raise InputError.of("no-model", message, fix="add --model")
    if method and method != "judge" and has_model:
        message = f"the method {method!r} asks no model"
        raise InputError.of("bad-option", message, fix="leave out --model")


def _proof(domain: Document | None, problem: Document | None) -> Proof | None:
    if domain is None:
        if problem:
            raise InputError.of(
                "no-domain", "a problem needs its domain", fix="add --domain"
            )
        return None
    pack = pack_in(domain)
    task = problem and read_problem(problem.read(), pack.domain, problem.name)
    if task and (feature := timing(pack.domain, task)):
        raise InputError.of(
            "unsupported",
            f"cleaning takes steps without times, and this task has {feature}",
        )
    return Proof(pack, task)
