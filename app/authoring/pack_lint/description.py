"""Lint a pack's domain.toml, and hold the domain and its problems to what that says."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from itertools import islice
from pathlib import Path

from planproof.domains.bindings import (
    BUILT_IN_SKILLS,
    BY_MODEL,
    MEASURED_FUNCTIONS,
    MEASURED_PREDICATES,
)
from planproof.domains.invariants import (
    breach,
    broken_instances,
    instances_among,
    say_invariant,
)
from planproof.domains.loader import description_of, pack_of
from planproof.domains.pack import ActionSpec, FactSpec, Pack
from planproof.domains.toml_table import TomlTable
from planproof.verifier import Atom, Compare, Finding, InputError, Problem, Signature
from planproof.verifier.finding import counted, did_you_mean, suggest
from planproof.verifier.lint.linter import Linted
from planproof.verifier.lint.reachability import never_true
from planproof.verifier.lint.reading import Reading
from planproof.verifier.pddl.conditions import conjuncts, fluents_in, leaves
from planproof.verifier.semantics.state import State
from planproof.verifier.semantics.task import PlanningTask

_BREACHES_SHOWN = 5


def pack_findings(
    linted: Linted, unsolvable: Collection[str]
) -> tuple[list[Finding], set[str]]:
    """The findings, and the names that the description has a use for."""
    source, domain, _ = linted
    assert domain is not None, "a description is checked against its domain"
    errors: list[InputError] = []
    try:
        root = description_of(Path(source.name), errors.append)
        pack = pack_of(domain, Path(source.name), root)
    except InputError as error:
        declared = {*domain.predicates, *domain.functions}
        return [each.finding for each in (*errors, error)], declared
    findings = [*(error.finding for error in errors), *_bindings(pack, root)]
    sound = []
    for reading, problem in linted.sound_problems:
        found = list(_of_problem(pack, reading, problem, reading.name in unsolvable))
        findings += found
        if not any(each.kind == "impossible-init" for each in found):
            sound.append((reading, problem))
    specs = {**pack.predicates, **pack.functions}
    if (
        not source.errors
        and not errors
        and any(spec.measure for spec in specs.values())
    ):
        # Before a camera, a tracked fact starts false, whatever the examples say.
        possible = {name for name, spec in specs.items() if spec.source != "tracked"}
        findings += never_true(
            source,
            domain,
            possible,
            "domain.toml says neither that it is measured nor given",
        )
    if pack.invariants:
        from planproof.authoring.pack_lint.invariants import invariant_findings

        findings += invariant_findings(pack, source, sound, are_all=not errors)
    return findings, _used(pack)


def _used(pack: Pack) -> set[str]:
    specs = {**pack.predicates, **pack.functions}
    used = {name for name, spec in specs.items() if spec.measure}
    used.update(pack.object_types.values())
    conditions = list(pack.goals.values())
    for invariant in pack.invariants:
        conditions += invariant.options
        for variable in (*invariant.for_each, *invariant.over):
            used.update(variable.types)
    for condition in conditions:
        for leaf, _ in leaves(condition):
            if isinstance(leaf, Atom):
                used.add(leaf.predicate)
            elif isinstance(leaf, Compare):
                used.update(
                    fluent.function for fluent in fluents_in(leaf.left, leaf.right)
                )
    return used


def _bindings(pack: Pack, root: TomlTable) -> Iterator[Finding]:
    """No code that the pack names is run, or even opened."""
    for section, specs, signatures, known in (
        ("predicates", pack.predicates, pack.domain.predicates, MEASURED_PREDICATES),
        ("functions", pack.functions, pack.domain.functions, MEASURED_FUNCTIONS),
    ):
        for name, spec in specs.items():
            if spec.measure and not (
                spec.measure == BY_MODEL and section == "predicates"
            ):
                yield from _measure_faults(
                    root.table(section).table(name), spec, signatures[name], known
                )
    for name, action in pack.actions.items():
        yield from _skill_faults(root.table("actions").table(name), action, pack)


def _skill_faults(
    entry: TomlTable, action: ActionSpec, pack: Pack
) -> Iterator[Finding]:
    skill = action.skill or ""
    file = skill.rpartition(":")[0]
    if file.endswith(".py") and not (action.folder / file).is_file():
        fix = "its path is taken from the folder of domain.toml"
        message = f"there is no file '{file}'"
        yield entry.error("skill", message, fix, "unknown-skill").finding
    if file or skill in BUILT_IN_SKILLS or not pack.categories:
        return
    # A program may register a skill of any name, so only a near miss is taken for a
    # typo.
    if meant := suggest(skill, BUILT_IN_SKILLS):
        fix = f"did you mean '{meant}'?"
        error = entry.error("skill", f"'{skill}' is not built in", fix, "unknown-skill")
        yield replace(error.finding, severity="warning")


def _measure_faults(
    entry: TomlTable, spec: FactSpec, signature: Signature, known: Mapping[str, int]
) -> Iterator[Finding]:
    measure = spec.measure or ""
    file = measure.rpartition(":")[0]
    if file.endswith(".py") and not (spec.folder / file).is_file():
        fix = "its path is taken from the folder of domain.toml"
        yield entry.error(
            "measure", f"there is no file '{file}'", fix, "unknown-measure"
        ).finding
    elif measure in known and known[measure] != len(signature.parameters):
        message = f"'{measure}' takes {counted(known[measure], 'argument')}"
        fix = f"'{signature.name}' is declared as {signature}"
        yield entry.error("measure", message, fix, "unknown-measure").finding
    elif not file and measure not in known:
        fix = did_you_mean(measure, known, "measurements")
        finding = entry.error(
            "measure", f"there is no measurement '{measure}'", fix, "unknown-measure"
        ).finding
        # A program may register a measure of any name, so only a near miss is surely a
        # typo.
        if not suggest(measure, known):
            finding = replace(finding, severity="warning")
        yield finding


def _of_problem(
    pack: Pack, reading: Reading, problem: Problem, unsolvable: bool
) -> Iterator[Finding]:
    state = State(PlanningTask(pack.domain, problem))
    for instance in islice(broken_instances(pack, state), _BREACHES_SHOWN):
        found = breach(instance, state)
        name = instance[0].name
        message = f"the initial state breaks the invariant '{name}'\n{found.message}"
        yield reading.finding(
            "impossible-init", message, found.fix or "", ":init", severity="error"
        )
    if not unsolvable:
        yield from _goal_contradictions(pack, reading, problem, state)


def _goal_contradictions(
    pack: Pack, reading: Reading, problem: Problem, state: State
) -> Iterator[Finding]:
    """Where the goal asks for two facts of which an invariant allows only one."""
    wanted = [part for part, positive in conjuncts(problem.goal) if positive]
    among = set(wanted)
    facts = [part.ground({}) for part in wanted if isinstance(part, Atom)]
    for invariant in pack.invariants:
        if invariant.rule == "always":
            continue
        for _, binding, options in instances_among(invariant, state, facts):
            if len(among.intersection(options)) < 2:
                continue
            rivals = [part for part in dict.fromkeys(wanted) if part in options]
            first, second = rivals[:2]
            why = f"it must be that {say_invariant(invariant, binding)}"
            message = f"the goal can never hold: {second} excludes {first}\n{why}"
            yield reading.finding(
                "contradictory-goal", message, "remove one of the two", second
            )
