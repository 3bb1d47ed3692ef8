"""Say which categories each object belongs to: surely, perhaps, or not."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

import numpy as np

from planproof.domains.category import SIZES, Category
from planproof.perception.color.histogram import is_plain, likeness
from planproof.perception.color.main_color import main_color
from planproof.perception.detectors.siglip import Embedder
from planproof.perception.geometry.footprint import Footprint
from planproof.perception.naming.examples import Examples
from planproof.perception.naming.phrases import is_recognised, margin
from planproof.perception.scene import Naming, SceneObject
from planproof.perception.segmentation.instance import Instance

SURE, DOUBTFUL = -0.5, -2.0
"""Of a margin. A fitting phrase often does a little worse than a near synonym among the
everyday names."""
CERTAIN = 4.0
BEYOND_DOUBT = 10 * CERTAIN
OUTCLASSED = 2.0
"""A phrase does not mean an object that has a better name, if it suits another so much
more."""
WORTH_A_VIEW, SETTLED = -6.0, 0.0
"""Between these, another view may change what an object is called."""
ANOTHER_VIEW = 6.0
"""By so much a thing may fall short of its own example picture."""
SIZE_ERROR = 0.06

Margins = dict[str, float]


class Namer:
    def __init__(
        self, categories: Iterable[Category], embedder: Embedder | None
    ) -> None:
        """With no embedder, all that is known is what a detector has called each
        object."""
        self._categories = {category.name: category for category in categories}
        self._embedder = embedder
        self._examples = {
            category.name: Examples(category.pictures, embedder)
            for category in self._categories.values()
            if category.pictures and embedder
        }

    @property
    def categories(self) -> Collection[Category]:
        return self._categories.values()

    @property
    def phrases(self) -> list[str]:
        return [category.phrase for category in self._categories.values()]

    def named(
        self, things: Sequence[SceneObject], bases: Collection[int] = ()
    ) -> list[SceneObject]:
        """`bases` are the indices of those that have something on them or in them."""
        margins = [self._margins(thing) for thing in things]
        for name, category in self._categories.items():
            if self._embedder and category.mention and category.mention.bears:
                own = [each[name] for each in margins]
                index = _by_elimination(things, own, bases, self._embedder)
                if index is not None:
                    margins[index][name] = SURE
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
        if not earlier.naming:
            return True
        return all(
            self._by_looks(instance, self._categories[name]) >= DOUBTFUL
            for name in earlier.naming.sure
        )

    def is_robot(self, instance: Instance) -> bool:
        """The arm is white, grey and black.

        So are some things, which only a model can tell from it.
        """
        color, colors = main_color(instance.pixels)
        possible = {color, *colors} - {None}
        if not possible or not possible <= {"white", "grey", "black"}:
            return False
        if self._embedder is None:
            return True
        parts = ("robot gripper", "robot arm", "camera", "cable")
        best = max(margin(part, instance.sightings, self._embedder) for part in parts)
        return best > -CERTAIN

    def _margins(self, thing: SceneObject) -> Margins:
        instance = thing.seen_as
        margins = {}
        for name, category in self._categories.items():
            margins[name] = self._by_looks(instance, category)
            if _size_as(thing, category) and (self._embedder or not instance.phrases):
                margins[name] = max(margins[name], 0.0)
            if name in instance.answers:
                margins[name] = (
                    BEYOND_DOUBT if instance.answers[name] else -BEYOND_DOUBT
                )
        return margins

    def _by_looks(self, instance: Instance, category: Category) -> float:
        is_called = category.phrase in instance.phrases
        if self._embedder is None:
            if is_called:
                return CERTAIN * instance.phrases[category.phrase]
            if instance.phrases:
                return -BEYOND_DOUBT
            return DOUBTFUL
        own = margin(category.phrase, instance.sightings, self._embedder)
        if category.name in self._examples:
            return self._by_example(instance, category.name, own)
        if is_called:
            # Two models that agree settle a close call.
            return own + (SURE - DOUBTFUL)
        return own

    def _by_example(self, instance: Instance, name: str, by_words: float) -> float:
        """Words that suit make up for a picture from another side or distance, but not
        where it is more like another taught thing."""

        def by_picture(taught: str) -> float:
            return self._examples[taught].margin(instance.sightings, instance.length)

        own = by_picture(name)
        with_words = min(by_words, own + ANOTHER_VIEW)
        if with_words <= max(own, WORTH_A_VIEW):
            return own
        if max(map(by_picture, self._examples)) > own + OUTCLASSED / 2:
            return own
        return with_words

    def _with_names(self, thing: SceneObject, margins: Margins) -> SceneObject:
        mentioned = {
            name for name, category in self._categories.items() if category.mention
        }
        ranked = sorted(
            margins, key=lambda name: (name in mentioned, margins[name]), reverse=True
        )
        sure = tuple(name for name in ranked if margins[name] >= SURE)
        doubtful = tuple(name for name in ranked if DOUBTFUL <= margins[name] < SURE)
        scores = {name: _score(margins[name]) for name in (*sure, *doubtful)}
        unsettled = 0.0
        if self._embedder:
            unsettled = _unsettled([margins[name] for name in mentioned])
        color, colors = main_color(thing.seen_as.pixels)
        is_blank = self._embedder is None and not sure
        named = replace(
            thing,
            color=color,
            naming=Naming(sure, doubtful, colors, scores, unsettled, is_blank),
        )
        if not sure:
            return named
        mentions = list(filter(None, (self._categories[name].mention for name in sure)))
        is_moved = bool(mentions) and all(mention.is_moved for mention in mentions)
        size = _size_as(thing, self._categories[sure[0]])
        return replace(
            named, category=sure[0], size=size, holds=thing.holds and not is_moved
        )


def _by_elimination(
    things: Sequence[SceneObject],
    margins: Sequence[float],
    bases: Collection[int],
    embedder: Embedder,
) -> int | None:
    """Which is the book of `the cup on the book`, if none looks enough like one.

    A thing with something on it shows too little of itself. Among those that are not
    plainly something else, it will do that the name suits it best, and clearly better
    than it does any other that bears something.
    """
    if max(margins, default=SURE) >= SURE:
        return None
    possible = {}
    for index, thing in enumerate(things):
        is_close = margins[index] >= DOUBTFUL
        if is_close or not is_recognised(thing.seen_as.sightings, embedder):
            possible[index] = margins[index]
    best = max(possible, key=possible.__getitem__, default=None)
    if best is None or best not in bases or margins[best] <= WORTH_A_VIEW:
        return None
    for other in possible.keys() & bases:
        is_rival = other != best and not _are_parts(things[best], things[other])
        if is_rival and margins[other] > margins[best] - OUTCLASSED / 2:
            return None
    return best


def _are_parts(one: SceneObject, other: SceneObject) -> bool:
    """Of one thing, as an open drawer and its cabinet are: they touch, in one paint."""
    is_alike = likeness(one.seen_as.histogram, other.seen_as.histogram) > 0.5
    return is_alike and Footprint.of(one).gap(Footprint.of(other)) < 0


def _unsettled(margins: list[float]) -> float:
    """How much another view could change, by the margins of the instruction's nouns."""
    has_a_clear_name = any(each > CERTAIN / 2 for each in margins)
    has_a_doubt = any(DOUBTFUL <= each < SURE for each in margins)
    open_questions = [each for each in margins if WORTH_A_VIEW < each < SETTLED]
    if not open_questions or (has_a_clear_name and not has_a_doubt):
        return 0.0
    return _score(max(open_questions))


def _score(margin: float) -> float:
    """0.75 where a name becomes sure, and 0.25 where it comes into question."""
    middle, width = (SURE + DOUBTFUL) / 2, (SURE - DOUBTFUL) / 2
    return float(1 / (1 + 3 ** ((middle - margin) / width)))


def _size_as(thing: SceneObject, category: Category) -> str | None:
    """The size in which a box or a cylinder of one paint has that category's very
    shape.

    Such a thing has no looks to go by. A round shape says too little: a plum has a
    ball's.
    """
    outline = {"box": "square", "cylinder": "round"}.get(category.shape)
    is_hollow = thing.body is not None and thing.body.hollow is not None
    is_alike = is_hollow if category.holds else thing.flat_top
    if (
        thing.outline != outline
        or not is_alike
        or not is_plain(thing.seen_as.histogram)
    ):
        return None
    wanted = np.array([*sorted(category.size[:2], reverse=True), category.size[2]])
    sizes = ["medium"] if category.holds else list(SIZES)
    for size in sizes:
        if np.allclose(thing.extent, SIZES[size] * wanted, rtol=SIZE_ERROR, atol=0.003):
            return size
    return None
