"""The arguments DOMAIN PROBLEM [PLAN], for the commands that work on one task."""

import argparse
import sys

from planproof.domains.locate import domain_file_name
from planproof.validation import pack_phrases
from planproof.verifier import (
    Domain,
    Problem,
    read_domain,
    read_plan,
    read_problem,
    read_text,
    render,
)
from planproof.verifier.files.text import decode
from planproof.verifier.pddl.plan import Plan


def add_task_arguments(parser: argparse.ArgumentParser, plan: bool) -> None:
    add = parser.add_argument
    add(
        "domain",
        metavar="DOMAIN",
        help="a PDDL file, a pack's folder or a built-in pack's name",
    )
    add("problem", metavar="PROBLEM", help="a PDDL file")
    if plan:
        add("plan", metavar="PLAN", help="a file of steps, or - for standard input")
        add(
            "--extract",
            metavar="last|tag:NAME",
            help="which plan to take from a reply that has several",
        )
    else:
        parser.set_defaults(plan=None)


def load_task(args: argparse.Namespace) -> tuple[Domain, Problem, Plan | None]:
    """Raises `InputError` for a file that cannot be used.

    The readers' remarks go to standard error.
    """
    path = domain_file_name(args.domain)
    domain = read_domain(read_text(path), path)
    problem = read_problem(read_text(args.problem), domain, args.problem)
    remarks = [*domain.warnings, *problem.warnings]
    plan = None
    if args.plan is not None:
        plan = _plan(args, path, domain, problem)
    if plan:
        remarks += plan.notes
    for finding in remarks:
        print(render(finding), file=sys.stderr)
    return domain, problem, plan


def _plan(
    args: argparse.Namespace, domain_path: str, domain: Domain, problem: Problem
) -> Plan:
    if args.plan == "-":
        name = "<stdin>"
        text = decode(sys.stdin.buffer.read(), name)
    else:
        name = args.plan
        text = read_text(name)
    objects = {**domain.constants, **problem.objects}
    return read_plan(
        text,
        domain,
        objects,
        name,
        extract=args.extract,
        phrases=pack_phrases(domain_path),
    )
