"""The facts that a pack leaves to the model, asked about on each fresh picture."""

from dataclasses import replace
from itertools import product

from planproof.domains import Pack
from planproof.domains.bindings import BY_MODEL
from planproof.domains.given import Values
from planproof.domains.unmeasured import with_values
from planproof.llm.critics.facts import FactQuestions
from planproof.llm.model import Model
from planproof.perception.look import Look
from planproof.pictures import picture_of_look
from planproof.verifier import InputError


class ModelFacts:
    """A fact is asked both ways.

    Unless the model affirms one and denies the other, it stays unknown.
    """

    def __init__(self, pack: Pack, model: Model | None) -> None:
        self._pack = pack
        self._model = model
        self._names = [
            name for name, spec in pack.predicates.items() if spec.measure == BY_MODEL
        ]
        if self._names and model is None:
            message = (
                f"the pack {pack.name!r} has a model check {self._names[0]!r}, "
                "and there is none"
            )
            raise InputError.of("no-model", message, fix="add --model")
        self._latest: tuple[int, FactQuestions] | None = None

    def __call__(self, look: Look) -> Look:
        facts = sorted(fact for fact in look.problem.unknown if fact[0] in self._names)
        if not facts or self._model is None:
            return look
        picture = picture_of_look(look)
        # A look keeps its first frame when it is given further ones.
        if self._latest is None or self._latest[0] != look.number:
            questions = FactQuestions(self._model, self._pack, picture.plain)
            self._latest = (look.number, questions)
        _, questions = self._latest
        claims = list(product(facts, (True, False)))
        replies = questions.answers(claims, picture.boxes)
        answers = dict(zip(claims, replies, strict=True))
        known = Values()
        for fact in facts:
            if {answers[fact, True], answers[fact, False]} == {"yes", "no"}:
                known[fact] = answers[fact, True] == "yes"
        return replace(look, problem=with_values(self._pack, look.problem, known))
