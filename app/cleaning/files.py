"""Clean a file of demonstrations. The file itself is never changed."""

import os
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from planproof.cleaning.cleaner import ROUNDS, Cleaned, Cleaner
from planproof.cleaning.demonstrations import Demonstration, read_demonstrations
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

    `critic` is the judge. Without a `method` it is `judge` with a model, `symbolic` with a problem, and else
    `rules`. `out` is a new file. If the model stops answering it is written all the same, with the rest as
    they were.
    """
    Limits(rounds=rounds)
    check_method(method, bool(model))
    if out is not None:
        check_new(out)
    read = read_demonstrations(demonstrations)
    shared = (
        None if domain is None else Document(os.fspath(domain_file(domain))),
        None if problem is None else Document(os.fspath(problem)),
    )
    proof_for = lru_cache(maxsize=32)(_proof)
    if shared[0]:
        proof_for(*shared)
    planner, judge = open_together([model, critic])

    def cleaned(each: Demonstration) -> Cleaned:
        try:
            if each.fault:
                raise InputError(each.fault)
            proof = proof_for(each.domain or shared[0], each.problem or shared[1])
            if proof:
                proof.need_one_step_a_line(each.lines)
            chosen = method or (
                "judge"
                if planner
                else "symbolic"
                if proof and proof.problem
                else "rules"
            )
            if chosen == "symbolic" and not (proof and proof.problem):
                fix = "give --domain and --problem, or use --method rules"
                raise InputError.of(
                    "no-problem",
                    "the method 'symbolic' needs a domain and a problem",
                    fix=fix,
                )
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
        message = f"{error.finding.message}\nthe first {len(results)} are cleaned in {os.fspath(out)}"
        raise type(error)(replace(error.finding, message=message)) from None
    finally:
        stopped = (
            Finding("not-reached", "the cleaning stopped before this demonstration"),
        )
        rest = [
            Cleaned(e.id, "unjudged", e.lines, e.lines, findings=stopped)
            for e in read.items[len(results) :]
        ]
        if out is not None and results:
            pairs = zip(read.items, (*results, *rest), strict=True)
            write_whole(
                Path(out),
                read.text_of([each.rewritten(r.lines, _note(r)) for each, r in pairs]),
            )
    return results


def _note(result: Cleaned) -> dict[str, object]:
    return {
        key: value
        for key, value in result.to_json().items()
        if key not in ("id", "steps")
    }


def check_method(method: str | None, has_model: bool) -> None:
    if method not in (None, *METHODS):
        raise InputError.of(
            "bad-option",
            f"there is no method {method!r}",
            fix=did_you_mean(method, METHODS, "methods"),
        )
    if method and has_model != (method == "judge"):
        what, fix = (
            ("asks no", "leave out --model")
            if has_model
            else ("needs a", "add --model")
        )
        raise InputError.of(
            "bad-option" if has_model else "no-model",
            f"the method {method!r} {what} model",
            fix=fix,
        )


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
