"""Packs load from wherever they are, and a mistake in domain.toml is named with its line."""

import shutil
import subprocess
import sys

import pytest

from planproof.domains import domain_file, load_pack
from planproof.verifier import InputError, Step

TABLETOP = domain_file("tabletop").parent
DOORS = """(define (domain doors) (:requirements :strips :typing) (:types door room)
  (:predicates (open ?door - door) (next-to ?door - door ?room - room) (alarm))
  (:action push :parameters (?door - door) :precondition (and) :effect (open ?door)))"""


@pytest.fixture
def doors(tmp_path):
    def load(toml=None):
        (tmp_path / "domain.pddl").write_text(DOORS)
        if toml is not None:
            (tmp_path / "domain.toml").write_text(toml)
        return load_pack(tmp_path)

    return load


@pytest.mark.parametrize("given", ["tabletop", TABLETOP, TABLETOP / "domain.pddl", TABLETOP / "domain.toml"])
def test_a_name_a_folder_and_a_file_are_the_same_pack(given):
    pack = load_pack(given)
    assert (pack.name, pack.domain_path) == ("tabletop", TABLETOP / "domain.pddl")
    assert pack.categories["bell pepper"].symbol == "bell_pepper"


def test_an_unknown_name_lists_the_built_in_packs():
    with pytest.raises(InputError, match=r"built in: .*tabletop.*did you mean 'tabletop'"):
        domain_file("tabeltop")


def test_a_folder_without_a_domain_is_not_a_pack_and_hides_no_built_in(tmp_path, monkeypatch):
    (tmp_path / "tabletop").mkdir()
    monkeypatch.chdir(tmp_path)
    assert domain_file("tabletop") == TABLETOP / "domain.pddl"
    with pytest.raises(InputError, match=r"no domain\.pddl"):
        domain_file(tmp_path)


def test_locating_does_not_load_the_loader():
    code = "import sys, planproof.domains.locate; print('planproof.domains.loader' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


def test_sources():
    pack = load_pack("tabletop")
    assert (pack.predicates["in"].source, pack.predicates["clear"].source) == ("measured", "derived")
    assert pack.functions["free-slots"].measure == "room"


def test_phrases():
    pack = load_pack("tabletop")
    assert pack.say_step(Step("place", ("a", "b"))) == "place a in b"
    assert pack.say_step(Step("fly", ("a",))) == "(fly a)"
    assert pack.say_fact(("has-category", "x", "apple")) == "x is an apple"
    assert pack.say_fact(("has-category", "x", "bell_pepper")) == "x is a bell pepper"
    assert pack.say_fact(("fits-gripper", "x"), holds=False) == "x does not fit the gripper"
    assert pack.say_fact(("clear", "x"), holds=False) == "something is on x"


def test_pddl_alone_is_a_pack(doors):
    pack = doors()
    assert {spec.source for spec in pack.predicates.values()} == {"tracked"}
    assert pack.say_fact(("next-to", "d1", "hall")) == "d1 is next to hall"
    assert pack.say_step(Step("push", ("d1",))) == "push d1"
    assert pack.actions["push"].skill is None


def test_names_are_read_as_pddl_reads_them(doors):
    pack = doors('[predicates]\nOPEN = { phrase = "{?Door} stands open", source = "given" }')
    assert (pack.say_fact(("open", "d1")), pack.predicates["open"].source) == ("d1 stands open", "given")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le"])
def test_files_saved_on_windows(tmp_path, encoding):
    for name in ("domain.pddl", "domain.toml"):
        (tmp_path / name).write_bytes((TABLETOP / name).read_text().replace("\n", "\r\n").encode(encoding))
    pack, original = load_pack(tmp_path), load_pack("tabletop")
    assert (pack.predicates, pack.invariants) == (original.predicates, original.invariants)


def test_another_pddl_file_in_the_folder_does_not_get_its_toml(tmp_path):
    shutil.copy(TABLETOP / "domain.toml", tmp_path)
    (tmp_path / "doors.pddl").write_text(DOORS)
    assert load_pack(tmp_path / "doors.pddl").categories == {}


BOX = '[categories.box]\nshape = "box"\nsize = [0.1, 0.1, 0.1]\n'


@pytest.mark.parametrize(
    ("toml", "line", "words"),
    [
        ("[predicate]", 1, "did you mean 'predicates'"),
        ("format = 2", 1, "reads format 1"),
        ("\n[predicates", 2, "not valid TOML"),
        ("predicates = 3", 1, "expected a table, found a whole number"),
        ('[predicates]\nopne = { phrase = "x" }', 2, "did you mean 'open'"),
        ('[predicates]\nopen = "it is open"', 2, "expected a table, found text"),
        ('[predicates.open]\n\nphrse = "x"', 3, "did you mean 'phrase'"),
        ('[predicates]\nopen = { phrase = "{dor} is open" }', 2, "did you mean 'door'"),
        ('[predicates]\nopen = { phrase = "{door is open" }', 2, "brace"),
        ('[predicates]\nopen = { source = "giben" }', 2, "did you mean 'given'"),
        ('[predicates]\nopen = { source = "derived" }', 2, "nothing says how it is derived"),
        ('[predicates]\nopen = { source = "given", measure = "held" }', 2, "it is measured"),
        ("[actions]\npush = { skill = true }", 2, "expected text"),
        ("[actions]\npsuh = {}", 2, "did you mean 'push'"),
        ('[objects]\nitem = "dor"', 2, "did you mean 'door'"),
        ('[categories.box]\nshape = "box"', 1, "'size' is missing"),
        (BOX.replace('"box"', '"cylindre"'), 2, "did you mean 'cylinder'"),
        (BOX.replace("0.1, 0.1, 0.1", "40, 40, 40"), 3, "in metres"),
        (BOX.replace("0.1, 0.1, 0.1", "0.1, nan, 0.1"), 3, "three positive numbers"),
        (BOX + 'usual_colors = ["gren"]', 4, "did you mean 'green'"),
        (BOX + 'synonyms = ["orange"]', 1, "already a colour"),
        (BOX + '[groups.cargo]\nmembers = ["bax"]', 5, "did you mean 'box'"),
        ('[goals]\nput-inn = "(alarm)"', 2, "did you mean 'put-in'"),
        ('[goals]\nat-rest = "(alram)"', 2, "did you mean 'alarm'"),
        ('[invariants.a]\nphrase = "x"', 1, "needs just one of"),
        ('[invariants.a]\nalways = "(open ?door)"', 2, "?door"),
        ('[invariants.a]\nfor-each = "?d - dor"\nalways = "(open ?d)"', 2, "did you mean 'door'"),
    ],
)
def test_mistakes(doors, toml, line, words):
    with pytest.raises(InputError) as caught:
        doors(toml + "\n")
    position = caught.value.finding.position
    assert words in str(caught.value)
    assert (position.file.endswith("domain.toml"), position.line) == (True, line)
