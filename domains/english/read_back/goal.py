"""Read a goal back in English, from its PDDL alone, so that a person or a critic can
check it.
"""

from collections.abc import Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from planproof.domains.english.read_back.conditions import ConditionPhraser
from planproof.domains.english.read_back.quantifiers import says_what_it_is
from planproof.domains.pack import Pack
from planproof.domains.words import agreeing, is_about, listed
from planproof.verifier import And, Atom, Condition, Forall, Imply, Or
from planproof.verifier.pddl.conditions import Signed, conjuncts, leaves, named_objects

if TYPE_CHECKING:
    from planproof.verifier.pddl.constraints import Constraint


def read_back(
    pack: Pack, goal: Condition, constraints: "Sequence[Constraint]" = ()
) -> str:
    """Objects keep their names exactly, so that the sentence can be matched against the
    picture.
    """
    sentences = [_sentence(pack, goal)]
    always: list[Condition] = []
    after: dict[Condition, list[Condition]] = {}
    for constraint in constraints:
        first, last = constraint.conditions[0], constraint.conditions[-1]
        if constraint.variables:
            continue
        if constraint.operator == "always":
            always.append(first)
        elif constraint.operator == "sometime":
            sentences.append(f"On the way: {_sentence(pack, first)}")
        elif constraint.operator == "at-most-once":
            sentences.append(f"Not again once it is undone: {_sentence(pack, first)}")
        elif constraint.operator == "sometime-before":
            after.setdefault(last, []).append(first)
    for earlier, later in after.items():
        sentences.append(f"First: {_sentence(pack, earlier)}")
        sentences.append(f"Only then: {_sentence(pack, And(tuple(later)))}")
    if always:
        sentences.append(f"At all times: {_sentence(pack, And(tuple(always)))}")
    return " ".join(sentences)


def _sentence(pack: Pack, goal: Condition) -> str:
    phraser = ConditionPhraser(pack)
    runs = groupby(conjuncts(goal), lambda part: _predicate(pack, part) or part)
    clauses = [_together(phraser, list(dict.fromkeys(run))) for _, run in runs]
    if not clauses:
        return "Nothing is required."
    comma = "; " if any(", " in clause for clause in clauses) else ", "
    if len(clauses) > 1:
        clauses[-1] = f"and {clauses[-1]}"
    text = comma.join(clauses)
    starts_with_name = text.split()[0].rstrip(",") in named_objects(goal)
    if not starts_with_name:
        text = text[0].upper() + text[1:]
    return f"{text}."


def _predicate(pack: Pack, part: Signed) -> object:
    """What a part says of its subject.

    Neighbours that say the same share one clause.
    """
    match part:
        case Atom(predicate, (_, *objects)), True:
            if is_about(pack.say_fact((predicate, "?x", *objects)), "?x"):
                return predicate, objects
        case Forall((variable,), Imply(guard, Atom() as claim)), True:
            if says_what_it_is(pack, guard, variable.name) and all(
                sign for _, sign in leaves(guard)
            ):
                return variable, claim
    return None


def _together(phraser: ConditionPhraser, parts: list[Signed]) -> str:
    conditions = [condition for condition, _ in parts]
    match conditions:
        case [Atom(predicate, (_, *objects)), _, *_]:
            subjects = [atom.args[0] for atom in conditions if isinstance(atom, Atom)]
            said = phraser.say(Atom(predicate, ("?x", *objects))).removeprefix("?x ")
            return f"{listed(subjects)} {agreeing(said, many=True)}"
        case [Forall(variables, Imply(_, claim)), _, *_]:
            guards = []
            for universal in conditions:
                if isinstance(universal, Forall) and isinstance(universal.body, Imply):
                    guards.append(universal.body.antecedent)
            return phraser.say(Forall(variables, Imply(Or(tuple(guards)), claim)))
    return phraser.say(*parts[0])
