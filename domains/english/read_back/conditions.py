"""Say a condition in English.

A variable stays in the text as it is, until its quantifier replaces it with words. So
`?x is in the tray`
becomes `every red can is in the tray`, and what cannot be said that way gets a letter
for its variable.
"""

import re
from collections.abc import Sequence
from itertools import count

from planproof.domains.english.read_back.existentials import CHOSEN, say_existential
from planproof.domains.english.read_back.quantifiers import (
    Description,
    describe,
    first_variable,
    names_in,
    says_what_it_is,
    split_universal,
)
from planproof.domains.pack import Pack
from planproof.domains.words import (
    agreeing,
    is_about,
    listed,
    mentions_once,
    named,
    with_article,
)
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
    Parameter,
)
from planproof.verifier.pddl.conditions import Signed, children, conjuncts, number_text

_COMPARISONS = {
    "<": ("less than", "at least"),
    "<=": ("at most", "more than"),
    "=": ("equal to", "different from"),
    ">=": ("at least", "less than"),
    ">": ("more than", "at most"),
}
_OPERATORS = {"+": "plus", "-": "minus", "*": "times", "/": "divided by"}


class ConditionPhraser:
    def __init__(self, pack: Pack) -> None:
        self.pack = pack
        self.letters = (
            f"{letter}{n or ''}" for n in count() for letter in "ABCDEFGHJKLMN"
        )

    def say(self, condition: Condition, positive: bool = True) -> str:
        match condition:
            case Not(part):
                return self.say(part, not positive)
            case Atom(predicate, args):
                return self.pack.say_fact((predicate, *args), positive)
            case Equals(left, right):
                verb = "is" if positive else "is not"
                return f"{left} {verb} {right}"
            case Compare(operator, left, right):
                relation = _COMPARISONS[operator][not positive]
                return f"{self._amount(left)} is {relation} {self._amount(right)}"
            case Imply(antecedent, consequent) if positive:
                premise = self._inner(antecedent, True)
                return f"if {premise}, then {self._inner(consequent, True)}"
            case Exists(variables, body) | Forall(variables, body):
                if not variables:
                    return self.say(body, positive)
                if isinstance(condition, Exists) == positive:
                    return say_existential(
                        self, list(variables), list(conjuncts(body, positive))
                    )
                if isinstance(condition, Exists) and _is_a_count(condition):
                    return f"it is not so that {self.say(condition)}"
                return self.universal(
                    *first_variable(variables, body, type(condition)), positive
                )
        conjunctive = isinstance(condition, And) == positive
        return self.joined(
            children(condition, positive), "and" if conjunctive else "or"
        )

    def _amount(self, expression: Expression, nested: bool = False) -> str:
        if isinstance(expression, Fluent):
            return self.pack.say_fact((expression.function, *expression.args))
        if not isinstance(expression, Arithmetic):
            return number_text(expression)
        word = _OPERATORS[expression.operator]
        operands = [self._amount(each, nested=True) for each in expression.operands]
        text = f" {word} ".join(operands)
        if len(operands) == 1:
            text = f"{word} {text}"
        return f"({text})" if nested else text

    def _inner(self, condition: Condition, positive: bool) -> str:
        """In brackets where it would otherwise run into the words around it."""
        text = self.say(condition, positive)
        if re.search(r"\b(if|such that|for every|either) ", text):
            return f"({text})"
        return text

    def joined(self, parts: Sequence[Signed], conjunction: str) -> str:
        if not parts and conjunction == "and":
            return "anything will do"
        if not parts:
            return "the impossible holds"
        if len(parts) == 1:
            return self.say(*parts[0])
        clauses = [self._inner(*part) for part in parts]
        lead = _shared_start(clauses)
        tails = [clause.removeprefix(lead) for clause in clauses]
        if not any(re.search(r" (and|or|nor) ", tail) for tail in tails):
            return lead + listed(tails, conjunction)
        if conjunction == "or":
            return f"{lead}either {', or '.join(tails)}"
        return lead + ", and ".join(tails)

    def noun_phrase(
        self, variable: Parameter, options: Sequence[Description], many: bool = False
    ) -> str:
        """Without its article.

        A class given by its members' names is `one of a, b and c`.
        """
        shared = []
        for part in options[0].others:
            if all(part in option.others for option in options):
                shared.append(part)
        nouns = []
        for option in options:
            own = [part for part in option.others if part not in shared]
            noun = option.noun(self.pack, variable, many)
            nouns.append(noun + self._relative(variable, own, many))
        text = listed(nouns, "or")
        if len(options) == 1 and not options[0].has_attributes:
            for condition, sign in shared:
                if sign and (names := names_in(condition, variable.name)):
                    text = f"of {listed(names)}" if many else f"one of {listed(names)}"
                    shared = [part for part in shared if part != (condition, sign)]
                    break
        is_other = (Equals(variable.name, CHOSEN), False)
        remaining = [part for part in shared if part != is_other]
        text += self._relative(variable, remaining, many)
        if is_other in shared:
            return f"other {text}"
        return text

    def _relative(
        self, variable: Parameter, parts: Sequence[Signed], many: bool
    ) -> str:
        """` that is not red`, or nothing."""
        name = variable.name
        clauses = []
        denied = []
        for part, sign in parts:
            if not sign and (kind := self._complement(variable, part)):
                denied.append(kind)
            else:
                clauses.append(self._inner(part, sign))
        if len(denied) == 1:
            clauses.append(f"{name} is not {denied[0]}")
        elif denied:
            clauses.append(f"{name} is neither {listed(denied, 'nor')}")
        if not clauses:
            return ""
        if all(is_about(clause, name) for clause in clauses):
            predicates = [
                agreeing(clause.partition(" ")[2], many) for clause in clauses
            ]
            return f" that {' and '.join(predicates)}"
        return named(f" (where {' and '.join(clauses)})", {name: "it"})

    def _complement(self, variable: Parameter, condition: Condition) -> str | None:
        """What follows `is`: `red`, `a red can`, `red_can_1`."""
        if isinstance(condition, Equals):
            if condition.left == variable.name:
                return condition.right
            if condition.right == variable.name:
                return condition.left
        options = describe(self.pack, variable.name, [(condition, True)])
        if not says_what_it_is(self.pack, condition, variable.name):
            return None
        first = options[0]
        if first.others == ((condition, True),):
            return None
        if len(options) == 1 and not (first.category or first.others):
            return " and ".join(word for word in (first.size, first.color) if word)
        text = with_article(self.noun_phrase(variable, options))
        if " that " in text:
            return f"({text})"
        return text

    def universal(self, variable: Parameter, body: Condition, positive: bool) -> str:
        guard, options = split_universal(self.pack, variable, body, positive)
        name = variable.name
        classes = describe(self.pack, name, guard)
        noun = self.noun_phrase(variable, classes)
        every = f"every {noun}"
        if len(classes) > 1 and not any(option.others for option in classes):
            every = listed(
                [f"every {self.noun_phrase(variable, [option])}" for option in classes]
            )
        fact: Condition | None = None
        sign = True
        if len(options) == 1 and isinstance(options[0][0], Atom):
            fact, sign = options[0]
        if fact and not sign and is_about(text := self.say(fact), name):
            return named(text, {name: f"no {noun}"})
        text = self.joined(options, "or")
        if is_about(text, name) or (fact and sign and mentions_once(text, name)):
            return named(text, {name: every})
        label = next(self.letters)
        if fact and re.findall(r"\?[^\s,()]+", text) == [name]:
            return f"for every {noun}, {named(text, {name: 'it'})}"
        return f"for every {noun} (call it {label}), {named(text, {name: label})}"


def _is_a_count(existential: Exists) -> bool:
    inner = (part for part, sign in conjuncts(existential.body) if sign)
    return len(existential.variables) > 1 or any(
        isinstance(part, Exists) for part in inner
    )


def _shared_start(clauses: Sequence[str]) -> str:
    """`?x is ` of `?x is red` and `?x is in the tray`; just `?x ` if a `not` could seem
    to cover both.
    """
    subject = clauses[0].partition(" ")[0]
    if not subject.startswith("?") or not all(
        is_about(clause, subject) for clause in clauses
    ):
        return ""
    plain = all(
        c.startswith(f"{subject} is ")
        and not re.search(r" not | (and|or) (?=is|has)", c)
        for c in clauses
    )
    return f"{subject} is " if plain else f"{subject} "
