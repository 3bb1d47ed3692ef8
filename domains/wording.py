"""Read a goal back in English, from its PDDL alone, so that a person or a critic can check it."""

import re
from collections.abc import Mapping, Sequence
from itertools import combinations

from planproof.verifier import (
    And,
    Arithmetic,
    Atom,
    Compare,
    Condition,
    Equals,
    Exists,
    Expression,
    Fluent,
    Forall,
    Imply,
    Not,
    Or,
    Parameter,
)
from planproof.verifier.pddl.conditions import (
    Signed,
    children,
    conjuncts,
    free_variables,
    number_text,
    substitute,
)

from .description import (
    Description,
    condition_of,
    describe,
    first_variable,
    says_what_it_is,
    split_universal,
)
from .english import base_form, listed, number_word, with_article
from .pack import Pack

_COMPARISONS = {
    "<": ("less than", "at least"),
    "<=": ("at most", "more than"),
    "=": ("equal to", "different from"),
    ">=": ("at least", "less than"),
    ">": ("more than", "at most"),
}
_OPERATORS = {"+": "plus", "-": "minus", "*": "times", "/": "divided by"}
_VARIABLE = re.compile(r"\?[^\s,()]+")
_CHOSEN = "?chosen"
"""Stands for any of the things that a count has just picked out. What differs from it is `other`."""


def read_back(pack: Pack, goal: Condition) -> str:
    """Objects keep their names exactly, so that the sentence can be matched against the picture."""
    clauses = [_Speaker(pack).say(*part) for part in conjuncts(goal)]
    if not clauses:
        return "Nothing is required."
    comma = "; " if any(", " in clause for clause in clauses) else ", "
    text = comma.join([*clauses[:-1], "and " * (len(clauses) > 1) + clauses[-1]])
    starts_with_name = text.split()[0] in re.findall(r"[^\s()]+", str(goal)) and text.split()[0] not in (
        "a",
        "if",
        "the",
        "no",
    )
    return (text if starts_with_name else text[0].upper() + text[1:]) + "."


def class_name(pack: Pack, variable: Parameter, description: Description) -> str:
    """`red can`, or `cube that is not red`."""
    return _Speaker(pack).noun_phrase(variable, [description])


class _Speaker:
    """A variable stays in the text as it is, until its quantifier replaces it with words."""

    def __init__(self, pack: Pack) -> None:
        self.pack = pack
        self.letters = (f"{letter}{n or ''}" for n in range(10**6) for letter in "ABCDEFGHJKLMN")

    def say(self, condition: Condition, positive: bool = True) -> str:
        match condition:
            case Not(part):
                return self.say(part, not positive)
            case Atom(predicate, args):
                return self.pack.say_fact((predicate, *args), positive)
            case Equals(left, right):
                return f"{left} is {'' if positive else 'not '}{right}"
            case Compare(operator, left, right):
                return f"{self._amount(left)} is {_COMPARISONS[operator][not positive]} {self._amount(right)}"
            case Imply(antecedent, consequent) if positive:
                return f"if {self._inner(antecedent, True)}, then {self._inner(consequent, True)}"
            case Exists(variables, body) | Forall(variables, body):
                if not variables:
                    return self.say(body, positive)
                if isinstance(condition, Exists) == positive:
                    return self._some(list(variables), list(conjuncts(body, positive)))
                return self._every(*first_variable(variables, body, type(condition)), positive)
        return self._joined(
            children(condition, positive), "and" if isinstance(condition, And) == positive else "or"
        )

    def _amount(self, expression: Expression, nested: bool = False) -> str:
        if isinstance(expression, Fluent):
            return self.pack.say_fact((expression.function, *expression.args))
        if not isinstance(expression, Arithmetic):
            return number_text(expression)
        word, operands = _OPERATORS[expression.operator], [self._amount(e, True) for e in expression.operands]
        text = f" {word} ".join(operands) if len(operands) > 1 else f"{word} {operands[0]}"
        return f"({text})" if nested else text

    def _inner(self, condition: Condition, positive: bool) -> str:
        """In brackets where it would otherwise run into the words around it."""
        text = self.say(condition, positive)
        return f"({text})" if re.search(r"\b(if|such that|for every|either)\b", text) else text

    def _joined(self, parts: Sequence[Signed], conjunction: str) -> str:
        if len(parts) < 2:
            return (
                self.say(*parts[0])
                if parts
                else "anything will do"
                if conjunction == "and"
                else "the impossible holds"
            )
        clauses = [self._inner(*part) for part in parts]
        lead = _shared_start(clauses)
        tails = [clause.removeprefix(lead) for clause in clauses]
        if not any(re.search(r"\b(and|or|nor)\b", tail) for tail in tails):
            return lead + listed(tails, conjunction)
        if conjunction == "or":
            return f"{lead}either {', or '.join(tails)}"
        return lead + ", and ".join(tails)

    def noun_phrase(self, variable: Parameter, options: Sequence[Description], many: bool = False) -> str:
        shared = [part for part in options[0].others if all(part in option.others for option in options)]
        other = (Equals(variable.name, _CHOSEN), False)
        nouns = [
            o.noun(self.pack, variable, many)
            + self._relative(variable, [p for p in o.others if p not in shared], many)
            for o in options
        ]
        text = listed(nouns, "or") + self._relative(
            variable, [part for part in shared if part != other], many
        )
        return f"other {text}" if other in shared else text

    def _relative(self, variable: Parameter, parts: Sequence[Signed], many: bool) -> str:
        name = variable.name
        denied = [self._complement(variable, part) for part, sign in parts if not sign]
        kinds = [text for text in denied if text]
        clauses = [self.say(p, s) for p, s in parts if s or not self._complement(variable, p)]
        if kinds:
            clauses.append(
                f"{name} is " + (f"not {kinds[0]}" if len(kinds) == 1 else f"neither {listed(kinds, 'nor')}")
            )
        if not clauses:
            return ""
        if all(clause.startswith(f"{name} ") for clause in clauses):
            verbs = [_agree(clause.removeprefix(f"{name} "), many) for clause in clauses]
            return _named(f" that {' and '.join(verbs)}", {name: "it"})
        return _named(f" (where {' and '.join(clauses)})", {name: "it"})

    def _complement(self, variable: Parameter, condition: Condition) -> str | None:
        """What follows `is`: `red`, `a red can`, `red_can_1`."""
        if isinstance(condition, Equals) and variable.name in (condition.left, condition.right):
            return condition.right if condition.left == variable.name else condition.left
        options = describe(self.pack, variable.name, [(condition, True)])
        if not says_what_it_is(self.pack, condition, variable.name) or options[0].others == (
            (condition, True),
        ):
            return None
        if len(options) == 1 and not (options[0].category or options[0].others):
            return " and ".join(word for word in (options[0].size, options[0].color) if word)
        text = with_article(self.noun_phrase(variable, options))
        return f"({text})" if " that " in text else text

    def _every(self, variable: Parameter, body: Condition, positive: bool) -> str:
        guard, options = split_universal(self.pack, variable, body, positive)
        classes, name = describe(self.pack, variable.name, guard), variable.name
        noun = self.noun_phrase(variable, classes)
        every = f"every {noun}"
        if len(classes) > 1 and not any(option.others for option in classes):
            every = listed([f"every {self.noun_phrase(variable, [option])}" for option in classes])
        plain = len(options) == 1 and isinstance(options[0][0], Atom)
        if plain and not options[0][1] and (text := self.say(options[0][0])).startswith(f"{name} "):
            return _inlined(text, name, f"no {noun}")
        text = self._joined(options, "or")
        if _is_about(text, name) or (
            plain and options[0][1] and _VARIABLE.findall(text) == [name] and "no" not in text
        ):
            return _inlined(text, name, every)
        label = (
            "it" if _VARIABLE.findall(text) == [name] and len(options) == 1 and plain else next(self.letters)
        )
        return f"for every {noun}{'' if label == 'it' else f' {label}'}, {_named(text, {name: label})}"

    def _some(self, variables: list[Parameter], parts: list[Signed]) -> str:
        variables, parts = _flattened(variables, parts)
        names = [variable.name for variable in variables]
        unequal = {
            frozenset((part.left, part.right)): (part, sign)
            for part, sign in parts
            if isinstance(part, Equals)
            and not sign
            and {part.left, part.right} <= set(names)
            and part.left != part.right
        }
        all_differ = all(frozenset(pair) in unequal for pair in combinations(names, 2))
        rest = [part for part in parts if not (all_differ and part in unequal.values())]
        guards = {
            name: [
                p
                for p in rest
                if free_variables(p[0]) & set(names) == {name} and says_what_it_is(self.pack, p[0], name)
            ]
            for name in names
        }
        rest = [part for part in rest if not any(part in guard for guard in guards.values())]
        if all_differ and (counted := self._counted(variables, guards, rest)):
            return counted
        labels = {name: next(self.letters) for name in names}
        nouns = [self.noun_phrase(v, describe(self.pack, v.name, guards[v.name])) for v in variables]
        things = listed(
            [f"{labels[name]} ({with_article(noun)})" for name, noun in zip(names, nouns, strict=True)]
        )
        text = f"there {'is' if len(names) == 1 else 'are'} {things}{', all different,' * (all_differ and len(names) > 1)}"
        return _named(f"{text} such that {self._joined(rest, 'and')}" if rest else text.rstrip(","), labels)

    def _counted(
        self, variables: list[Parameter], guards: Mapping[str, list[Signed]], rest: list[Signed]
    ) -> str | None:
        """`At least two cubes are in the tray`, if the same is said of each variable on its own."""
        names = [variable.name for variable in variables]
        tally: dict[tuple[Parameter, Condition, Condition], int] = {}
        universals = [part for part in rest if isinstance(part[0], Forall) and part[1]]
        claims = [part for part in rest if part not in universals]
        if any(len(free_variables(part) & set(names)) != 1 for part, _ in claims):
            return None
        for variable in variables:
            own = [part for part in claims if variable.name in free_variables(part[0])]
            alike = {variable.name: names[0]}
            guard, claim = (substitute(condition_of(parts), alike) for parts in (guards[variable.name], own))
            key = (Parameter(names[0], variable.types), guard, claim)
            tally[key] = tally.get(key, 0) + 1
        sequels = [self._of_the_others(part, names) for part, _ in universals]
        if None in sequels:
            return None
        clauses: list[str] = []
        for (variable, guard, claim), count in tally.items():
            classes = describe(self.pack, variable.name, [(guard, True)])
            noun = "other " * bool(clauses) + self.noun_phrase(variable, classes, many=count > 1)
            subject, text = f"at least {number_word(count)} {noun}", self.say(claim)
            if (
                claim == And()
                and len(tally) == len(sequels) == 1
                and (sequels[0] or "").startswith(f"every other {noun} ")
            ):
                return (sequels[0] or "").replace(f"every other {noun} ", f"every {noun} but one ", 1)
            if claim == And():
                clauses.append(f"there {'is' if count == 1 else 'are'} {subject}")
            elif _is_about(text, variable.name) and (count == 1 or " either " not in text):
                clauses.append(
                    _inlined(
                        f"{variable.name} {_agree(text.partition(' ')[2], count > 1)}", variable.name, subject
                    )
                )
            elif _is_about(text, variable.name):
                clauses.append(_inlined(text, variable.name, f"each of {subject}"))
            elif (
                count == 1
                and isinstance(claim, Atom)
                and _VARIABLE.findall(text).count(variable.name) == 1
                and "no" not in text
            ):
                clauses.append(_named(text, {variable.name: with_article(noun)}))
            else:
                return None
        return ", and ".join([*clauses, *filter(None, sequels)])

    def _of_the_others(self, universal: Condition, chosen: list[str]) -> str | None:
        """A universal that leaves out all the chosen things, and says nothing else of them."""
        assert isinstance(universal, Forall)
        variable, body = first_variable(universal.variables, universal.body)
        guard, options = split_universal(self.pack, variable, body, True)
        excluded = [(Equals(variable.name, name), False) for name in chosen]
        others = [part for part in guard if part not in excluded]
        if not set(excluded) <= set(guard) or any(
            free_variables(p) & set(chosen) for p, _ in others + options
        ):
            return None
        premise = condition_of([*others, (Equals(variable.name, _CHOSEN), False)])
        return self._every(variable, Imply(premise, condition_of(options, Or)), True)


def _flattened(variables: list[Parameter], parts: list[Signed]) -> tuple[list[Parameter], list[Signed]]:
    """Pull nested existentials out, where that captures no variable."""
    for index, (part, sign) in enumerate(parts):
        if isinstance(part, Exists) and sign:
            taken = {v.name for v in variables}.union(*(free_variables(p) for p, _ in parts))
            if not taken & {variable.name for variable in part.variables}:
                inner = [*parts[:index], *conjuncts(part.body), *parts[index + 1 :]]
                return _flattened([*variables, *part.variables], inner)
    return variables, parts


def _shared_start(clauses: Sequence[str]) -> str:
    """`X is ` of `X is red` and `X is in the tray`; just `X ` if a `not` could seem to cover both."""
    for length in (2, 1):
        starts = {tuple(clause.split()[:length]) for clause in clauses}
        first = clauses[0].split()
        if len(starts) == 1 and first[0].startswith("?") and all(_is_about(c, first[0]) for c in clauses):
            if length == 1 or (
                first[1] == "is" and not any(" not " in clause or " and is " in clause for clause in clauses)
            ):
                return " ".join(first[:length]) + " "
    return ""


def _is_about(text: str, name: str) -> bool:
    return text.startswith(f"{name} ") and _VARIABLE.findall(text).count(name) == 1


def _named(text: str, labels: Mapping[str, str]) -> str:
    return _VARIABLE.sub(lambda match: labels.get(match[0], match[0]), text)


def _inlined(text: str, name: str, words: str) -> str:
    before, _, after = _named(text, {name: "\0"}).partition("\0")
    return before + words + after.replace("\0", "itself")


def _agree(predicate: str, many: bool) -> str:
    if not many:
        return predicate
    verb, space, rest = predicate.partition(" ")
    return (
        base_form(verb)
        + space
        + re.sub(r"\b(and|or) (is|has|does)\b", lambda m: f"{m[1]} {base_form(m[2])}", rest)
    )
