"""An action split into its plain STRIPS part and the rest.

The first is run by set algebra, and the rest is interpreted.
"""

from collections.abc import Callable, Container, Sequence
from operator import itemgetter

from planproof.verifier.pddl.conditions import (
    Atom,
    Condition,
    Fact,
    Parameter,
    Signed,
    conjuncts,
)
from planproof.verifier.pddl.effects import Change, Effect

Picker = Callable[[tuple[str, ...]], Fact]


class Template:
    """Each picker makes one fact from a row: the step's arguments, then `words`."""

    def __init__(
        self,
        parameters: Sequence[Parameter],
        precondition: Condition,
        effects: Sequence[Effect],
        derived: Container[str],
    ) -> None:
        self.variables = tuple(parameter.name for parameter in parameters)
        self.words: tuple[str, ...] = ()
        self.needs: list[Picker] = []
        self.adds: list[Picker] = []
        self.deletes: list[Picker] = []
        self.conditions: list[Signed] = []
        self.effects: list[Effect] = []
        for part, positive in conjuncts(precondition):
            if positive and isinstance(part, Atom) and part.predicate not in derived:
                self.needs.append(self._picker(part))
            else:
                self.conditions.append((part, positive))
        for effect in effects:
            if not isinstance(effect, Change):
                self.effects.append(effect)
            elif effect.value:
                self.adds.append(self._picker(effect.atom))
            else:
                self.deletes.append(self._picker(effect.atom))

    def _picker(self, atom: Atom) -> Picker:
        words = (atom.predicate, *atom.args)
        known = self.variables + self.words
        self.words += tuple([word for word in words if word not in known])
        row = self.variables + self.words
        columns = [row.index(word) for word in words]
        if atom.args:
            return itemgetter(*columns)
        # With a single index, itemgetter gives the item and not a tuple.
        return itemgetter(slice(columns[0], columns[0] + 1))
