"""From an instruction and a scene to a goal, or to the reason why there is none."""

from planproof.domains import Pack, read_back
from planproof.llm.embedded.binding import bind
from planproof.llm.embedded.demands import Demand, Stay, meaning
from planproof.llm.embedded.goal import goal_of
from planproof.llm.embedded.syntax import ADVICE, AlreadyThere, Refusal, Unclear
from planproof.llm.embedded.wording import readings
from planproof.perception.scene import Scene
from planproof.verifier import Abstention, Condition, Finding

ALREADY_THERE = "already-there"
"""The kind of finding for a count that may or may not include what is in place."""


def check_wording(instruction: str, pack: Pack) -> Abstention | None:
    """None if the reader can account for every word. Needs no scene, so it can come before any motion."""
    try:
        readings(instruction, pack)
    except Refusal as refusal:
        return _abstention("wording", refusal)
    return None


def read_goal(instruction: str, pack: Pack, scene: Scene) -> Condition | Abstention:
    if abstention := check_wording(instruction, pack):
        return abstention
    try:
        return goal_of(_demands(instruction, pack, scene), pack)
    except AlreadyThere as refusal:
        return _abstention(ALREADY_THERE, refusal)
    except Refusal as refusal:
        return _abstention("reference", refusal)


def left_alone(instruction: str, pack: Pack, scene: Scene) -> frozenset[str]:
    """What the instruction says not to touch. A goal can only say where such a thing must end up."""
    try:
        demands = _demands(instruction, pack, scene)
    except Refusal:
        return frozenset()
    return frozenset().union(*(demand.things.names for demand in demands if isinstance(demand, Stay)))


def _demands(instruction: str, pack: Pack, scene: Scene) -> tuple[Demand, ...]:
    """The one meaning that the scene bears out."""
    meanings: dict[object, tuple[Demand, ...]] = {}
    refusals: list[Refusal] = []
    for reading in readings(instruction, pack):
        try:
            demands = bind(reading, scene, pack)
            meanings.setdefault(meaning(demands), demands)
        except Unclear:
            raise
        except Refusal as refusal:
            refusals.append(refusal)
    if not meanings:
        raise refusals[0]
    first, *others = meanings.values()
    if others:
        one, other = (read_back(pack, goal_of(demands, pack)) for demands in (first, others[0]))
        raise Refusal(f'The instruction can mean "{one}" or "{other}" {ADVICE}')
    return first


def _abstention(kind: str, refusal: Refusal) -> Abstention:
    return Abstention(str(refusal), (Finding(kind, str(refusal)),))
