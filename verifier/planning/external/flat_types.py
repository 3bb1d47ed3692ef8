"""A task without subtypes, which Tamer lacks, or `either`, which unified-planning does.

What those said, a static predicate says instead.
"""

from collections.abc import Mapping
from dataclasses import replace

from planproof.verifier.pddl.conditions import And, Atom, Condition, Fact, Parameter
from planproof.verifier.pddl.domain import Domain, Signature
from planproof.verifier.pddl.problem import Problem
from planproof.verifier.semantics.task import PlanningTask

Types = tuple[str, ...]


def has_unions(domain: Domain) -> bool:
    """Whether a parameter has an `either` type, or a type has several parents."""
    unions = [*domain.types.values(), *_parameter_types(domain)]
    return any(len(types) > 1 for types in unions)


def flat_types(domain: Domain, problem: Problem) -> tuple[Domain, Problem]:
    """The same plans are valid.

    Quantified variables are not rewritten, so the task must have none.
    """
    is_flat = all(set(parents) <= {"object"} for parents in domain.types.values())
    if is_flat and not has_unions(domain):
        return domain, problem
    flattening = _Flattening(PlanningTask(domain, problem))
    return flattening.domain(), flattening.problem()


def _parameter_types(domain: Domain) -> set[Types]:
    found: set[Types] = set()
    for table in (domain.all_actions, domain.predicates, domain.functions):
        for item in table.values():
            found.update(parameter.types for parameter in item.parameters)
    return found


class _Flattening:
    def __init__(self, task: PlanningTask) -> None:
        self._task = task
        domain = task.domain
        tops = [
            name for name, parents in domain.types.items() if set(parents) == {"object"}
        ]
        used = _parameter_types(domain) | {(kind,) for kind in task.objects.values()}
        above: dict[Types, set[str]] = {}
        for types in used:
            above[types] = set()
            for name in types:
                above[types].update(top for top in tops if domain.is_subtype(name, top))

        # Keeping the topmost types keeps grounding small. That works if everything
        # belongs to exactly one of them.
        if all(len(found) == 1 for found in above.values()):
            self._kept = tops
            self._flat = {types: min(found) for types, found in above.items()}
        else:
            self._kept = []
            self._flat = dict.fromkeys(used, "object")
        self._tests: dict[Types, str] = {}
        """The static predicate that stands for each type that is lost."""
        for number, types in enumerate(sorted(used)):
            if types != (self._flat[types],):
                self._tests[types] = f"planproof-type-{number}"

    def domain(self) -> Domain:
        domain = self._task.domain
        predicates = self._signatures(domain.predicates)
        for types, name in self._tests.items():
            predicates[name] = Signature(name, self._widened((Parameter("?x", types),)))
        actions = {}
        for name, action in domain.actions.items():
            actions[name] = replace(
                action,
                parameters=self._widened(action.parameters),
                precondition=self._guarded(action.parameters, action.precondition),
            )
        durative_actions = {}
        for name, durative in domain.durative_actions.items():
            start = self._guarded(durative.parameters, durative.condition.start)
            durative_actions[name] = replace(
                durative,
                parameters=self._widened(durative.parameters),
                condition=durative.condition._replace(start=start),
            )
        return replace(
            domain,
            types={"object": (), **dict.fromkeys(self._kept, ("object",))},
            constants=self._objects(domain.constants),
            predicates=predicates,
            functions=self._signatures(domain.functions),
            actions=actions,
            durative_actions=durative_actions,
        )

    def problem(self) -> Problem:
        problem = self._task.problem
        facts: set[Fact] = set()
        for types, test in self._tests.items():
            facts.update((test, name) for name in self._task.members(types))
        objects = self._objects(problem.objects)
        return replace(problem, objects=objects, init=problem.init | facts)

    def _objects(self, objects: Mapping[str, str]) -> dict[str, str]:
        return {name: self._flat[kind,] for name, kind in objects.items()}

    def _signatures(self, signatures: Mapping[str, Signature]) -> dict[str, Signature]:
        return {
            name: Signature(name, self._widened(signature.parameters))
            for name, signature in signatures.items()
        }

    def _widened(self, parameters: tuple[Parameter, ...]) -> tuple[Parameter, ...]:
        return tuple(
            Parameter(each.name, (self._flat[each.types],)) for each in parameters
        )

    def _guarded(
        self, parameters: tuple[Parameter, ...], condition: Condition
    ) -> Condition:
        tests = []
        for parameter in parameters:
            if parameter.types in self._tests:
                tests.append(Atom(self._tests[parameter.types], (parameter.name,)))
        return And((*tests, condition))
