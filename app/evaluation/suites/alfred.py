"""Subgoals and symbolic success on ALFRED's tasks."""

from collections.abc import Iterable, Mapping, Sequence

from planproof.domains import load_pack
from planproof.evaluation.suites import papers
from planproof.evaluation.suites.alfred_problems import (
    KINDS,
    AlfredTask,
    read_alfred_tasks,
)
from planproof.evaluation.suites.suite import (
    MethodSpec,
    Suite,
    SuiteCase,
    SuiteOptions,
    last_words,
    numbered,
    share,
)
from planproof.llm.papers.tiger.legs import goal_of, plan_in_turn, targets
from planproof.llm.papers.tiger.subgoals import grounded
from planproof.llm.task import Task
from planproof.methods.evaluator import decide
from planproof.report.study.tables import Row, Table
from planproof.verifier import And, Finding, Step, check_plan
from planproof.verifier.frozen import replace
from planproof.verifier.pddl.conditions import conjuncts

_TRUE = "the true subgoals, no model"


class Alfred(Suite):
    title = "ALFRED's tasks in the household pack"
    notes = (
        "This is symbolic, and not the THOR simulator: every object is known, and no"
        " step can fail.",
        "A method gets the first of each task's instructions, and no goal. Its"
        " plan is validated on ALFRED's goal.",
    )

    def __init__(self, options: SuiteOptions) -> None:
        options.refuse("trials", "robot", "cell")
        self._data = options.need_data("ALFRED's tasks")
        self._rounds = options.rounds

    def method_specs(self, options: SuiteOptions) -> Sequence[MethodSpec]:
        if options.model or options.methods or options.choice.get("proposer"):
            return [*options.method_specs("tiger"), MethodSpec(_TRUE)]
        return [MethodSpec(_TRUE)]

    def items(self) -> Sequence[SuiteCase]:
        return [SuiteCase(task.id, task) for task in read_alfred_tasks(self._data)]

    def work(self, case: AlfredTask, spec: MethodSpec) -> Row:
        pack = load_pack("household")
        instruction = case.instructions[0]
        row: Row = {"kind": case.kind, "task": instruction}
        problem = case.problem(pack)
        wanted = targets(pack, problem, grounded(case.subgoals, case.members))
        if isinstance(wanted, Finding):
            return row | _unplanned("inexpressible") | {"why": wanted.message}

        true = goal_of(wanted)
        steps: list[Step] = []
        if spec.label == _TRUE:
            goal = true
            legs = plan_in_turn(pack, replace(problem, goal=true), wanted)
            if not isinstance(legs, Finding):
                for leg in legs:
                    steps += leg.steps
            row["plan"] = numbered(steps)
        else:
            method = spec.method()
            task = Task(instruction, pack, replace(problem, goal=And()), facts="given")
            revision = decide(method, task, self._rounds or method.rounds)
            row |= last_words(revision)
            if revision.accepted is None:
                return row | _unplanned("abstained")
            goal = revision.accepted.goal
            steps += revision.accepted.steps

        verdict = check_plan(pack.domain, problem, steps)
        why = [f"its goal: {goal}", f"the true one: {true}"]
        why += [finding.message for finding in verdict.findings]
        return row | {
            "outcome": verdict.verdict,
            "subgoals": set(conjuncts(goal)) == set(conjuncts(true)),
            "success": verdict.valid,
            "why": "\n".join(why),
        }

    def tables(self, rows: Mapping[str, Sequence[Row]]) -> Iterable[Table]:
        overall = []
        by_kind = []
        for label, own in rows.items():
            abstained = share(own, lambda row: row["outcome"] == "abstained")
            overall.append((label, share(own, "subgoals"), share(own), abstained))
            for kind in KINDS.values():
                success = share(own, kind=kind)
                if success.whole:
                    by_kind.append((label, kind, success))
        shares = ("right subgoals", "success", "abstained")
        note = "The subgoals are right if those that last are exactly the true ones."
        yield Table("Subgoals and success", ("method", *shares), overall, note, shares)
        columns = ("method", "type", "success")
        yield Table("By type of task", columns, by_kind, plotted=["success"])
        yield papers.ALFRED


def _unplanned(outcome: str) -> Row:
    return {"outcome": outcome, "subgoals": False, "success": False}
