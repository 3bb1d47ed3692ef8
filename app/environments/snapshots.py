"""What `plan` starts from: a camera's look, a photograph, or a problem file."""

import re
from dataclasses import dataclass, replace
from functools import cache, partial
from os import PathLike, fspath

from planproof import events
from planproof.domains import Pack
from planproof.environments.arm.constraints import OpenConstraints
from planproof.llm.task import Task
from planproof.perception.cameras.photograph import load_photograph, shrunk
from planproof.perception.detectors import Detector, named
from planproof.perception.look import Look
from planproof.pictures import Size, picture_of, picture_of_look
from planproof.verifier import (
    And,
    InputError,
    Problem,
    read_problem,
    read_text,
)


@dataclass(frozen=True)
class Snapshot:
    task: Task
    event: events.Event | None = None
    """What shows it in the record."""
    size: Size | None = None
    """Of the picture as the user has it, which boxes are reported in."""

    @property
    def look(self) -> Look | None:
        if isinstance(self.event, events.Looked):
            return self.event.look
        return None


def from_look(instruction: str, pack: Pack, look: Look) -> Snapshot:
    measure = cache(partial(OpenConstraints(instruction, pack, look).problem, look))
    picture = picture_of_look(look)
    task = Task(
        instruction, pack, look.problem, look.scene, measure=measure, picture=picture
    )
    return Snapshot(task, events.Looked(look), picture.plain.size)


def from_photograph(
    instruction: str, pack: Pack, path: str | PathLike[str], detector: Detector | None
) -> Snapshot:
    photograph = load_photograph(path)
    image = shrunk(photograph)
    things = []
    if detector and pack.object_types:
        things = named(detector.find(image, pack.categories), pack)
    objects = {}
    for thing in things:
        role = "container" if thing.holds else "item"
        objects[thing.name] = pack.object_types[role]
    picture = picture_of(image, {each.name: each.box for each in things})
    problem = Problem("photograph", pack.domain.name, objects, frozenset(), {}, And())
    task = Task(instruction, pack, problem, picture=picture, facts="unmeasured")
    return Snapshot(task, events.Photographed(picture), photograph.size)


def from_problem(
    instruction: str, pack: Pack, path: str | PathLike[str], shown: Snapshot | None
) -> Snapshot:
    """The file's goal is the goal.

    Only where it is empty does the proposer state one.
    """
    problem = problem_for(pack, path)
    task = Task(instruction, pack, problem, facts="given")
    if problem.goal != And():
        task = replace(task, goal=problem.goal)
    if shown is None:
        return Snapshot(task)
    return replace(shown, task=replace(task, picture=shown.task.picture))


def problem_for(pack: Pack, path: str | PathLike[str]) -> Problem:
    text = read_text(path)
    try:
        return read_problem(text, pack.domain, fspath(path))
    except InputError as error:
        named_domain = re.search(r"\(\s*:domain\s+([\w-]+)", text.lower())
        if named_domain is None or named_domain[1] == pack.domain.name:
            raise
        message = (
            f"the problem is for the domain '{named_domain[1]}', "
            f"and does not fit '{pack.domain.name}'"
        )
        cause = f"{message}\n{error.finding.message}"
        raise InputError.of(
            "wrong-domain", cause, path, fix="name its domain with --domain"
        ) from None
