"""What the arm can do. A pack binds each of its actions to a skill by name."""

from collections.abc import Callable
from dataclasses import dataclass

from planproof.domains import Pack
from planproof.perception.scene import Scene, SceneObject
from planproof.robot.skills.pick_and_place import Situation, pick, place_in, place_on, place_on_table
from planproof.verifier import InputError, Step, suggest

__all__ = ["SKILLS", "Situation", "Skill", "skill_for"]


@dataclass(frozen=True)
class Skill:
    objects: int
    """How many of an action's arguments it takes."""
    function: Callable[..., None]

    def subjects(self, step: Step, scene: Scene) -> list[SceneObject]:
        """The objects whose poses its motions rest on."""
        return [scene[name] for name in step.args[: self.objects]]

    def carry_out(self, step: Step, situation: Situation) -> None:
        self.function(situation, *self.subjects(step, situation.scene))


SKILLS = {
    "pick": Skill(1, pick),
    "place-in": Skill(2, place_in),
    "place-on": Skill(2, place_on),
    "place-on-table": Skill(1, place_on_table),
}


def skill_for(action: str, pack: Pack) -> Skill:
    skill = pack.actions[action].skill if action in pack.actions else None
    if skill not in SKILLS:
        near = suggest(skill or "", SKILLS)
        fix = f"did you mean {near!r}?" if near else f"the skills are {', '.join(SKILLS)}"
        lack = f"the skill {skill!r}, which does not exist" if skill else "no skill"
        raise InputError.of("bad-pack", f"the pack {pack.name!r} gives the action {action!r} {lack}", fix=fix)
    if SKILLS[skill].objects > len(pack.domain.actions[action].parameters):
        raise InputError.of(
            "bad-pack", f"the skill {skill!r} takes more objects than the action {action!r} has"
        )
    return SKILLS[skill]
