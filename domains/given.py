"""What the user states of facts that nothing measures.

That may be one fact, such as `(fragile red_can_1)`, or a rule for a whole class.
"""

import re
from collections.abc import Iterator, Sequence
from os import PathLike, fspath

from planproof.domains.pack import Pack
from planproof.verifier import (
    And,
    Atom,
    Compare,
    Condition,
    Fact,
    Fluent,
    Forall,
    Imply,
    InputError,
    Not,
    Problem,
    read_condition,
    read_text,
)
from planproof.verifier.finding import did_you_mean
from planproof.verifier.pddl.conditions import Binding, named_objects
from planproof.verifier.semantics.state import TRUE, State
from planproof.verifier.semantics.task import PlanningTask
from planproof.verifier.validation.inputs import is_path

Statements = str | PathLike[str] | Sequence[str | PathLike[str]]
"""Each is PDDL, or a file of it."""
Values = dict[Fact, bool | float]
_FORMS = (
    "write (p a), (not (p a)), (= (f a) 2), "
    "or (forall (?x - type) (imply CONDITION ...))"
)


class GivenFacts:
    """A later statement overrides an earlier one, so a rule can have exceptions."""

    def __init__(self, pack: Pack, statements: Statements = ()) -> None:
        self._pack = pack
        self.texts: list[str] = []
        self._statements: list[Condition] = []
        if isinstance(statements, str | PathLike):
            statements = [statements]
        for each in statements:
            if is_path(each):
                text, source = read_text(each), fspath(each)
                self.texts.append(f"(and {text}\n)")
            else:
                text, source = str(each), "--given"
                self.texts.append(text)
            self._statements.append(self._read(text, source))

    def _read(self, text: str, source: str) -> Condition:
        """No camera has named the objects yet, so any word may be one."""
        domain = self._pack.domain
        words = set(re.findall(r"[^\s()]+", text.lower())) - domain.constants.keys()
        objects = {
            word: "object"
            for word in words
            if word[0].isalpha() and word not in domain.functions
        }
        statement = read_condition(
            f"(and {text}\n)", domain, objects, source, check_types=False
        )
        for name in _stated_names(statement):
            spec = self._pack.predicates.get(name) or self._pack.functions[name]
            if spec.source not in ("given", "tracked"):
                raise InputError.of(
                    "bad-given", f"'{name}' is {spec.source}, so it cannot be given"
                )
        return statement

    def check(self, problem: Problem) -> None:
        """Raises `InputError` if a statement does not fit the objects found."""
        known = {**self._pack.domain.constants, **problem.objects}
        for statement in self._statements:
            for name in sorted(named_objects(statement) - known.keys()):
                fix = did_you_mean(name, problem.objects, "objects")
                raise InputError.of(
                    "bad-given",
                    f"--given speaks of {name}, which was not found",
                    fix=fix,
                )
            read_condition(
                str(statement), self._pack.domain, problem.objects, "--given"
            )

    def values(self, problem: Problem) -> Values:
        """A rule says nothing of an object that is not known to meet its condition."""
        state = State(PlanningTask(self._pack.domain, problem))
        found: Values = {}
        for statement in self._statements:
            found.update(_values(statement, {}, state))
        return found


def groundings(pack: Pack, problem: Problem, names: Sequence[str]) -> Iterator[Fact]:
    """Every well-typed fact of these predicates and functions."""
    task = PlanningTask(pack.domain, problem)
    for name in names:
        parameters = (
            pack.domain.predicates.get(name) or pack.domain.functions[name]
        ).parameters
        for binding in State(task).bindings(parameters, {}):
            yield (name, *(binding[parameter.name] for parameter in parameters))


def _stated_names(statement: Condition) -> Iterator[str]:
    match statement:
        case Atom(name) | Not(Atom(name)) | Compare("=", Fluent(name), int() | float()):
            yield name
        case And(parts):
            for part in parts:
                yield from _stated_names(part)
        case Forall(_, part) | Imply(_, part):
            yield from _stated_names(part)
        case _:
            raise InputError.of(
                "bad-given", f"{statement} does not say which facts hold", fix=_FORMS
            )


def _values(
    statement: Condition, binding: Binding, state: State
) -> Iterator[tuple[Fact, bool | float]]:
    match statement:
        case Atom():
            yield statement.ground(binding), True
        case Not(Atom() as atom):
            yield atom.ground(binding), False
        case Compare(_, Fluent() as fluent, int() | float() as number):
            yield fluent.ground(binding), float(number)
        case And(parts):
            for part in parts:
                yield from _values(part, binding, state)
        case Forall(variables, body):
            for inner in state.bindings(variables, binding):
                yield from _values(body, inner, state)
        case Imply(condition, consequent) if state.truth(condition, binding) == TRUE:
            yield from _values(consequent, binding, state)
