"""From an instruction and a scene to a goal, or to the reason why there is none."""

from planproof.domains import Pack
from planproof.domains.english.grammar.parser import readings
from planproof.domains.english.grammar.syntax import AlreadyThere, NoSkill, Refusal
from planproof.domains.english.meaning.goal import goal_of
from planproof.domains.english.reader import demands_of
from planproof.perception.scene import Scene
from planproof.verifier import Abstention, Condition, Finding

ALREADY_THERE = "already-there"
"""The kind of finding for a count that may or may not include what is in place."""


def check_wording(instruction: str, pack: Pack) -> Abstention | None:
    """None if the reader can account for every word.

    Needs no scene, so it can come before any motion.
    """
    try:
        readings(instruction, pack)
    except NoSkill as refusal:
        return _abstention("no-skill", refusal)
    except Refusal as refusal:
        return _abstention("wording", refusal)
    return None


def read_goal(instruction: str, pack: Pack, scene: Scene) -> Condition | Abstention:
    if abstention := check_wording(instruction, pack):
        return abstention
    try:
        return goal_of(demands_of(instruction, pack, scene), pack)
    except NoSkill as refusal:
        return _abstention("no-skill", refusal)
    except AlreadyThere as refusal:
        return _abstention(ALREADY_THERE, refusal)
    except Refusal as refusal:
        return _abstention("reference", refusal)


def _abstention(kind: str, refusal: Refusal) -> Abstention:
    return Abstention(str(refusal), (Finding(kind, str(refusal)),))
