"""Set a proposer's goal beside what the built-in reader makes of the instruction."""

from dataclasses import replace

from planproof.domains import Pack, goal_classes
from planproof.llm.embedded import read_goal
from planproof.llm.task import Task
from planproof.methods.vouching.comparison import GoalComparison
from planproof.perception.scene import Scene, SceneObject
from planproof.verifier import Abstention, Condition, InputError, Problem
from planproof.verifier.grounding.budget import GaveUp


def readers_goal(task: Task, problem: Problem) -> Condition | Abstention:
    """Without a measured scene, the reader goes by the problem's facts."""
    pack = task.pack
    if task.scene is None and not (pack.object_types and pack.measured_by("category")):
        return Abstention("The pack does not say what its objects are called.")
    return read_goal(task.instruction, pack, task.scene or _scene_of(pack, problem))


def agrees(pack: Pack, problem: Problem, meant: Condition) -> bool:
    """Whether the problem's goal is proved to come to the reader's."""
    try:
        return GoalComparison(pack, problem).agrees(problem.goal, meant)
    except (GaveUp, RecursionError, InputError):
        return False


def covers_the_same(pack: Pack, problem: Problem, meant: Condition) -> bool:
    """Goals that agree now may still part when another red can turns up: one names
    cans, one a class.
    """
    stated = goal_classes(pack, problem)
    read = goal_classes(pack, replace(problem, goal=meant))
    return {each.description for each in stated} == {each.description for each in read}


def _scene_of(pack: Pack, problem: Problem) -> Scene:
    """Everything stands in one spot, so the reader abstains on words that turn on
    positions.
    """

    def value(measure: str, name: str) -> str | None:
        predicate = pack.measured_by(measure)
        found = [
            fact[2]
            for fact in problem.init
            if fact[:2] == (predicate, name) and len(fact) == 3
        ]
        return found[0] if len(found) == 1 else None

    things = []
    for name, kind in problem.objects.items():
        if kind in pack.object_types.values():
            thing = SceneObject(
                name,
                value("category", name),
                value("color", name),
                value("size", name),
                position=(0, 0, 0),
                extent=(0, 0, 0),
                holds=kind == pack.object_types.get("container"),
                on=value("rests-on", name),
                inside=value("inside", name),
            )
            things.append(thing)
    return Scene(tuple(things))
