"""How many of ViLaIn's model-written problems the audit stops, knowing nothing of the true problem.

python benchmarks/vilain.py ../shared/data/vilain/generated.jsonl
"""

import argparse
import json
import shutil
import tempfile
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Any

from planproof.audit import GoalAudit, PlanAudit, ProblemAudit, Validator
from planproof.domains import Pack, broken_invariants, load_pack
from planproof.llm.task import Proposal, Task
from planproof.verifier import And, Finding, Problem, check_plan, read_plan, read_problem, read_text
from planproof.verifier.pddl.conditions import named_objects

CHECKERS = (ProblemAudit(), GoalAudit(), Validator(), PlanAudit())


def joined_pack(domain: Path) -> Pack:
    """Our domain.toml with ViLaIn's domain.pddl, which is not ours to ship."""
    with tempfile.TemporaryDirectory() as folder:
        shutil.copyfile(domain, Path(folder, "domain.pddl"))
        shutil.copyfile(
            Path(__file__).with_suffix("") / f"{domain.parent.name}.toml", Path(folder, "domain.toml")
        )
        return load_pack(folder)


def findings(task: Task, proposal: Proposal) -> list[Finding]:
    return [finding for checker in CHECKERS for finding in checker.check(task, proposal).findings]


def blind(pack: Pack) -> Task:
    nothing = Problem("photograph", pack.domain.name, {}, frozenset(), {}, And())
    return Task("", pack, nothing, facts="unmeasured")


def fault(pack: Pack, proposal: Proposal, truth: Problem) -> str:
    """Why a plan fails on the true problem."""
    names = {name for step in proposal.steps for name in step.args}
    if not names <= truth.objects.keys():
        return "other names"
    is_comparable = named_objects(proposal.goal) <= truth.objects.keys()
    if (
        is_comparable
        and not check_plan(pack.domain, replace(truth, goal=proposal.goal), proposal.steps).valid
    ):
        return "wrong facts"
    return (
        "wrong goal"
        if check_plan(pack.domain, replace(truth, goal=And()), proposal.steps).valid
        else "wrong facts"
    )


def measure(path: Path) -> dict[str, Any]:
    cases = [json.loads(line) for line in read_text(path).splitlines()]
    packs = {name: joined_pack(path.parent / name) for name in {case["domain"] for case in cases}}
    truths = {
        name: read_problem(read_text(path.parent / name), packs[domain].domain)
        for name, domain in {case["reference"]: case["domain"] for case in cases}.items()
    }
    groups: dict[str, dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    for case in (case for case in cases if case["valid_on_own"]):
        pack, truth = packs[case["domain"]], truths[case["reference"]]
        stated = read_problem(case["problem_text"], pack.domain)
        steps = tuple(read_plan(case["plan_text"], pack.domain, stated.objects).steps)
        proposal = Proposal(stated.goal, steps, False, "ViLaIn", stated=stated)
        found = findings(blind(pack), proposal)

        # From here on the true problem is used, to sort the outcomes and for the sanity check.
        group = groups["valid on both" if case["valid_on_reference"] else "valid only on its own problem"]
        outcome = "stopped" if found else "passed"
        group["plans"].update(["all", outcome])
        group[f"{outcome}, by domain"][pack.name] += 1
        group["stopped, by first finding"].update(finding.kind for finding in found[:1])
        group["stopped, by any finding"].update({f.details.get("invariant", f.kind) for f in found})
        if case["valid_on_reference"]:
            is_true = (stated.objects, stated.init) == (truth.objects, truth.init)
            group[f"{outcome}, by objects and facts"]["true" if is_true else "not the true ones"] += 1
        else:
            group[f"{outcome}, by fault"][fault(pack, proposal, truth)] += 1
            told = Task("", pack, truth, goal=truth.goal, facts="given")
            audited = any(each.check(told, proposal).findings for each in (ProblemAudit(), GoalAudit()))
            group["sanity check, true facts and goal given"].update(
                {"stopped": bool(findings(told, proposal)), "by the problem and goal audits alone": audited}
            )
    pack_of = {case["reference"]: packs[case["domain"]] for case in cases}
    rejected = [
        name
        for name, truth in truths.items()
        if broken_invariants(pack_of[name], truth)
        or GoalAudit().check(blind(pack_of[name]), Proposal(truth.goal, (), False, "", stated=truth)).findings
    ]
    return {"reference problems": {"all": len(truths), "rejected": rejected}, **groups}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path", type=Path, help="generated.jsonl, with the three domains' folders beside it")
    print(json.dumps(measure(parser.parse_args().path), indent=2, sort_keys=True))
