"""Subgoals such as `Put(egg, sink)`, and what each means in a pack."""

import re
from collections.abc import Mapping, Sequence
from itertools import groupby, product
from typing import NamedTuple

from planproof.domains import Pack
from planproof.domains.pack import GOAL_TEMPLATES
from planproof.verifier import Atom, Condition
from planproof.verifier.pddl.conditions import leaves

FIND, PICK = "Find", "Pick"
VERBS = {
    FIND: ("find", "go-to"),
    PICK: ("hold",),
    "Put": ("put-in", "put-on", "put-at"),
    "PutDown": ("put-down",),
    "Slice": ("slice",),
    "Clean": ("clean",),
    "Heat": ("heat",),
    "Cool": ("cool",),
    "Toggle": ("switch-on",),
}
"""Each verb's goal templates. It means the first that fits the types of its objects."""
_RIVALS = ({PICK, "Put", "PutDown"}, {"Heat", "Cool"})
_CALL = re.compile(r"\s*([\w-]+)\s*\((.*)\)\s*")


class Subgoal(NamedTuple):
    verb: str
    args: tuple[str, ...]
    """Keywords, or once they are grounded the names of objects."""

    def __str__(self) -> str:
        return f"{self.verb}({', '.join(self.args)})"


def read_subgoal(text: str) -> Subgoal | None:
    match = _CALL.fullmatch(text)
    if match is None:
        return None
    args = tuple(keyword(arg) for arg in match[2].split(",") if arg.strip())
    return Subgoal(match[1], args)


def keyword(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", text.lower()))


def verbs_of(pack: Pack) -> dict[str, int]:
    """With how many objects each takes.

    A pack with no template for any verb has its predicates for verbs.
    """
    known = {}
    for verb, templates in VERBS.items():
        if any(template in pack.goals for template in templates):
            known[verb] = len(GOAL_TEMPLATES[templates[0]])
    if known:
        return {FIND: 1} | known
    changing = pack.domain.predicates.keys() - pack.domain.static_predicates
    return {
        name: len(each.parameters)
        for name, each in pack.domain.predicates.items()
        if name in changing
    }


def meaning(pack: Pack, subgoal: Subgoal, types: Mapping[str, str]) -> Condition | None:
    """None if the verb cannot be said of objects of these types."""
    if subgoal.verb in VERBS:
        options = [
            pack.goal(each, *subgoal.args)
            for each in VERBS[subgoal.verb]
            if each in pack.goals
        ]
    else:
        options = [Atom(subgoal.verb, subgoal.args)]
    for option in options:
        if _is_well_typed(pack, option, types):
            return option
    return None


def _is_well_typed(pack: Pack, condition: Condition, types: Mapping[str, str]) -> bool:
    for leaf, _ in leaves(condition):
        if not isinstance(leaf, Atom):
            continue
        parameters = pack.domain.predicates[leaf.predicate].parameters
        for term, parameter in zip(leaf.args, parameters, strict=True):
            if term in types and not pack.domain.fits(types[term], parameter):
                return False
    return True


def lasts(subgoals: Sequence[Subgoal], index: int) -> bool:
    """Whether a subgoal is to hold at the end, or only serves those after it."""
    this = subgoals[index]
    later = subgoals[index + 1 :]
    if this.verb == FIND:
        return not later
    return not any(_supersedes(each, this) for each in later)


def _supersedes(later: Subgoal, earlier: Subgoal) -> bool:
    """Whether the later one repeats or undoes the earlier, or needs the hand."""
    if later == earlier:
        return True
    if earlier.verb == PICK:
        needs_hand = later.verb not in (FIND, "Toggle") and later.args != earlier.args
        if needs_hand or later.verb == "Slice":
            return True
    are_rivals = any({earlier.verb, later.verb} <= group for group in _RIVALS)
    return are_rivals and later.args[0] == earlier.args[0]


def grounded(
    subgoals: Sequence[Subgoal], members: Mapping[str, Sequence[str]]
) -> list[tuple[Subgoal, bool]]:
    """On objects, each with whether it lasts.

    All that serves one keyword is done for one member after another.
    """
    lasting = [lasts(subgoals, index) for index in range(len(subgoals))]

    def served(index: int) -> str:
        return "".join(subgoals[lasting.index(True, index)].args[:1])

    found: list[tuple[Subgoal, bool]] = []
    for subject, run in groupby(range(len(subgoals)), served):
        for member, index in product(members.get(subject, [subject]), run):
            names = {word: each[0] for word, each in members.items()}
            names[subject] = member
            verb, words = subgoals[index]
            args = tuple(names[word] for word in words)
            found.append((Subgoal(verb, args), lasting[index]))
    return found
