"""Subgoals and symbolic success on ALFRED's tasks."""

from collections.abc import Iterable, Mapping, Sequence

from planproof.domains import load_pack
from planproof.evaluation.suites import papers
from planproof.evaluation.suites.alfred_problems import KINDS, Chore, read_chores
from planproof.evaluation.suites.suite import (
    Contender,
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
from planproof.verifier import And, Finding, check_plan
from planproof.verifier.pddl.conditions import conjuncts
from planproof.verifier.record import replace

_TRUE = "the true subgoals, no model"


class Alfred:
    title = "ALFRED's tasks in the household pack"
    notes = (
        "This is symbolic, and not the THOR simulator: every object is known, and no step can fail.",
        "A method gets the first of each task's instructions, and no goal. Its"
        " plan is validated on ALFRED's goal.",
    )

    def __init__(self, wishes: SuiteOptions) -> None:
        wishes.refuse("trials", "robot", "cell")
        self._data, self._rounds = wishes.need_data("ALFRED's tasks"), wishes.rounds

    def contenders(self, wishes: SuiteOptions) -> Sequence[Contender]:
        has_method = wishes.model or wishes.methods or wishes.choice.get("proposer")
        return [*(wishes.contenders("tiger") if has_method else ()), Contender(_TRUE)]

    def items(self) -> Sequence[SuiteCase]:
        return [SuiteCase(chore.id, chore) for chore in read_chores(self._data)]

    def work(self, case: Chore, contender: Contender) -> Row:
        pack, row = (
            load_pack("household"),
            {"kind": case.kind, "task": case.instructions[0]},
        )
        problem = case.problem(pack)
        wanted = targets(pack, problem, grounded(case.subgoals, case.members))
        if isinstance(wanted, Finding):
            return row | {
                "outcome": "inexpressible",
                "subgoals": False,
                "success": False,
                "why": wanted.message,
            }
        true = goal_of(wanted)
        if contender.label == _TRUE:
            legs = plan_in_turn(pack, replace(problem, goal=true), wanted)
            goal, steps = (
                true,
                ()
                if isinstance(legs, Finding)
                else tuple(step for leg in legs for step in leg.steps),
            )
            row["plan"] = numbered(steps)
        else:
            method, task = (
                contender.method(),
                Task(
                    case.instructions[0],
                    pack,
                    replace(problem, goal=And()),
                    facts="given",
                ),
            )
            revision = decide(method, task, self._rounds or method.rounds)
            row |= last_words(revision)
            if revision.accepted is None:
                return row | {
                    "outcome": "abstained",
                    "subgoals": False,
                    "success": False,
                }
            goal, steps = revision.accepted.goal, revision.accepted.steps
        verdict = check_plan(pack.domain, problem, steps)
        return row | {
            "outcome": verdict.verdict,
            "subgoals": set(conjuncts(goal)) == set(conjuncts(true)),
            "success": verdict.valid,
            "why": "\n".join(
                [
                    f"its goal: {goal}",
                    f"the true one: {true}",
                    *(f.message for f in verdict.findings),
                ]
            ),
        }

    def tables(self, rows: Mapping[str, Sequence[Row]]) -> Iterable[Table]:
        columns = ("right subgoals", "success", "abstained")
        yield Table(
            "Subgoals and success",
            ("method", *columns),
            [
                (
                    label,
                    share(r, "subgoals"),
                    share(r),
                    share(r, lambda row: row["outcome"] == "abstained"),
                )
                for label, r in rows.items()
            ],
            "The subgoals are right if those that last are exactly the true ones.",
            columns,
        )
        kinds = [
            (label, kind, share(r, kind=kind))
            for label, r in rows.items()
            for kind in KINDS.values()
        ]
        yield Table(
            "By type of task",
            ("method", "type", "success"),
            [each for each in kinds if each[2].whole],
            plotted=["success"],
        )
        yield papers.ALFRED
