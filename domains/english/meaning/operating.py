"""The demands of clauses that open, close, or turn something on or off."""

from planproof.domains.english.grammar.syntax import NoSkill, Operate, Refusal
from planproof.domains.english.meaning.demands import Demand, Operated
from planproof.domains.english.meaning.selection import Selection, members_of
from planproof.domains.english.meaning.subjects import Subjects
from planproof.domains.english.scene import Referent


def operated(clause: Operate, subjects: Subjects) -> list[Demand]:
    things = _things(clause, subjects)
    for thing in things:
        if clause.how.startswith("switch") and not thing.knob:
            raise NoSkill(f"No knob of {thing.name} was seen, and only that is turned.")
        if not clause.how.startswith("switch") and not thing.drawer:
            raise NoSkill(f"{thing.name} is no drawer, and only that opens and closes.")
    return [Operated(Selection.of(each.name, [each]), clause.how) for each in things]


def _things(clause: Operate, subjects: Subjects) -> list[Referent]:
    """They do not count as spoken for, since they are not moved."""
    referents = subjects.referents
    is_switched = clause.how.startswith("switch")
    if clause.things.pronoun and is_switched:
        return _definite(subjects.resolve(clause.things))
    if clause.things.pronoun:
        if clause.things.pronoun != "it" or not referents.named_containers:
            raise Refusal(f"It is not clear what '{clause.things.pronoun}' stands for.")
        return referents.named_containers[-1:]
    selections = []
    for phrase in clause.things.phrases:
        holds = referents.is_container(phrase)
        selections += referents.select(
            phrase, not is_switched if holds is None else holds
        )
    if is_switched:
        subjects.latest = selections
    return _definite(selections)


def _definite(selections: list[Selection]) -> list[Referent]:
    for selection in selections:
        if len(selection.variables) not in (0, len(selection.members)):
            raise Refusal(f"Say which {selection.label} is meant.")
    return members_of(selections)
