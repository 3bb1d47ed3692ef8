"""A task without subtypes, which Tamer lacks, or `either`, which unified-planning lacks.

What those said, a static predicate says instead.
"""

from dataclasses import replace

from planproof.verifier.pddl.conditions import And, Atom, Condition, Parameter
from planproof.verifier.pddl.domain import Domain, Signature
from planproof.verifier.pddl.problem import Problem
from planproof.verifier.semantics.task import PlanningTask


def has_unions(domain: Domain) -> bool:
    """Whether a parameter has an `either` type, or a type has several parents."""
    declared = [
        *domain.all_actions.values(),
        *domain.predicates.values(),
        *domain.functions.values(),
    ]
    unions = [
        *domain.types.values(),
        *(p.types for item in declared for p in item.parameters),
    ]
    return any(len(types) > 1 for types in unions)


def flat_types(domain: Domain, problem: Problem) -> tuple[Domain, Problem]:
    """The same plans are valid. Quantified variables are not rewritten, so the task must have none."""
    if not has_unions(domain) and all(
        set(parents) <= {"object"} for parents in domain.types.values()
    ):
        return domain, problem
    task = PlanningTask(domain, problem)
    tops = [
        name for name, parents in domain.types.items() if set(parents) == {"object"}
    ]

    def tops_of(types: tuple[str, ...]) -> set[str]:
        return {top for name in types for top in tops if domain.is_subtype(name, top)}

    # Keeping the topmost types keeps grounding small. That works if nothing belongs to two of them, or none.
    declared = [
        *domain.all_actions.values(),
        *domain.predicates.values(),
        *domain.functions.values(),
    ]
    used = {p.types for item in declared for p in item.parameters} | {
        (t,) for t in task.objects.values()
    }
    separate = all(len(tops_of(types)) == 1 for types in used)
    flat = {types: min(tops_of(types)) if separate else "object" for types in used}
    tests = {
        types: f"planproof-type-{n}"
        for n, types in enumerate(sorted(used))
        if types != (flat[types],)
    }

    def widened(parameters: tuple[Parameter, ...]) -> tuple[Parameter, ...]:
        return tuple(Parameter(p.name, (flat[p.types],)) for p in parameters)

    def guarded(parameters: tuple[Parameter, ...], condition: Condition) -> Condition:
        return And(
            (
                *(
                    Atom(tests[p.types], (p.name,))
                    for p in parameters
                    if p.types in tests
                ),
                condition,
            )
        )

    predicates = {
        name: Signature(name, widened(s.parameters))
        for name, s in domain.predicates.items()
    }
    predicates |= {
        name: Signature(name, widened((Parameter("?x", types),)))
        for types, name in tests.items()
    }
    flat_domain = replace(
        domain,
        types={"object": (), **dict.fromkeys(tops if separate else (), ("object",))},
        constants={name: flat[kind,] for name, kind in domain.constants.items()},
        predicates=predicates,
        functions={
            name: Signature(name, widened(s.parameters))
            for name, s in domain.functions.items()
        },
        actions={
            name: replace(
                a,
                parameters=widened(a.parameters),
                precondition=guarded(a.parameters, a.precondition),
            )
            for name, a in domain.actions.items()
        },
        durative_actions={
            name: replace(
                a,
                parameters=widened(a.parameters),
                condition=a.condition._replace(
                    start=guarded(a.parameters, a.condition.start)
                ),
            )
            for name, a in domain.durative_actions.items()
        },
    )
    facts = {
        (test, name) for types, test in tests.items() for name in task.members(types)
    }
    objects = {name: flat[kind,] for name, kind in problem.objects.items()}
    return flat_domain, replace(problem, objects=objects, init=problem.init | facts)
