"""Folders, packs and outputs that once gave a wrong answer or a traceback."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from planproof import validate
from planproof.cli import main
from planproof.domains import broken_invariants, domain_file, load_pack
from planproof.verifier import read_problem

PROBLEM = """(define (problem p) (:domain blocks) (:objects a b - block)
  (:init (hand-empty) (on-table a) (on-table b) (clear a) (clear b)) (:goal (on a b)))"""
PLAN = "(pick-up a)\n(stack a b)\n"


@pytest.fixture(autouse=True)
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def files(texts):
        for name, text in texts.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_text(text)

    return files


@pytest.fixture
def summary(capsys):
    def run(*options):
        status = main(["validate", "blocks", "problems", "replies", "--summary", "--json", *options])
        return status, json.loads(capsys.readouterr().out)

    return run


def test_what_is_plainly_no_reply_is_passed_over(write, summary):
    others = ("p1.sas", "output.sas", "notes.txt", "p1_notes.md", "p1.prompt.txt", "run.py", "ideas.md")
    write(
        {"problems/p1.pddl": PROBLEM, "replies/p1.txt": PLAN}
        | {f"replies/{n}": "Some words." for n in others}
    )
    status, figures = summary()
    assert (status, figures["cases"], figures["validity"]) == (0, 1, 1)


def test_a_reply_without_a_plan_and_a_plan_under_a_wrong_name_still_count(write, summary):
    write({"problems/p1.pddl": PROBLEM, "replies/p1.txt": "I cannot.", "replies/q1.txt": PLAN})
    assert summary()[1]["errors"] == {"no-plan": 1, "no-problem": 1}


def test_a_problem_with_no_plan_is_unsolved(write, summary):
    write({f"problems/p{n}.pddl": PROBLEM for n in (1, 2)} | {f"replies/p1_{n}.txt": PLAN for n in "abc"})
    write({"problems/domain.pddl": domain_file("blocks").read_text()})
    status, figures = summary()
    assert (status, figures["unanswered"], figures["validity"], figures["problems"]) == (1, 1, 0.75, 2)
    assert [each["estimate"] for each in figures["pass_at_k"].values()] == [0.5, 0.5]


def test_each_model_owes_every_problem_but_a_suites_folder_only_its_own(write, summary):
    write({"problems/easy/p1.pddl": PROBLEM, "problems/hard/p2.pddl": PROBLEM})
    write({f"replies/{name}.txt": PLAN for name in ("easy/p1", "hard/p2", "gpt/p1")})
    groups = summary("--by", "folder")[1]["groups"]
    assert {each["key"]["folder"]: each["validity"] for each in groups} == {"easy": 1, "hard": 1, "gpt": 0.5}


def test_lint_takes_the_problems_beside_the_domain(write, capsys):
    write(
        {
            "f/domain.pddl": domain_file("blocks").read_text(),
            "f/p.pddl": PROBLEM.replace("clear a", "claer a"),
        }
    )
    write({"f/other.pddl": "(define (domain other))", "f/q.pddl": "(define (problem q) (:domain other))"})
    assert main(["lint", "f", "--json"]) == 1
    assert json.loads(capsys.readouterr().out)["files"] == [
        "f/domain.pddl",
        "f/p.pddl",
        "f/other.pddl",
        "f/q.pddl",
    ]


@pytest.mark.parametrize("toml", ["[predicates", '[actions]\nfly = { phrase = "fly" }'])
def test_a_broken_description_is_an_error_for_a_valid_plan_too(write, toml):
    write({"f/domain.pddl": domain_file("blocks").read_text(), "f/domain.toml": toml})
    write({"p.pddl": PROBLEM, "plan.txt": PLAN})
    assert (main(["validate", "f", "p.pddl", "plan.txt"]), validate("f", PROBLEM, PLAN).input) == (
        2,
        "domain",
    )


@pytest.mark.parametrize(
    "name", ["b'", "b''", "b:1", "b,1", "b[1]", "b*", "b.1", "b$", "b|c", "b#2", "b\u2032"]
)
@pytest.mark.parametrize(
    "form",
    ["(pick-up a)\n(stack a {})", "1. pick-up a\n2. stack a {}", '[["pick-up", "a"], ["stack", "a", "{}"]]'],
)
def test_any_name_that_a_problem_takes_can_be_written_in_a_plan(name, form):
    problem = PROBLEM.replace(" b)", f" {name})").replace("a b - block", f"a b {name} - block")
    verdict = validate("blocks", problem, form.format(name))
    assert (verdict.valid, verdict.plan.steps[1].args) == (True, ("a", name))


def test_clean_finds_out_that_it_cannot_write_before_it_asks_a_model(write, chat_server, capsys):
    write({"demo.txt": "Pick up the mug\n", "file": ""})
    server = chat_server(lambda _: "")
    assert (
        main(["clean", "demo.txt", "--instruction", "Get it", "--model", server.url, "--out", "file/x"]) == 2
    )
    assert ("cannot be written" in capsys.readouterr().err, server.requests) == (True, [])


def test_a_closed_standard_output_leaves_the_exit_status(write):
    write({"p.pddl": PROBLEM, "plan.txt": PLAN})
    command = ["sh", "-c", '"$0" -m planproof validate blocks p.pddl plan.txt >&-', sys.executable]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


def test_long_names_that_begin_alike_stay_apart_in_a_thing(write):
    names = ["very" + "long" * 30 + end for end in "abc"]
    values = {"type": "string", "enum": names}
    thing = {
        "title": "t",
        "properties": dict.fromkeys(names, values),
        "actions": {name: {} for name in names},
    }
    write({"thing.json": json.dumps(thing)})
    assert main(["domain", "from-td", "thing.json", "--out", "pack"]) in (0, 1)
    assert len(load_pack("pack").domain.actions) == 6


@pytest.mark.parametrize("name", ["long-name", "long-values"])
def test_the_reported_things(shared, name):
    main(["domain", "from-td", str(shared / f"wrong-by-default/things/{name}.json"), "--out", "pack"])
    assert load_pack("pack").domain.actions


def test_invariants_are_checked_on_more_blocks_than_their_pairs_would_allow():
    pack, names = load_pack("blocks"), [f"b{n}" for n in range(5000)]
    facts = " ".join(f"(on-table {name}) (clear {name})" for name in names)
    text = f"(:objects {' '.join(names)} - block) (:init (hand-empty) {facts} (on b1 b2)) (:goal (on b3 b4))"
    broken = broken_invariants(
        pack, read_problem(f"(define (problem p) (:domain blocks) {text})", pack.domain)
    )
    assert [finding.details["objects"] for finding in broken] == [["b1"], ["b2"]]
