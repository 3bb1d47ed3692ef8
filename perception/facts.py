"""Turn a scene into a PDDL problem, through the measurements that a pack names."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from planproof.domains import Pack
from planproof.perception.measurements import FUNCTIONS, PREDICATES, Subject
from planproof.perception.scene import Scene
from planproof.perception.workspace import Workspace
from planproof.verifier import And, Condition, Fact, InputError, Problem, Signature
from planproof.verifier.finding import suggest
from planproof.verifier.planning.grounding import goal_facts


def check_measurable(pack: Pack) -> None:
    """Refuse a pack whose facts cannot be measured, before anything moves."""
    if not pack.categories or not pack.object_types:
        message = f"the pack {pack.name!r} does not say what its objects look like"
        raise InputError.of(
            "bad-pack", message, fix="give its domain.toml [objects] and [categories], as in tabletop"
        )
    for specs, signatures, known in (
        (pack.predicates, pack.domain.predicates, PREDICATES),
        (pack.functions, pack.domain.functions, FUNCTIONS),
    ):
        for name, spec in specs.items():
            if spec.measure:
                _check_binding(pack, signatures[name], spec.measure, known)
            elif spec.source == "measured":
                message = f"the pack {pack.name!r} calls {name!r} measured, but names no measurement for it"
                raise InputError.of("bad-pack", message, fix="give it a `measure`, or run it with --problem")


def _check_binding(
    pack: Pack, signature: Signature, measure: str, known: Mapping[str, tuple[int, Any]]
) -> None:
    bound = f"the pack {pack.name!r} measures {signature.name!r} by {measure!r}"
    if measure not in known:
        near = suggest(measure, known)
        fix = f"did you mean {near!r}?" if near else f"the measurements are {', '.join(known)}"
        raise InputError.of("bad-pack", f"{bound}, which does not exist", fix=fix)
    if known[measure][0] != len(signature.parameters):
        raise InputError.of("bad-pack", f"{bound}, which takes {known[measure][0]} arguments")


def measure(scene: Scene, pack: Pack, workspace: Workspace) -> Problem:
    """The scene's objects and measured facts, with an empty goal."""
    domain = pack.domain
    objects = {
        thing.name: pack.object_types["container" if thing.holds else "item"] for thing in scene.objects
    }
    subject = Subject(scene, workspace, pack.categories)
    true: set[Fact] = set()
    unknown: set[Fact] = set()
    for name, spec in pack.predicates.items():
        for arguments, truth in PREDICATES[spec.measure][1](subject) if spec.measure else ():
            pairs = list(zip(arguments, domain.predicates[name].parameters, strict=True))
            # A colour or category that the domain has no constant for becomes an object.
            objects |= {
                word: slot.type
                for word, slot in pairs
                if word not in objects and word not in domain.constants
            }
            types = {**domain.constants, **objects}
            if truth is not False and all(domain.fits(types[word], slot) for word, slot in pairs):
                (true if truth else unknown).add((name, *arguments))
    values = dict(_values(subject, pack))
    return Problem("scene", domain.name, objects, frozenset(true), values, And(()), frozenset(unknown))


def with_goal(problem: Problem, goal: Condition, scene: Scene, pack: Pack, workspace: Workspace) -> Problem:
    """The problem with a goal, and with its room measured again for the items that the goal is about."""
    problem = replace(problem, goal=goal)
    subject = Subject(scene, workspace, pack.categories, goal_facts(pack.domain, problem))
    return replace(problem, values={**problem.values, **dict(_values(subject, pack))})


def _values(subject: Subject, pack: Pack) -> Iterator[tuple[Fact, float]]:
    for name, spec in pack.functions.items():
        for arguments, value in FUNCTIONS[spec.measure][1](subject) if spec.measure else ():
            yield (name, *arguments), value
