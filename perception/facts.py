"""Turn a scene into a PDDL problem, through the measurements that a pack names."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from planproof.domains import FactSpec, Pack
from planproof.domains.bindings import BY_MODEL
from planproof.domains.given import groundings
from planproof.domains.user_code import Unusable
from planproof.perception.frame import Frame
from planproof.perception.measurements import FOR_THE_GOAL, FUNCTIONS, PREDICATES
from planproof.perception.own_measures import Observation, is_own, own_measure, reading
from planproof.perception.scene import Scene
from planproof.perception.subject import Asked, Subject
from planproof.perception.workspace import Workspace
from planproof.verifier import And, Condition, Fact, InputError, Or, Problem, Signature
from planproof.verifier.finding import suggest
from planproof.verifier.grounding.grounder import goal_facts


def check_measurable(pack: Pack) -> None:
    """Refuse a pack whose facts cannot be measured, before anything moves."""
    if not pack.categories or not pack.object_types:
        message = f"the pack {pack.name!r} does not say what its objects look like"
        raise InputError.of(
            "bad-pack",
            message,
            fix="give its domain.toml [objects] and [categories], as in tabletop",
        )
    for specs, signatures, known in (
        (pack.predicates, pack.domain.predicates, PREDICATES),
        (pack.functions, pack.domain.functions, FUNCTIONS),
    ):
        for name, spec in specs.items():
            if spec.measure and is_own(spec.measure):
                _own_measure(pack, signatures[name], spec)
            elif spec.measure == BY_MODEL and name in pack.predicates:
                continue
            elif spec.measure:
                _check_binding(pack, signatures[name], spec.measure, known)
            elif spec.source == "measured":
                message = (
                    f"the pack {pack.name!r} calls {name!r} measured, "
                    "but names no measurement for it"
                )
                raise InputError.of(
                    "bad-pack",
                    message,
                    fix="give it a `measure`, or run it with --problem",
                )


def _own_measure(
    pack: Pack, signature: Signature, spec: FactSpec
) -> Callable[..., Any]:
    try:
        return own_measure(spec, len(signature.parameters))
    except Unusable as fault:
        bound = (
            f"the pack {pack.name!r} measures {signature.name!r} by {spec.measure!r}"
        )
        raise InputError.of(
            "bad-pack", f"{bound}, which cannot be used: {fault}", fix=fault.fix
        ) from fault


def _check_binding(
    pack: Pack, signature: Signature, measure: str, known: Mapping[str, tuple[int, Any]]
) -> None:
    bound = f"the pack {pack.name!r} measures {signature.name!r} by {measure!r}"
    if measure not in known:
        near = suggest(measure, known)
        fix = f"the measurements are {', '.join(known)}"
        if near:
            fix = f"did you mean {near!r}?"
        raise InputError.of("bad-pack", f"{bound}, which does not exist", fix=fix)
    if known[measure][0] != len(signature.parameters):
        raise InputError.of(
            "bad-pack", f"{bound}, which takes {known[measure][0]} arguments"
        )


def measure(
    scene: Scene, pack: Pack, workspace: Workspace, frames: Sequence[Frame] = ()
) -> Problem:
    """The scene's objects and measured facts, with an empty goal."""
    domain = pack.domain
    objects = {}
    for thing in scene.objects:
        kind = "container" if thing.holds else "item"
        objects[thing.name] = pack.object_types[kind]
    subject = Subject(scene, workspace, pack.categories)
    true: set[Fact] = set()
    unknown: set[Fact] = set()
    for name, spec in pack.predicates.items():
        if spec.measure not in PREDICATES:
            continue
        for arguments, truth in PREDICATES[spec.measure][1](subject):
            slots = domain.predicates[name].parameters
            pairs = list(zip(arguments, slots, strict=True))
            # A colour or category that the domain has no constant for becomes an
            # object.
            objects |= {
                word: slot.type
                for word, slot in pairs
                if word not in objects and word not in domain.constants
            }
            if truth is False:
                continue
            types = {**domain.constants, **objects}
            if not all(domain.fits(types[word], slot) for word, slot in pairs):
                continue
            if truth:
                true.add((name, *arguments))
            else:
                unknown.add((name, *arguments))
    values = dict(_values(subject, pack))
    problem = Problem(
        "scene",
        domain.name,
        objects,
        frozenset(true),
        values,
        And(()),
        frozenset(unknown),
    )
    return _with_own_measures(problem, pack, Observation(scene, tuple(frames)))


def _with_own_measures(
    problem: Problem, pack: Pack, observation: Observation
) -> Problem:
    """What is left to the model is unknown until it has been asked."""
    true = set(problem.init)
    values = dict(problem.values)
    unknown = set(problem.unknown)
    signatures = {**pack.domain.predicates, **pack.domain.functions}
    for name, spec in {**pack.predicates, **pack.functions}.items():
        if spec.measure == BY_MODEL:
            unknown.update(groundings(pack, problem, [name]))
        elif spec.measure and is_own(spec.measure):
            function = _own_measure(pack, signatures[name], spec)
            is_number = name in pack.functions
            for fact in groundings(pack, problem, [name]):
                value = reading(function, fact, observation, is_number)
                if value is None:
                    unknown.add(fact)
                elif is_number:
                    values[fact] = value
                elif value:
                    true.add(fact)
    return replace(
        problem, init=frozenset(true), values=values, unknown=frozenset(unknown)
    )


def with_goal(
    problem: Problem, goal: Condition, scene: Scene, pack: Pack, workspace: Workspace
) -> Problem:
    """The problem with a goal, and with what is measured for that goal.

    That is its relations, and the room for the items that it is about.
    """
    problem = replace(problem, goal=goal)
    wanted = wanted_facts(pack, problem)
    subject = Subject(
        scene, workspace, pack.categories, wanted, by_measure(pack, wanted)
    )
    true = set(problem.init)
    for name, spec in pack.predicates.items():
        if spec.measure in FOR_THE_GOAL:
            readings = FOR_THE_GOAL[spec.measure][1](subject)
            true.update((name, *arguments) for arguments, truth in readings if truth)
    values = {**problem.values, **dict(_values(subject, pack))}
    return replace(problem, init=frozenset(true), values=values)


def wanted_facts(pack: Pack, problem: Problem) -> frozenset[Fact]:
    """Those that the goal is about, or that have to hold on the way to it."""
    on_the_way = [
        constraint.conditions[0]
        for constraint in problem.constraints
        if constraint.operator == "sometime" and not constraint.variables
    ]
    if on_the_way:
        problem = replace(problem, goal=Or((problem.goal, *on_the_way)))
    return goal_facts(pack.domain, problem)


def by_measure(pack: Pack, facts: Iterable[Fact]) -> Asked:
    asked: dict[str, list[tuple[str, ...]]] = {}
    for fact in sorted(facts):
        spec = pack.predicates.get(fact[0])
        if spec and spec.measure:
            asked.setdefault(spec.measure, []).append(fact[1:])
    return asked


def _values(subject: Subject, pack: Pack) -> Iterator[tuple[Fact, float]]:
    for name, spec in pack.functions.items():
        if spec.measure in FUNCTIONS:
            for arguments, value in FUNCTIONS[spec.measure][1](subject):
                yield (name, *arguments), value
