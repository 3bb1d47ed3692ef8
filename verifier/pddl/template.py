"""An action split into its plain STRIPS part, which is set algebra, and the rest, which is interpreted."""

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
    """Each picker makes one fact from a row: the step's arguments followed by `words`."""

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
            if isinstance(effect, Change):
                (self.adds if effect.value else self.deletes).append(
                    self._picker(effect.atom)
                )
            else:
                self.effects.append(effect)

    def _picker(self, atom: Atom) -> Picker:
        words = (atom.predicate, *atom.args)
        self.words += tuple(
            word for word in words if word not in self.variables + self.words
        )
        columns = [(self.variables + self.words).index(word) for word in words]
        # With a single index, itemgetter gives the item and not a tuple.
        return (
            itemgetter(*columns)
            if atom.args
            else itemgetter(slice(columns[0], columns[0] + 1))
        )
