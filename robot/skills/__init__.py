"""What the arm can do. A pack binds each of its actions to a skill by name."""

from collections.abc import Callable
from typing import TypeVar

from planproof.domains import Pack
from planproof.domains.user_code import Unusable, load_callable
from planproof.robot.skills import arranging, fixtures, pick_and_place, push
from planproof.robot.skills.handler import SkillFailed
from planproof.robot.skills.skill import Situation, Skill
from planproof.verifier import InputError
from planproof.verifier.finding import counted, did_you_mean

__all__ = ["SKILLS", "Situation", "Skill", "SkillFailed", "register_skill", "skill_for"]

Function = TypeVar("Function", bound=Callable[..., None])

SKILLS = {
    "pick": Skill.of(pick_and_place.pick),
    "place-in": Skill.of(pick_and_place.place_in),
    "place-on": Skill.of(pick_and_place.place_on),
    "place-on-table": Skill.of(pick_and_place.place_on_table),
    "place-by": Skill.of(arranging.place_by),
    "place-between": Skill.of(arranging.place_between),
    "place-in-place-of": Skill.of(arranging.place_in_place_of),
    "place-in-row": Skill.of(arranging.place_in_row),
    "push": Skill.of(push.push),
    "push-aside": Skill.of(push.push_aside),
    "open-drawer": Skill.of(fixtures.open_drawer),
    "close-drawer": Skill.of(fixtures.close_drawer),
    "turn-on": Skill.of(fixtures.turn_on),
    "turn-off": Skill.of(fixtures.turn_off),
}
_BUILT_IN = frozenset(SKILLS)


def register_skill(name: str) -> Callable[[Function], Function]:
    """A decorator that lets packs bind actions to a function by this name.

    The latest one of a name wins.
    """
    if not isinstance(name, str) or not name.strip() or ":" in name:
        fix = 'write @register_skill("name"), with no colon in the name'
        raise InputError.of("bad-skill", f"{name!r} cannot be a skill's name", fix=fix)
    if name in _BUILT_IN:
        raise InputError.of(
            "bad-skill", f"{name!r} is a built-in skill", fix="choose another name"
        )

    def register(function: Function) -> Function:
        try:
            SKILLS[name] = Skill.of(function)
        except Unusable as fault:
            message = f"the skill {name!r} cannot be used: {fault}"
            raise InputError.of("bad-skill", message, fix=fault.fix) from None
        return function

    return register


def skill_for(action: str, pack: Pack) -> Skill:
    """This runs the code that the pack names.

    So it is only for when an arm is to carry the action out.
    """
    spec = pack.actions.get(action)
    gives = f"the pack {pack.name!r} gives the action {action!r}"
    if spec is None or not spec.skill:
        raise InputError.of(
            "bad-pack", f"{gives} no skill", fix=f"the skills are {', '.join(SKILLS)}"
        )
    is_code = ":" in spec.skill or spec.skill.endswith(".py")
    if not is_code and spec.skill not in SKILLS:
        fix = did_you_mean(spec.skill, SKILLS, "skills")
        raise InputError.of(
            "bad-pack",
            f"{gives} the skill {spec.skill!r}, which does not exist",
            fix=fix,
        )
    try:
        if is_code:
            skill = Skill.of(load_callable(spec.skill, "function", spec.folder))
        else:
            skill = SKILLS[spec.skill]
        _check_arguments(skill, action, pack)
    except Unusable as fault:
        message = f"{gives} the skill {spec.skill!r}, which cannot be used: {fault}"
        raise InputError.of("bad-pack", message, fix=fault.fix) from fault
    return skill


def _check_arguments(skill: Skill, action: str, pack: Pack) -> None:
    parameters = pack.domain.actions[action].parameters
    if skill.fewest > len(parameters):
        needs = f"it needs {counted(skill.fewest, 'argument')} after the situation"
        raise Unusable(f"{needs}, and the action has {len(parameters)}")
    for index, parameter in enumerate(parameters):
        if index not in skill.needs_objects or not pack.object_types:
            continue
        kinds = pack.object_types.values()
        if not any(pack.domain.fits(kind, parameter) for kind in kinds):
            raise Unusable(
                f"it needs an object on the table, and {parameter} is never one"
            )
