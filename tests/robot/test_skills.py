"""A user's own skills, from a pack's file and from Python."""

import re
import shutil
from pathlib import Path

import pytest

from planproof import InputError, plan, run, validate
from planproof.bench.judge import is_inside
from planproof.domains import domain_file, load_pack
from planproof.robot import skills
from planproof.robot.skills import SkillFailed, register_skill, skill_for
from planproof.robot.skills.handler import Handler
from planproof.robot.skills.pick_and_place import place_in

MANUAL = (Path(__file__).parents[2] / "docs/robot/skills.md").read_text()
TABLETOP = domain_file("tabletop").parent
SORT = "Put the lemons in the bowl"


@pytest.fixture
def scene(scene_file):
    return scene_file(("white bowl", 0.5, 0.25), ("yellow lemon", 0.45, -0.1))


@pytest.fixture
def pack(tmp_path, monkeypatch):
    """Makes a pack whose `place` is the given skill, with `code` as its own.py."""
    monkeypatch.setattr(skills, "SKILLS", dict(skills.SKILLS))
    folder = tmp_path / "pack"
    folder.mkdir()
    shutil.copy(TABLETOP / "domain.pddl", folder)

    def make(skill="own.py:place", code=""):
        (folder / "domain.toml").write_text(
            f'extends = "tabletop"\n[actions]\nplace = {{ skill = "{skill}" }}'
        )
        (folder / "own.py").write_text(code)
        return folder

    return make


def test_the_manual_s_example_shakes_and_then_places(pack, scene, monkeypatch):
    folder = pack()
    for name, text in re.findall(r"`rinsing/(\S+)`:\n\n```\w+\n(.*?)```", MANUAL, re.DOTALL):
        (folder / name).write_text(text)
    heights, move_to = [], Handler.move_to

    def noting(handler, position, *args, **options):
        heights.append(position[2])
        move_to(handler, position, *args, **options)

    monkeypatch.setattr(Handler, "move_to", noting)
    result = run(SORT, scene=scene, domain=folder)
    assert (result.outcome, result.actions, len(heights)) == ("complete", 2, 4)
    assert is_inside(result.world[1], result.world[0])


def test_a_registered_skill_that_fails_is_tried_again(pack, scene):
    folder, calls = pack("wary"), []

    @register_skill("wary")
    def wary(situation, item, container):
        calls.append((situation.failures, item.name, container.name))
        if not situation.failures:
            raise SkillFailed("refused", "not yet")
        place_in(situation, item, container)

    assert run(SORT, scene=scene, domain=folder).outcome == "complete"
    assert calls == [(0, "yellow_lemon_1", "white_bowl"), (1, "yellow_lemon_1", "white_bowl")]


def test_a_skill_that_does_nothing_is_not_taken_at_its_word(pack, scene):
    result = run(SORT, scene=scene, domain=pack(code="def place(situation): pass"))
    assert result.outcome == "failed"
    assert "still holds yellow_lemon_1" in result.reason


@pytest.mark.parametrize(
    ("body", "named"), [("1 / 0", "ZeroDivisionError"), ("raise SystemExit", "SystemExit")]
)
def test_a_skill_that_raises_is_named_with_its_line(pack, scene, body, named):
    folder, heard = pack(code=f"def place(situation, item):\n    {body}\n"), []
    with pytest.raises(InputError, match=rf"own\.py:2.*\(place yellow_lemon_1 white_bowl\) raised {named}"):
        run(SORT, scene=scene, domain=folder, listeners=[heard.append])
    assert heard[-1].outcome == "failed"
    assert "still holds" in heard[-1].reason


def test_code_is_loaded_only_for_a_run(pack, scene, tmp_path):
    mark = tmp_path / "loaded"
    folder = pack(code=f"open({str(mark)!r}, 'w').close()")
    assert validate(folder, TABLETOP / "examples/tower.pddl", TABLETOP / "examples/tower.plan").valid
    assert plan(SORT, domain=folder, camera="sim", scene=scene).steps
    assert not mark.exists()
    with pytest.raises(InputError, match="has no function 'place'"):
        run(SORT, scene=scene, domain=folder)
    assert mark.exists()


@pytest.mark.parametrize(
    ("skill", "code", "words"),
    [
        ("place-inn", "", "did you mean 'place-in'"),
        ("own.py", "", "file.py:function"),
        ("gone.py:place", "", "FileNotFoundError"),
        ("own.py:place", "def place(:", "SyntaxError"),
        ("own.py:plaec", "def place(s): pass", "did you mean 'place'"),
        ("own.py:place", "def place(): pass", "no parameter for the situation"),
        ("own.py:place", "def place(s, a, b, c): pass", "needs 3 arguments"),
        ("own.py:place", "def place(s, *, speed): pass", "'speed'"),
        ("own.py:place", "async def place(s): pass", "not a plain function"),
    ],
)
def test_an_unusable_skill_is_explained(pack, skill, code, words):
    with pytest.raises(InputError, match=re.escape(words)):
        skill_for("place", load_pack(pack(skill, code)))


@pytest.mark.parametrize(("name", "words"), [("pick", "built-in"), ("a:b", "colon"), (print, "name")])
def test_a_bad_name_is_refused(name, words):
    with pytest.raises(InputError, match=words):
        register_skill(name)
