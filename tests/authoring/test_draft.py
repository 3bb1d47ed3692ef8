"""`domain draft`, with scripted replies in place of a model's."""

import json

import pytest

from planproof import check_pack, draft_pack
from planproof.cli import main

DOMAIN = """(define (domain lamps) (:requirements :strips :typing) (:types lamp)
  (:predicates (on ?l - lamp) (off ?l - lamp))
  (:action light :parameters (?l - lamp) :precondition (off ?l) :effect (and (on ?l) (not (off ?l)))))"""
TOML = '[invariants.state]\nfor-each = "?l - lamp"\nexactly-one = ["(on ?l)", "(off ?l)"]'
PROBLEM = """; expect: solvable
(define (problem one) (:domain lamps) (:objects a - lamp) (:init (off a)) (:goal (on a)))"""
CASES = '{"id": "lit", "problem": "one", "plan": ["(light a)"], "expected": {"verdict": "valid"}}'


def fenced(*blocks):
    return "Here it is.\n" + "".join(f"```\n{block}\n```\n" for block in blocks)


@pytest.fixture
def draft(chat_server, tmp_path, capsys):
    def run(*replies, more=()):
        left = list(replies)
        server = chat_server(lambda _: left.pop(0))
        words = ["Lamps {{ can }} be lit.", "--model", server.url, "--out", str(tmp_path / "lamps"), "--json"]
        status = main(["domain", "draft", *words, "--rounds", str(len(replies)), *more])
        prompts = [request["messages"][-1]["content"] for request in server.requests]
        return status, json.loads(capsys.readouterr().out), list(map(str, prompts))

    return run


def test_findings_go_back_until_the_pack_passes(draft, tmp_path):
    typo, forgetful = DOMAIN.replace("(off ?l) :", "(of ?l) :"), DOMAIN.replace("(not (off ?l))", "")
    status, result, prompts = draft(fenced(typo, TOML, PROBLEM, CASES), fenced(forgetful), DOMAIN, "unused")
    assert (status, result["status"], result["rounds"]) == (0, "passing", 3)
    assert "Lamps {{ can }} be lit." in prompts[0]
    assert "domain.pddl:3:" in prompts[1]
    assert "did you mean 'off'?" in prompts[1]
    assert "add the effect (not (off ?l))" in prompts[2]
    assert "planproof-" not in prompts[1] + prompts[2]
    assert check_pack(tmp_path / "lamps")
    assert len(json.loads((tmp_path / "lamps/draft.json").read_text())["replies"]) == 3


def test_the_form_that_the_prompt_shows_passes(draft, chat_server, tmp_path):
    _, _, (prompt,) = draft("nothing")
    echo = chat_server(lambda _: prompt)
    assert draft_pack("couriers", echo.url, tmp_path / "echo", rounds=1).findings == ()


def test_a_draft_that_still_fails_is_saved_and_called_failing(draft, tmp_path):
    wrong = CASES.replace('"valid"', '"invalid"')
    status, result, _ = draft(fenced(DOMAIN, PROBLEM, wrong), fenced(DOMAIN[:-1]), "I give up.")
    assert (status, result["status"], result["saved_round"]) == (1, "failing", 1)
    assert result["findings"][0]["file"] == str(tmp_path / "lamps/examples/cases.jsonl")
    assert (tmp_path / "lamps/domain.pddl").read_text().strip() == DOMAIN
    assert json.loads((tmp_path / "lamps/draft.json").read_text())["status"] == "failing"


@pytest.mark.parametrize(
    ("reply", "code"),
    [
        ("Sorry, no.", "no-domain"),
        ("", "empty-reply"),
        ({"content": "```\n" + DOMAIN[:80], "finish_reason": "length"}, "cut-off"),
        (fenced(DOMAIN), "untested"),
        (fenced(DOMAIN, PROBLEM, "{'id': 1}"), "bad-case"),
        (
            fenced(DOMAIN.replace("(?l - lamp)", "(?l ?m - lamp) ; lint: allow unused-parameter\n"), PROBLEM),
            "unused-parameter",
        ),
        (fenced(DOMAIN, PROBLEM, CASES, '[actions]\nlight = { skill = "os:system" }'), "bad-value"),
        (fenced(DOMAIN, PROBLEM, CASES, '[predicates]\nlit = { measure = "os:system" }'), "bad-value"),
    ],
)
def test_a_bad_reply_never_passes(draft, reply, code):
    status, result, _ = draft(reply)
    assert (status, result["findings"][0]["code"]) == (1, code)


def test_the_model_names_no_file(draft, tmp_path):
    name = "../../escaped"
    _, result, _ = draft(
        fenced(DOMAIN, TOML, PROBLEM.replace("one", name), CASES.replace('"one"', f'"{name}"'))
    )
    assert result["status"] == "passing"
    assert [path.relative_to(tmp_path).as_posix() for path in tmp_path.rglob("escaped*")] == [
        "lamps/examples/escaped.pddl"
    ]


def test_nothing_is_overwritten_and_no_model_is_asked(draft, tmp_path):
    (tmp_path / "lamps").mkdir()
    (tmp_path / "lamps/domain.pddl").write_text("mine")
    status, result, prompts = draft(fenced(DOMAIN))
    assert (status, result["error"], prompts) == (2, "exists", [])


def test_the_work_so_far_is_kept_when_the_server_fails(draft, tmp_path):
    status, _, _ = draft(fenced(DOMAIN), (500, {"error": "down"}), more=["--retries", "0"])
    assert (status, (tmp_path / "lamps/domain.pddl").exists()) == (2, True)


def test_a_broken_problem_can_be_taken_back_and_cases_may_be_untidy(draft, tmp_path):
    broken = PROBLEM.replace("one", "old").replace("(off a)", "(of a)")
    status, _, _ = draft(fenced(DOMAIN, TOML, broken), fenced(PROBLEM, f"# the cases\n[ {CASES} ]"))
    assert (status, (tmp_path / "lamps/examples/old.pddl").exists()) == (0, False)
