"""The target grounder: rank the candidates for a keyword, locate and crop each, and
judge it.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from planproof.llm import briefing
from planproof.llm.backend import Message, Request
from planproof.llm.critics.asking import ask
from planproof.llm.model import Model
from planproof.llm.papers.tiger.planner import UnusableSubgoals
from planproof.llm.papers.tiger.subgoals import keyword
from planproof.llm.replies.schemas import BOOLEAN, array, record, text
from planproof.llm.task import BOX_SCALE, Task
from planproof.verifier import Finding

if TYPE_CHECKING:
    from PIL.Image import Image

_SPARE = 2
"""How many candidates may be judged beyond those that are wanted."""
_MARGIN, _CROP_SIDE = 0.25, 384
_VERDICT = record(reasoning=text(200), fits=BOOLEAN)
_VERDICT_SHAPE = {
    "type": "object",
    "properties": {"fits": BOOLEAN},
    "required": ["fits"],
}


def ground(
    model: Model, task: Task, word: str, count: int | None, candidates: Sequence[str]
) -> list[str]:
    """`count` of the candidates, or for None all that fit.

    Raises `UnusableSubgoals` if there are too few.
    """
    named = [
        name
        for name in candidates
        if keyword(name).replace(" ", "") == word.replace(" ", "")
    ]
    if count == 1 and len(named) == 1 and task.picture is None:
        return named
    chosen: list[str] = []
    ranked = []
    if candidates:
        ranked = _ranked(model, task, word, candidates, count and count + _SPARE)
    for name in ranked:
        if _fits(model, task, word, name):
            chosen.append(name)
        if len(chosen) == count:
            break
    if len(chosen) < (count or 1):
        if chosen:
            message = f"only {len(chosen)} of {count} objects fit the keyword '{word}'"
        else:
            message = f"no object fits the keyword '{word}'"
        fix = "name it as the instruction does, or leave it out"
        raise UnusableSubgoals(Finding("ungrounded", message, fix=fix), "")
    return chosen


def _ranked(
    model: Model, task: Task, word: str, candidates: Sequence[str], most: int | None
) -> list[str]:
    prompt = model.prompt(
        "tiger_rank",
        word=word,
        instruction=briefing.instruction_of(task),
        has_picture=task.picture is not None,
        candidates={name: _about(task, name) for name in candidates},
    )
    longest = min(most or len(candidates), len(candidates))
    schema = record(ranking=array({"enum": list(candidates)}, 1, longest))
    request = Request(
        "ranker", (Message("user", prompt, briefing.images(task)),), schema
    )
    answer = ask(model, request, record(ranking=array(text())))
    if answer.fault:
        raise UnusableSubgoals(answer.fault, answer.text)
    names = dict.fromkeys(name.strip().lower() for name in answer.value["ranking"])
    return [name for name in names if name in candidates][:most]


def _fits(model: Model, task: Task, word: str, name: str) -> bool:
    crop = _crop(task, name)
    prompt = model.prompt(
        "tiger_judge",
        word=word,
        instruction=briefing.instruction_of(task),
        name=name,
        about=_about(task, name),
        has_crop=bool(crop),
    )
    request = Request("target judge", (Message("user", prompt, crop),), _VERDICT)
    answer = ask(model, request, _VERDICT_SHAPE)
    if answer.fault:
        raise UnusableSubgoals(answer.fault, answer.text)
    return bool(answer.value["fits"])


def _crop(task: Task, name: str) -> "tuple[Image, ...]":
    """From the unmarked picture, with some of the surroundings, and enlarged."""
    if task.picture is None or name not in task.picture.boxes:
        return ()
    image = task.picture.plain
    box = task.picture.boxes[name]
    x1, x2 = box[0] * image.width / BOX_SCALE, box[2] * image.width / BOX_SCALE
    y1, y2 = box[1] * image.height / BOX_SCALE, box[3] * image.height / BOX_SCALE
    margin = _MARGIN * max(x2 - x1, y2 - y1)
    left = max(0, round(x1 - margin))
    top = max(0, round(y1 - margin))
    right = min(image.width, round(x2 + margin))
    bottom = min(image.height, round(y2 + margin))
    if right <= left or bottom <= top:
        return ()
    scale = max(1, _CROP_SIDE / max(right - left, bottom - top))
    size = round((right - left) * scale), round((bottom - top) * scale)
    return (image.crop((left, top, right, bottom)).resize(size),)


def _about(task: Task, name: str) -> list[str]:
    known = task.problem.init - task.problem.unknown
    facts = sorted(fact for fact in known if fact[1:2] == (name,))
    return [task.pack.say_fact(fact) for fact in facts[:8]]
