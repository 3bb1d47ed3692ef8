"""Pick objects out by where they stand or how big they are. The robot's left is +y."""

from collections.abc import Sequence
from math import prod

from planproof.domains.category import SIZES
from planproof.domains.english.grammar.syntax import Adjective, Refusal
from planproof.domains.english.meaning import locating
from planproof.domains.english.meaning.locating import MARGIN, THE_ROBOT
from planproof.domains.english.scene import Referent, SceneDescription
from planproof.domains.pack import Pack
from planproof.domains.words import listed

_SIGN = {"left": 1, "leftmost": 1, "right": -1, "rightmost": -1}


def narrowed(
    things: Sequence[Referent],
    adjectives: Sequence[Adjective],
    count: int | None,
    scene: SceneDescription,
    pack: Pack,
) -> Sequence[Referent]:
    """`count` is how many the user has in mind: None for a plural such as
    `the largest cubes`.
    """
    for adjective in sorted(
        adjectives, key=lambda adjective: adjective.kind == "extreme"
    ):
        if adjective.kind == "empty":
            filled = {item.inside for item in scene.objects}
            things = [each for each in things if each.holds and each.name not in filled]
        elif adjective.kind == "side":
            single = count == 1 and all(other.kind != "extreme" for other in adjectives)
            things = _on_side(things, adjective.value, single)
        elif adjective == Adjective("extreme", "center"):
            things = locating.at_centre(things, scene.centre, count)
        elif adjective.kind == "extreme":
            things = _extreme(things, adjective.value, count, pack)
    return things


def _on_side(things: Sequence[Referent], side: str, single: bool) -> list[Referent]:
    """`The left cube` of two or three is the leftmost; `the cubes on the left` are left
    of the robot.
    """
    if single and len(things) in (2, 3):
        return _extreme_by_position(things, side, 1)
    astride = [thing.name for thing in things if abs(thing.position[1]) < MARGIN / 3]
    if astride:
        raise Refusal(
            f"It is not clear whether {listed(astride)} counts as on the {side}: "
            "it is dead ahead."
        )
    return [thing for thing in things if _SIGN[side] * thing.position[1] > 0]


def _extreme(
    things: Sequence[Referent], word: str, count: int | None, pack: Pack
) -> list[Referent]:
    if not things or (count or 0) > len(things):
        return list(things)
    if word in ("top", "middle", "bottom") and all(each.drawer for each in things):
        return _by_height(things, word, count or 1)
    if word in ("top", "bottom"):
        bases = {thing.on for thing in things}
        if word == "top":
            return [thing for thing in things if thing.on and thing.name not in bases]
        return [thing for thing in things if not thing.on and thing.name in bases]
    if word in ("closest", "farthest"):
        return locating.by_distance(things, THE_ROBOT, word, count)
    if word in ("front", "back"):
        # From far enough behind the robot, only x counts.
        rank = "closest" if word == "front" else "farthest"
        return locating.by_distance(things, THE_ROBOT._replace(x=-1e3), rank, count)
    if word not in ("leftmost", "rightmost", "middle"):
        return _extreme_by_size(things, word, count, pack)
    if count is None:
        raise Refusal(f"It is not clear how many count as the {word} ones.")
    if word != "middle":
        return _extreme_by_position(things, word, count)
    if count != 1 or len(things) % 2 == 0:
        raise Refusal(
            f"There is no one middle among {listed([thing.name for thing in things])}."
        )
    left_half = _extreme_by_position(things, "left", len(things) // 2 + 1)
    return _extreme_by_position(left_half, "right", 1)


def _by_height(drawers: Sequence[Referent], word: str, count: int) -> list[Referent]:
    names = listed([each.name for each in drawers])
    if len({each.drawer.front for each in drawers if each.drawer}) > 1:
        raise Refusal(f"{names} are not of one cabinet. Say which cabinet is meant.")
    ranked = sorted(drawers, key=lambda each: each.position[2], reverse=word == "top")
    if word != "middle":
        return ranked[:count]
    if count != 1 or len(ranked) % 2 == 0 or len(ranked) == 1:
        raise Refusal(f"There is no one middle among {names}.")
    return [ranked[len(ranked) // 2]]


def _extreme_by_position(
    things: Sequence[Referent], side: str, count: int
) -> list[Referent]:
    ranked = sorted(things, key=lambda thing: -_SIGN[side] * thing.position[1])
    if len(ranked) > count:
        last, following = ranked[count - 1], ranked[count]
        if abs(last.position[1] - following.position[1]) < MARGIN:
            raise Refusal(
                f"{last.name} and {following.name} are about equally "
                f"far {side.removesuffix('most')}."
            )
    return ranked[:count]


def _extreme_by_size(
    things: Sequence[Referent], word: str, count: int | None, pack: Pack
) -> list[Referent]:
    """By the pack's sizes, so that noise never separates two things that are alike."""
    sign = -1 if word.startswith("large") else 1
    bulk: dict[str, tuple[float, float]] = {}
    for thing in things:
        category = pack.categories.get((thing.category or "").replace("_", " "))
        if (
            category is None
            or not category.has_shape
            or (thing.size is None and not thing.holds)
        ):
            raise Refusal(
                f"The size of {thing.name} could not be measured, "
                f"so the {word} is not known."
            )
        sides = [side * SIZES[thing.size or "medium"] for side in category.size]
        filled = {"box": 1.0, "cylinder": 0.785}.get(category.shape, 0.524)
        bulk[thing.name] = (sign * filled * prod(sides), sign * max(sides))
    ranked = sorted(things, key=lambda thing: bulk[thing.name])
    if count is None:
        if word.endswith("er") and len(set(bulk.values())) != 2:
            raise Refusal(
                f"It is not clear which are the {word} ones: "
                "they do not come in two sizes."
            )
        count = sum(measure == bulk[ranked[0].name] for measure in bulk.values())
    for winner in ranked[:count]:
        for loser in ranked[count:]:
            if (
                bulk[winner.name] == bulk[loser.name]
                or bulk[winner.name][1] > bulk[loser.name][1]
            ):
                raise Refusal(f"The {word} could be {winner.name} or {loser.name}.")
    return ranked[:count]
