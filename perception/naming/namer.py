"""Say which categories each object belongs to: surely, perhaps, or not."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from planproof.domains.category import SIZES, Category
from planproof.perception.color.histogram import is_plain
from planproof.perception.color.main_color import main_color
from planproof.perception.detectors.siglip import Embedder
from planproof.perception.naming.examples import Examples
from planproof.perception.naming.phrases import margin
from planproof.perception.scene import Naming, SceneObject
from planproof.perception.segmentation.instance import Instance

SURE, DOUBTFUL = -0.5, -2.0
"""Of a margin. A fitting phrase often does a little worse than a near synonym among the everyday names."""
CERTAIN = 4.0
OUTCLASSED = 2.0
"""A phrase does not mean an object that has a better name, if it suits another so much more."""
WORTH_A_VIEW, SETTLED = -6.0, 0.0
"""Between these, another view may change what an object is called."""
SIZE_ERROR = 0.06

Margins = dict[str, float]


class Namer:
    def __init__(
        self, categories: Iterable[Category], embedder: Embedder | None
    ) -> None:
        """With no embedder, all that is known is what a detector has called each object."""
        self._categories = {category.name: category for category in categories}
        self._embedder = embedder
        self._examples = {
            category.name: Examples(category.pictures, embedder)
            for category in self._categories.values()
            if category.pictures and embedder
        }

    @property
    def phrases(self) -> list[str]:
        return [category.phrase for category in self._categories.values()]

    def named(self, things: Sequence[SceneObject]) -> list[SceneObject]:
        margins = [self._margins(thing) for thing in things]
        for name in self._categories:
            best = max((each[name] for each in margins), default=0.0)
            for each in margins:
                is_outclassed = best >= SURE and each[name] < min(0, best - OUTCLASSED)
                if self._embedder and is_outclassed:
                    each[name] = min(each[name], WORTH_A_VIEW)
        return [
            self._with_names(thing, each)
            for thing, each in zip(things, margins, strict=True)
        ]

    def could_be(self, instance: Instance, earlier: SceneObject) -> bool:
        """Whether it could be called whatever the earlier object surely was."""
        names = earlier.naming.sure if earlier.naming else ()
        return all(
            self._by_looks(instance, self._categories[name]) >= DOUBTFUL
            for name in names
        )

    def is_robot(self, instance: Instance) -> bool:
        """The arm is white, grey and black. So are some things, which only a model can tell from it."""
        color, colors = main_color(instance.pixels)
        if not {color, *colors} <= {None, "white", "grey", "black"} or not (
            color or colors
        ):
            return False
        if self._embedder is None:
            return True
        parts = ("robot gripper", "robot arm", "camera", "cable")
        return (
            max(margin(part, instance.sightings, self._embedder) for part in parts)
            > -CERTAIN
        )

    def _margins(self, thing: SceneObject) -> Margins:
        instance = thing.instance
        assert instance is not None, "it comes from masks"
        margins = {
            name: self._by_looks(instance, category)
            for name, category in self._categories.items()
        }
        for name, category in self._categories.items():
            if _size_as(thing, category) and (self._embedder or not instance.phrases):
                margins[name] = max(margins[name], 0.0)
            if name in instance.answers:
                margins[name] = (
                    10 * CERTAIN if instance.answers[name] else -10 * CERTAIN
                )
        return margins

    def _by_looks(self, instance: Instance, category: Category) -> float:
        is_called = category.phrase in instance.phrases
        if self._embedder is None:
            if is_called:
                return CERTAIN * instance.phrases[category.phrase]
            return -10 * CERTAIN if instance.phrases else DOUBTFUL
        if category.name in self._examples:
            return self._examples[category.name].margin(
                instance.sightings, instance.length
            )
        own = margin(category.phrase, instance.sightings, self._embedder)
        # Two models that agree settle a close call.
        return own + (SURE - DOUBTFUL) * is_called

    def _with_names(self, thing: SceneObject, margins: Margins) -> SceneObject:
        assert thing.instance is not None, "it comes from masks"
        mentioned = {
            name for name, category in self._categories.items() if category.mention
        }
        ranked = sorted(
            margins, key=lambda name: (name in mentioned, margins[name]), reverse=True
        )
        sure = tuple(name for name in ranked if margins[name] >= SURE)
        doubtful = tuple(name for name in ranked if DOUBTFUL <= margins[name] < SURE)
        scores = {name: _score(margins[name]) for name in (*sure, *doubtful)}
        open_questions = [
            margins[name]
            for name in mentioned
            if WORTH_A_VIEW < margins[name] < SETTLED
        ]
        is_settled = any(
            margins[name] > CERTAIN / 2 for name in mentioned
        ) and not mentioned & {*doubtful}
        unsettled = (
            _score(max(open_questions))
            if open_questions and self._embedder and not is_settled
            else 0.0
        )
        color, colors = main_color(thing.instance.pixels)
        is_blank = self._embedder is None and not sure
        named = replace(
            thing,
            color=color,
            naming=Naming(sure, doubtful, colors, scores, unsettled, is_blank),
        )
        if not sure:
            return named
        mentions = [
            mention for name in sure if (mention := self._categories[name].mention)
        ]
        is_moved = bool(mentions) and all(mention.is_moved for mention in mentions)
        size = _size_as(thing, self._categories[sure[0]])
        return replace(
            named, category=sure[0], size=size, holds=thing.holds and not is_moved
        )


def _score(margin: float) -> float:
    """0.75 where a name becomes sure, and 0.25 where it comes into question."""
    middle, width = (SURE + DOUBTFUL) / 2, (SURE - DOUBTFUL) / 2
    return float(1 / (1 + 3 ** ((middle - margin) / width)))


def _size_as(thing: SceneObject, category: Category) -> str | None:
    """The size in which a box or a cylinder of one paint has that category's very shape.

    Such a thing has no looks to go by. A round shape says too little: a plum has a ball's.
    """
    assert thing.instance is not None, "it comes from masks"
    outline = {"box": "square", "cylinder": "round"}.get(category.shape)
    is_hollow = thing.body is not None and thing.body.hollow is not None
    is_alike = is_hollow if category.holds else thing.flat_top
    if (
        thing.outline != outline
        or not is_alike
        or not is_plain(thing.instance.histogram)
    ):
        return None
    wanted = np.array([*sorted(category.size[:2], reverse=True), category.size[2]])
    for size in ["medium"] if category.holds else SIZES:
        if np.allclose(thing.extent, SIZES[size] * wanted, rtol=SIZE_ERROR, atol=0.003):
            return size
    return None
