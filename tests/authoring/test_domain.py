"""`domain list`, `new`, `test` and `graph`."""

import json
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

from planproof import check_pack, draw_domain, load
from planproof.cli import main
from planproof.domains import built_in_packs, load_pack

CASES = "examples/cases.jsonl"


def answer(capsys, *words):
    status = main(["domain", *map(str, words), "--json"])
    return status, json.loads(capsys.readouterr().out)


def test_list(capsys):
    status, listing = answer(capsys, "list")
    assert status == 0
    assert {"tabletop", "blocks", "hanoi", "cooking", "household"} <= {
        each["name"] for each in listing["packs"]
    }
    assert all(each["description"] for each in listing["packs"])


@pytest.mark.parametrize("pack", built_in_packs())
def test_a_built_in_pack_is_clean_and_tested_in_every_part(pack):
    report = check_pack(pack)
    assert (report.lint.findings, report.failures, report.uncovered, report.untested) == ((), (), (), ())
    assert {each.kind for each in report.outcomes} == {"plan", "solvable", "unsolvable"}
    assert report.walked > 100


def test_new_writes_a_pack_that_passes_and_never_overwrites(tmp_path, capsys):
    folder = tmp_path / "Café 2"
    assert answer(capsys, "new", folder)[0] == answer(capsys, "test", folder, "--strict")[0] == 0
    assert load_pack(folder).name == "cafe-2"
    (folder / "domain.pddl").unlink()
    (folder / "domain.toml").write_text("mine")
    assert answer(capsys, "new", "other", "--out", folder)[1]["error"] == "exists"
    assert (folder / "domain.toml").read_text() == "mine"
    assert not (folder / "domain.pddl").exists()


def test_a_copy_of_an_extending_pack_still_finds_its_base(tmp_path, capsys):
    answer(capsys, "new", tmp_path / "base", "--from", "blocks")
    answer(capsys, "new", tmp_path / "child", "--from", "blocks")
    (tmp_path / "child/domain.toml").write_text('extends = "../base"')
    answer(capsys, "new", tmp_path / "far/copy", "--from", tmp_path / "child")
    assert len(load_pack(tmp_path / "far/copy").invariants) == 3


def test_a_dropped_precondition_fails_the_example_that_tests_it(changed, capsys):
    status, report = answer(capsys, "test", changed(None, ("(door ?from ?to)", "")))
    assert status == 1
    assert [each["id"] for each in report["examples"] if not each["passed"]] == ["no-door", "no-door.pddl"]
    plan, problem = (each for each in report["findings"] if each["code"] == "failed-example")
    assert (Path(plan["file"]).name, plan["line"]) == ("cases.jsonl", 3)
    assert "(go store office)" in problem["message"]


@pytest.mark.parametrize(
    ("file", "old", "new", "words"),
    [
        (CASES, '"step": 2', '"step": 1', "step is 2, expected 1"),
        (CASES, "(and (robot-in office)", "(and (robot-in hall)", "(robot-in hall) is false"),
        (CASES, '"verdict": "valid"', '"verdict": "vaild"', "'vaild' is no verdict"),
        (CASES, '"holds"', '"hold"', "'hold' cannot be expected"),
        (CASES, '"expected"', '"expect"', "could not fail"),
        (CASES, '"deliver.plan"', '"gone.plan"', "no such file"),
        (CASES, '{"id": "no-door",', '{"id": no-door,', "not JSON"),
        ("examples/no-door.pddl", "expect: unsolvable", "expect: solvable", "no plan exists"),
        ("examples/no-door.pddl", "expect: unsolvable", "expect: impossible", "cannot be expected"),
    ],
)
def test_an_example_that_is_wrong_or_could_not_fail_fails(changed, file, old, new, words):
    (failure,) = check_pack(changed(None, (old, new), file=file)).failures
    assert words in failure.message


def test_what_no_example_tests_is_named(changed, capsys):
    folder = changed(None)
    kept = [line for line in (folder / CASES).read_text().splitlines() if "one-at-a-time" in line]
    (folder / CASES).write_text(kept[0])
    (folder / "examples/deliver.plan").unlink()
    status, report = answer(capsys, "test", folder)
    assert (status, report["uncovered"]) == (0, ["go", "leave"])
    assert [each["text"] for each in report["untested"]] == ["(robot-in ?room)", "(lies-in ?parcel ?room)"]
    assert answer(capsys, "test", folder, "--strict")[0] == 1


def test_walks_find_what_is_too_deep_for_lint_and_repeat_by_seed(tmp_path):
    # Among lint's few objects, no four lamps can be lit.
    (tmp_path / "examples").mkdir()
    (tmp_path / "domain.pddl").write_text(
        "(define (domain d) (:predicates (lit ?x)) (:action light :parameters (?x) :effect (lit ?x)))"
    )
    (tmp_path / "examples/p.pddl").write_text(
        "(define (problem p) (:domain d) (:objects a b c d) (:init) (:goal (lit a)))"
    )
    distinct = " ".join(f"(not (= ?{a} ?{b}))" for a, b in ("ab", "ac", "ad", "bc", "bd", "cd"))
    fuse = f"(not (exists (?a ?b ?c ?d) (and (lit ?a) (lit ?b) (lit ?c) (lit ?d) {distinct})))"
    (tmp_path / "domain.toml").write_text(f'[invariants.fuse]\nalways = "{fuse}"')
    report = check_pack(tmp_path, seed=3)
    assert report.lint
    assert [(each.kind, len(each.details["state"])) for each in report.failures] == [("broken-invariant", 3)]
    assert report.failures == check_pack(tmp_path, seed=3).failures


def test_an_unreadable_pack_fails_with_its_findings(changed, capsys):
    status, report = answer(capsys, "test", changed(None, ("(hands-free))", "(hands-free)")))
    assert (status, [each["code"] for each in report["findings"]]) == (1, ["unbalanced"])


def test_the_household_pack_runs_its_example():
    task = load("household", load_pack("household").domain_path.parent / "examples/no-knife.pddl")
    assert task.validate("pick up bread from counter").failure == "goal"


def test_the_graph_shows_types_and_enabling(tmp_path, capsys):
    status, graph = answer(capsys, "graph", "tabletop", "--out", tmp_path)
    assert (status, graph["types"]["item"]) == (0, ["thing"])
    assert graph["feeds"]["put-down"] == {"grasp": ["hand-empty"]}
    assert graph["feeds"]["grasp"]["stack"] == ["holding", "not on"]
    labels = {each.text for each in ElementTree.parse(tmp_path / "tabletop.svg").iterfind(".//{*}text")}
    assert {"container", "put-down", "not on", "more free-slots"} <= labels


def test_enabling_respects_types_and_names_stay_text(tmp_path, capsys):
    (tmp_path / "d.pddl").write_text(
        """(define (domain </title><script>) (:types a b) (:predicates (p ?x) (<b>&\x01))
        (:action make-a :parameters (?x - a) :effect (and (p ?x) (<b>&\x01)))
        (:action use-b :parameters (?x - b) :precondition (p ?x) :effect (not (p ?x))))"""
    )
    _, graph = answer(capsys, "graph", tmp_path / "d.pddl", "--out", tmp_path)
    assert graph["feeds"] == {"make-a": {}, "use-b": {}}
    svg, page = map(Path, graph["files"])
    assert svg.parent == tmp_path
    assert ElementTree.parse(svg).find(".//{*}script") is None
    assert "<script" not in page.read_text()


def test_a_graph_replaces_only_a_graph(tmp_path):
    target = tmp_path / "g.html"
    assert draw_domain("blocks", target) == draw_domain("hanoi", target) == [target]
    target.write_text("mine")
    assert (main(["domain", "graph", "blocks", "--out", str(target)]), target.read_text()) == (2, "mine")


def test_a_plan_named_after_its_problem_is_an_example(changed):
    pack = changed("blocks")
    task = (
        "(define (problem p) (:domain pack) (:objects a - block) (:init (on-table a) (clear a) "
        "(hand-empty)) (:goal (holding a)))"
    )
    for folder in (pack, pack / "examples"):
        (folder / "p1.pddl").write_text(task)
    (pack / "p1.plan").write_text("(pick-up a)")
    (pack / "examples/p1.pddl.plan").write_text("(put-down a)")
    (pack / "examples/p1-drop.plan").write_text("; expect: invalid\n(put-down a)")
    (pack / "examples/p10.plan").write_text("(pick-up a)")
    (pack / "examples/p1-named.plan").write_text("(put-down a)")
    case = {"problem": "p1.pddl", "plan": "p1-named.plan", "expected": {"verdict": "invalid"}}
    (pack / CASES).write_text(json.dumps(case))
    outcomes = {each.name: each.fault for each in check_pack(pack).outcomes if each.name.endswith("plan")}
    assert (outcomes["p1.plan"], outcomes["p1-drop.plan"]) == (None, None)
    assert outcomes["p1.pddl.plan"].kind == "failed-example"
    assert "p1-named.plan" not in outcomes
    assert outcomes["p10.plan"].fix == "add p10.pddl"


def test_a_case_of_a_pack_need_not_name_the_domain(changed):
    pack = changed(None)
    before = check_pack(pack).outcomes
    file = pack / "examples/cases.jsonl"
    text, count = re.subn(r'"domain": "[^"]*", ', "", file.read_text())
    assert count
    file.write_text(text)
    assert check_pack(pack).outcomes == before
