"""From scores to names, questions and refusals. The scores are scripted, and no model's."""

import io
import json
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

from planproof import observe, plan
from planproof.cli import main
from planproof.domains import load_pack
from planproof.domains.category import NO_SIZE, Category, Mention
from planproof.llm.embedded import read_goal
from planproof.perception.color.main_color import main_color
from planproof.perception.frame import save_frame
from planproof.perception.naming import namer
from planproof.perception.naming.asking import in_terminal
from planproof.perception.naming.vocabulary import for_instruction
from planproof.perception.scene import Naming, Scene, SceneObject
from planproof.perception.segmentation.instance import Instance
from planproof.verifier import InputError

COLORS = {"anything": ["yellow", "green", "blue"]}


@pytest.fixture
def table(household, stand_in, monkeypatch, tmp_path):
    """`table({"soap": {"yellow": 3}})` is a frame and a detector, with a phrase's margin on a colour."""

    def set_up(margins):
        def margin(phrase, sightings, embedder):
            pixels = np.asarray(sightings[0].picture)
            return margins.get(phrase, {}).get(main_color(pixels[pixels[..., 3] == 255][:, :3])[0], -9.0)

        monkeypatch.setattr("planproof.perception.naming.namer.margin", margin)
        monkeypatch.setattr("planproof.perception.perceiver.open_embedder", lambda device: object())
        simulation = household(
            ("blue basin", 0.5, 0.2), ("yellow sponge", 0.4, -0.1), ("green sponge", 0.6, -0.2)
        )
        frame = simulation.cell.camera.capture()
        save_frame(type(frame)(**vars(frame) | {"primitive": False}), tmp_path / "frame")
        detector = stand_in(COLORS)
        detector.finds_phrases = False
        return {"camera": tmp_path / "frame", "detector": detector}

    return set_up


def test_only_what_is_sure_is_found(table):
    given = table({"soap": {"yellow": 3}, "eraser": {"green": -1}, "bar": {"yellow": 1, "green": 1}})
    phrases = ["Soap", "eraser", "banana", "the bars", "green bar", "blue bar", "container"]
    look = observe(**given, find=phrases)
    yellow, green, basin = "yellow_soap_1", "green_bar_1", "blue_unknown"
    assert [*look.found.values()] == [(yellow,), (), (), (green, yellow), (green,), (), (basin,)]
    assert ("has-category", green, "eraser") in look.problem.unknown
    assert ("has-category", green, "banana") not in look.problem.unknown | look.problem.init


def test_a_close_call_abstains_and_names_the_candidates(table):
    given = table({"soap": {"yellow": -0.8, "green": -1.2}, "dish": {"blue": 3}})
    result = plan("Put the soap in the dish", **given)
    assert result.outcome == "abstained"
    assert "yellow_unknown_1" in result.reason and "green_unknown_1" in result.reason


def test_a_sure_one_does_not_win_over_a_doubtful_one_that_is_nearly_as_good(table):
    given = table({"soap": {"yellow": 0.2, "green": -0.8}, "dish": {"blue": 3}})
    assert "green_unknown_1" in plan("Put the soap in the dish", **given).reason


def test_a_person_settles_a_close_call(table):
    given, asked = table({"soap": {"yellow": -0.8, "green": -1.2}, "dish": {"blue": 3}}), []

    def choose(phrase, candidates):
        asked.append((phrase, len(candidates)))
        return ["green_unknown_1"]

    result = plan("Put the soap in the dish", **given, choose=choose)
    assert asked == [("soap", 2)]
    assert [str(step) for step in result.steps] == ["(grasp green_soap_1)", "(place green_soap_1 blue_dish)"]


@pytest.mark.parametrize(
    ("typed", "chosen"), [("2\n", ["b"]), ("7\n1, 2\n", ["a", "b"]), ("0\n", []), ("", None)]
)
def test_the_question_in_a_terminal(monkeypatch, typed, chosen):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    monkeypatch.setattr(sys, "stdin", Terminal(typed))
    monkeypatch.setattr(sys, "stderr", shown := Terminal())
    things = [SceneObject(name, None, None, None, (0.5, 0, 0), (0.1, 0.1, 0.1)) for name in "ab"]
    assert in_terminal("soap", things) == chosen
    assert "'soap'" in shown.getvalue() and "2. b: 10 x 10 x 10 cm" in shown.getvalue()


def test_a_hollow_thing_that_is_to_be_moved_is_an_item(table):
    given = table({"soap": {"yellow": 3}, "dish": {"blue": 3}})
    assert not observe(**given, instruction="Pick up the dish").scene["blue_dish_1"].holds
    assert observe(**given, instruction="Put the soap on the dish").scene["blue_dish"].holds


def test_an_exception_holds_where_a_thing_has_two_names(stand_in):
    def thing(name, *kinds, holds=False):
        return SceneObject(
            name, kinds[0], None, None, (0.5, 0, 0), (0.1,) * 3, holds=holds, naming=Naming(kinds)
        )

    instruction = "Put all the bottles except the mustard in the crate"
    pack = for_instruction(load_pack("tabletop"), instruction, stand_in({}))
    scene = Scene((thing("a", "mustard", "bottle"), thing("b", "bottle"), thing("c", "crate", holds=True)))
    goal = str(read_goal(instruction, pack, scene))
    assert "(not (has-category ?x mustard))" in goal or "(not (= ?x a))" in goal


@pytest.mark.parametrize(
    ("shares", "color", "possible"),
    [
        ({(200, 150, 20): 1}, "yellow", ()),
        ({(250, 85, 65): 1}, "red", ()),
        ({(200, 30, 20): 6, (235, 235, 235): 4}, "red", ()),
        ({(200, 30, 20): 1, (20, 60, 200): 1}, None, ("red", "blue")),
        ({(90, 55, 30): 1}, None, ()),
        ({(160, 160, 160): 1}, None, ("grey", "white")),
    ],
    ids=["mustard", "coral", "with a white cap", "two colours", "brown", "light grey"],
)
def test_a_doubtful_colour_is_unknown(shares, color, possible):
    pixels = np.repeat(list(shares), [100 * share for share in shares.values()], axis=0)
    assert main_color(pixels) == (color, possible)


def test_a_frame_with_no_pose_gets_one_from_the_table_and_says_so(household, tmp_path, capsys):
    save_frame(household(("red can", 0.5, 0.1), ("blue tray", 0.5, -0.15)).cell.camera.capture(), tmp_path)
    camera = json.loads((tmp_path / "camera.json").read_text())
    del camera["camera_to_base"]
    (tmp_path / "camera.json").write_text(json.dumps(camera))
    options = ["--camera", str(tmp_path), "--json"]
    assert main(["observe", *options, "--out", str(tmp_path), "--find", "red tin", "cube"]) == 0
    printed = capsys.readouterr()
    seen = json.loads(printed.out)
    assert seen["found"] == {"red tin": ["red_can_1"], "cube": []}
    assert not seen["calibrated"] and "fitted to the table" in printed.err
    assert main(["plan", "Put the can in the tray", *options]) == 0
    assert "guessed-pose" in capsys.readouterr().out
    assert main(["run", "Put the can in the tray", *options, "--dry-run"]) == 2


def test_a_real_frame_without_the_extra_says_how_to_install_it(table, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(InputError) as raised:
        observe(table({})["camera"])
    assert "pip install '.[transformers]'" in raised.value.finding.fix


def test_a_simulated_frame_that_version_0_1_0_stored_still_needs_no_model():
    look = observe(Path(__file__).with_name("released") / "frame0")
    assert look.detector is None
    assert [thing.name for thing in look.scene.objects] == ["pink_tray", "red_cube_1"]


@pytest.mark.parametrize(
    ("by_words", "by_picture", "by_other_picture", "is_found"),
    [
        (-9, 1, -9, True),
        (3, -4, -9, True),
        (-9, -4, -9, False),
        (3, -12, -20, False),
        (3, -4, 1, False),
    ],
)
def test_words_make_up_for_an_example_from_another_view(
    table, monkeypatch, tmp_path, by_words, by_picture, by_other_picture, is_found
):
    class Examples:
        def __init__(self, paths, embedder):
            self._margin = {"soap": by_picture, "wax": by_other_picture}[paths[0].stem]

        def margin(self, sightings, length):
            pixels = np.asarray(sightings[0].picture)
            return self._margin if main_color(pixels[pixels[..., 3] == 255][:, :3])[0] == "yellow" else -20

    monkeypatch.setattr("planproof.perception.naming.namer.Examples", Examples)
    pack = tmp_path / "lab"
    pack.mkdir()
    (pack / "domain.pddl").write_text(load_pack("tabletop").domain_path.read_text())
    listed = "".join(f'{name} = {{ pictures = ["{name}.png"] }}\n' for name in ("soap", "wax"))
    (pack / "domain.toml").write_text(f'extends = "tabletop"\n[categories]\n{listed}')
    for name in ("soap", "wax"):
        Image.new("RGB", (8, 8)).save(pack / f"{name}.png")
    look = observe(**table({"soap": {"yellow": by_words}}), domain=pack, find=["soap"])
    assert bool(look.found["soap"]) == is_found


@pytest.mark.parametrize(
    ("instruction", "supports"),
    [
        ("pick the cup on the book and place it on the plate", {"book"}),
        ("take the cup out of the crate and put it on the plate", {"crate"}),
        ("put the cup in the top drawer of the cabinet on the plate", {"cabinet"}),
        ("put the cup on the book", set()),
        ("put the cup next to the book on the plate", set()),
    ],
)
def test_which_nouns_are_said_to_bear_something(stand_in, instruction, supports):
    pack = for_instruction(load_pack("arranging"), instruction, stand_in({}), primitive=False)
    assert {name for name, each in pack.categories.items() if each.mention and each.mention.bears} == supports


@pytest.mark.parametrize(
    ("margins", "bases", "recognised", "book"),
    [
        ((-4, -7, -9), {0, 1}, (), 0),
        ((-4, -4.5, -9), {0, 1}, (), None),
        ((-4, -3.5, -9), {0, 1}, (1,), 0),
        ((-4, -7, -3), {0, 1}, (), None),
        ((-7, -9, -9), {0}, (), None),
        ((-4, -9, -9), set(), (), None),
    ],
)
def test_a_covered_thing_is_named_by_elimination(monkeypatch, margins, bases, recognised, book):
    things = []
    for index in range(3):
        sighting = SimpleNamespace(picture=Image.new("RGBA", (4, 4), "grey"), area=0.01, index=index)
        instance = Instance(np.zeros((9, 3)), np.full((9, 3), 100.0), sightings=(sighting,))
        things.append(SceneObject("", None, None, None, (0.5, 0.2 * index, 0), (0.1,) * 3, instance=instance))
    monkeypatch.setattr(namer, "margin", lambda phrase, sightings, _: margins[sightings[0].index])
    monkeypatch.setattr(namer, "is_recognised", lambda sightings, _: sightings[0].index in recognised)
    category = Category("book", "unknown", NO_SIZE, mention=Mention("book", bears=True))
    named = namer.Namer([category], object()).named(things, bases)
    assert [each.category == "book" for each in named] == [index == book for index in range(3)]
