import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import planproof
from planproof.cli import main
from planproof.domains.locate import domain_file

PROBLEM = """(define (problem p) (:domain tabletop) (:objects a - item t - container)
  (:init (hand-empty) (reachable a) (reachable t) (fits-gripper a) (= (free-slots t) 1)) (:goal (in a t)))"""
GOOD, BAD = "(grasp a)\n(place a t)\n", "(grasp a)\n(grasp a)\n"


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("pack").mkdir()
    Path("pack/domain.pddl").write_bytes(domain_file("tabletop").read_bytes())
    for name, text in {"problem.pddl": PROBLEM, "good.txt": GOOD, "bad.txt": BAD}.items():
        Path(name).write_text(text)


@pytest.fixture
def as_json(capsys):
    def run(*arguments):
        status = main(["validate", "--json", *arguments])
        return status, [json.loads(line) for line in capsys.readouterr().out.splitlines()]

    return run


def case(identity, **fields):
    return json.dumps(
        {"id": identity, "domain": "tabletop", "problem_text": PROBLEM, **fields}, ensure_ascii=False
    )


@pytest.mark.parametrize("domain", ["tabletop", "pack", "pack/domain.pddl"])
def test_a_domain_is_a_name_a_folder_or_a_file(as_json, domain):
    status, [result] = as_json(domain, "problem.pddl", "good.txt")
    expected = {
        "id": "good.txt",
        "verdict": "valid",
        "failure": None,
        "step": None,
        "cost": 2,
        "findings": [],
    }
    assert (status, {key: result[key] for key in expected}) == (0, expected)
    assert planproof.validate(domain, "problem.pddl", Path("good.txt")).valid
    assert planproof.validate(domain, PROBLEM, GOOD).valid


def test_people_get_the_reason(capsys):
    assert main(["validate", "tabletop", "problem.pddl", "good.txt", "bad.txt"]) == 1
    assert capsys.readouterr().out.splitlines() == [
        "good.txt: valid: 2 steps, cost 2",
        "bad.txt: invalid: fails at step 2 of 2",
        "bad.txt:2: step 2 cannot run: (grasp a)",
        "  the gripper must be empty: (hand-empty) is false",
        "  step 1, (grasp a), made it false",
        "  fix: remove step 2",
        "2 plans: 1 valid, 1 invalid, 0 errors",
    ]


@pytest.mark.parametrize(
    ("arguments", "culprit", "code"),
    [
        (["tabeltop", "problem.pddl", "good.txt"], "domain", "unknown-domain"),
        (["tabletop", "good.txt", "good.txt"], "problem", "syntax"),
        (["tabletop", "problem.pddl", "absent.txt"], "plan", "missing-file"),
    ],
)
def test_an_error_names_the_input_at_fault(as_json, arguments, culprit, code):
    status, [result] = as_json(*arguments)
    assert (status, result["verdict"], result["input"], result["code"]) == (2, "error", culprit, code)
    assert planproof.validate(*arguments).code == code


def test_strict_turns_a_warning_into_an_error(as_json):
    Path("problem.pddl").write_text(PROBLEM.replace("- item", "-item"))
    assert as_json("tabletop", "problem.pddl", "good.txt")[0] == 0
    assert as_json("tabletop", "problem.pddl", "--strict", "good.txt")[0] == 2


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_batch_goes_on_past_errors_and_exits_with_the_worst(as_json, encoding):
    lines = [
        case("café", plan="../good.txt", domain="../pack", expected={"verdict": "invalid"}),
        "{not json",
        "",
        "# a comment",
        case(7, plan_text="No idea.") + ",",
        case("no plan"),
        case("both", plan="../good.txt", plan_text=BAD),
        case("bad", plan_text=BAD),
    ]
    Path("cases").mkdir()
    Path("cases/all.jsonl").write_bytes("\r\n".join(lines).encode(encoding))
    status, results = as_json("--batch", "cases/all.jsonl")
    assert status == 2
    assert [(result["id"], result["code"] or result["verdict"]) for result in results] == [
        ("caf\udce9" if encoding == "cp1252" else "café", "valid"),
        ("line 2", "bad-case"),
        (7, "no-plan"),
        ("no plan", "bad-case"),
        ("both", "bad-case"),
        ("bad", "invalid"),
    ]


def test_jobs_change_nothing(as_json):
    Path("cases.jsonl").write_text("\n".join(case(n, plan_text=GOOD if n % 3 else BAD) for n in range(200)))
    serial = as_json("--batch", "cases.jsonl")
    assert (serial[0], len(serial[1])) == (1, 200)
    assert as_json("--batch", "cases.jsonl", "--jobs", "2") == serial


@pytest.mark.parametrize(
    ("text", "code"),
    [(None, "missing-file"), ("\n", "empty-file"), ("[\n{}\n]", "bad-case"), ("\0\0\0", "not-text")],
)
def test_an_unusable_batch_still_prints_only_json(as_json, text, code):
    if text is not None:
        Path("cases.jsonl").write_text(text)
    status, [result] = as_json("--batch", "cases.jsonl")
    assert (status, result["error"]) == (2, code)


@pytest.mark.parametrize(
    "argv", [[], ["frobnicate"], ["validate"], ["validate", "--batch", "a", "b"], ["validate", "--jobs", "0"]]
)
def test_wrong_usage_exits_with_2(argv):
    assert main(argv) == 2


def test_version(capsys):
    assert main(["--version"]) == 0
    assert capsys.readouterr().out == f"planproof {planproof.__version__}\n"


def test_ctrl_c_leaves_no_traceback(monkeypatch, capsys):
    def interrupt(args):
        raise KeyboardInterrupt

    monkeypatch.setattr("planproof.cli.validate.execute", interrupt)
    assert main(["validate"]) == 130
    assert capsys.readouterr().err == "interrupted\n"


def test_a_closed_pipe_is_quiet():
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "planproof", "validate", "tabletop", "problem.pddl", "good.txt"]
    process = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, check=False)
    os.close(writer)
    assert (process.returncode, process.stderr) == (141, b"")


def test_an_ascii_terminal_gets_escapes():
    Path("bad.txt").write_text("(grasp tässe)", encoding="utf-8")
    command = [sys.executable, "-m", "planproof", "validate", "tabletop", "problem.pddl", "bad.txt"]
    process = subprocess.run(
        command, capture_output=True, env={**os.environ, "PYTHONIOENCODING": "ascii"}, check=False
    )
    assert (process.returncode, process.stderr) == (1, b"")
    assert rb"no object 't\xe4sse'" in process.stdout


def piped(text, *arguments):
    command = [sys.executable, "-m", "planproof", "validate", "--json", *arguments]
    process = subprocess.run(command, input=text, capture_output=True, check=False)
    return process.returncode, json.loads(process.stdout)


def test_a_plan_or_a_batch_comes_from_standard_input():
    status, result = piped(GOOD.encode("utf-16"), "tabletop", "problem.pddl", "-")
    assert (status, result["id"], result["steps"]) == (0, "-", ["(grasp a)", "(place a t)"])
    status, result = piped(case("x", plan="bad.txt").encode(), "--batch", "-")
    assert (status, result["step"]) == (1, 2)


def test_a_packs_phrases_are_steps(as_json):
    Path("reply.txt").write_text("Here is my plan.\n1. Grasp a.\n2. Place a in the t.")
    status, [result] = as_json("tabletop", "problem.pddl", "reply.txt")
    assert (status, result["steps"]) == (0, ["(grasp a)", "(place a t)"])
    assert planproof.validate("tabletop", PROBLEM, Path("reply.txt")).valid
    assert planproof.validate("tabletop", PROBLEM, "Grasp the a.\n(place a t)").valid
    assert not planproof.validate("pack", PROBLEM, "Grasp the a.\n(place a t)").valid


def test_a_broken_pack_is_not_the_plans_fault():
    Path("pack/domain.toml").write_text("[actions")
    assert planproof.validate("pack", PROBLEM, "Grasp the a.").input == "domain"


def test_extract(as_json):
    Path("reply.txt").write_text(f"```\n{BAD}```\nNo, rather:\n<answer>{GOOD}</answer>")
    options = [[], ["--extract", "last"], ["--extract", "tag:answer", "--jobs", "2"], ["--extract", "tag:"]]
    assert [as_json("tabletop", "problem.pddl", "reply.txt", *more)[0] for more in options] == [2, 0, 0, 2]


def test_tolerance(as_json):
    Path("d.pddl").write_text(
        "(define (domain d) (:requirements :durative-actions) (:predicates (done)) (:durative-action wait"
        " :parameters () :duration (= ?duration 2) :condition (and) :effect (at end (done))))"
    )
    Path("p.pddl").write_text("(define (problem p) (:domain d) (:init) (:goal (done)))")
    Path("timed.txt").write_text("0.5: (WAIT) [2.005]")
    assert as_json("d.pddl", "p.pddl", "timed.txt")[0] == 1
    status, [result] = as_json("d.pddl", "p.pddl", "timed.txt", "--tolerance", "0.01")
    assert (status, result["steps"]) == (0, ["0.5: (wait) [2.005]"])
    assert main(["validate", "d.pddl", "p.pddl", "timed.txt", "--tolerance", "nan"]) == 2


def test_trace_and_page(as_json, capsys):
    status, [result] = as_json("tabletop", "problem.pddl", "good.txt", "--trace", "--html", "plan.html")
    assert status == 0
    assert "(in a t)" in json.dumps(result["trace"])
    assert "(place a t)" in Path("plan.html").read_text(encoding="utf-8")
    assert main(["validate", "tabletop", "problem.pddl", "good.txt", "--trace"]) == 0
    assert "(in a t)" in capsys.readouterr().out


def test_other_keys_pass_through_but_replace_nothing(as_json):
    line = case(1, plan=["grasp a"], model="m", verdict="valid", cost=0, score=float("nan"))
    Path("cases.jsonl").write_text(line)
    _, [result] = as_json("--batch", "cases.jsonl")
    assert [result[key] for key in ("model", "verdict", "cost", "score")] == ["m", "invalid", None, None]
    assert "problem_text" not in result


def test_a_summary_counts_unreadable_replies(as_json, capsys):
    replies = [("a", GOOD), ("a", BAD), ("a", "No idea."), ("a", "(fly a)"), ("b", GOOD), ("b", GOOD)]
    Path("cases.jsonl").write_text("\n".join(case(0, plan_text=text, model=model) for model, text in replies))
    status, [summary] = as_json("--batch", "cases.jsonl", "--summary", "--by", "model")
    first, second = summary["groups"]
    assert (status, summary["cases"], summary["validity"], second["validity"]) == (2, 6, 0.5, 1)
    assert (first["key"], first["validity"], first["errors"]) == ({"model": "a"}, 0.25, {"no-plan": 1})
    assert first["failures"] == {"precondition": 1, "malformed": 1}
    assert first["pass_at_k"]["2"] == {"estimate": 0.5, "problems": 1}
    main(["validate", "--batch", "cases.jsonl", "--by", "model"])
    assert capsys.readouterr().out.splitlines()[1].split()[:4] == ["a", "4", "1", "25.0%"]


def test_brief_changes_only_the_findings(as_json):
    Path("short.txt").write_text("(grasp a)")
    Path("odd.txt").write_text("(fly a)")
    arguments = ["tabletop", "problem.pddl", "good.txt", "bad.txt", "short.txt", "odd.txt"]
    status, results = as_json(*arguments)
    assert as_json(*arguments, "--brief") == (status, [{**result, "findings": []} for result in results])


def test_a_first_line_that_is_a_list_spoils_only_itself(as_json):
    case = {"domain": "pack", "problem": "problem.pddl", "plan": "good.txt"}
    Path("cases.jsonl").write_text(f"[]\n{json.dumps(case)}\n")
    status, results = as_json("--batch", "cases.jsonl")
    assert (status, [result["verdict"] for result in results]) == (2, ["error", "valid"])


def test_a_repeated_plan_is_explained_under_its_own_name(as_json):
    Path("again.txt").write_text(BAD)
    _, [first, again] = as_json("pack", "problem.pddl", "bad.txt", "again.txt")
    assert json.dumps(again) == json.dumps(first).replace("bad.txt", "again.txt")
    assert again["findings"][0]["file"] == "again.txt"


def test_a_repeated_plan_is_judged_anew_for_another_problem(as_json):
    problems = [PROBLEM, PROBLEM.replace("(hand-empty)", ""), PROBLEM]
    cases = [{"domain": "pack", "problem_text": problem, "plan_text": GOOD} for problem in problems]
    Path("cases.jsonl").write_text("\n".join(map(json.dumps, cases)))
    assert [each["verdict"] for each in as_json("--batch", "cases.jsonl")[1]] == ["valid", "invalid", "valid"]


def test_folders_of_problems_and_replies_are_paired_by_name(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    problem = (
        "(define (problem p) (:domain blocks) (:objects {0} - block) (:init (on-table {0}) (clear"
        " {0}) (hand-empty)) (:goal (holding {0})))"
    )
    files = {
        "problems/p1.pddl": problem.format("a"),
        "problems/P1-b.pddl": problem.format("b"),
        "problems/p10.pddl": problem.format("c"),
    }
    replies = {
        "x/p1.txt": "a",
        "x/p1_2.md": "b",
        "x/p1-b.3.txt": "b",
        "x/p10.txt": "c",
        "x/p11.txt": "a",
        "x/.DS_Store": "",
        "p10/1": "c",
    }
    for name, text in (
        files | {f"replies/{name}": f"(pick-up {block})" for name, block in replies.items()}
    ).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert main(["validate", "blocks", "problems", "replies", "--json"]) == 2
    results = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    assert {each["id"].removeprefix("replies/"): (each.get("task"), each["verdict"]) for each in results} == {
        "p10/1": ("p10", "valid"),
        "x/p1.txt": ("p1", "valid"),
        "x/p1_2.md": ("p1", "invalid"),
        "x/p1-b.3.txt": ("P1-b", "valid"),
        "x/p10.txt": ("p10", "valid"),
        "x/p11.txt": (None, "error"),
    }
    main(["validate", "blocks", "problems", "replies", "--by", "task", "--json"])
    assert json.loads(capsys.readouterr().out)["problems"] == 3 + 1, (
        "the reply without a problem counts as one"
    )


def test_a_readme_is_no_reply_and_a_missing_reply_is_named(capsys):
    replies = ["full/p1.txt", "full/p2.txt", "half/p1.txt", "tries/p1/a.txt", "tries/p2/a.txt"]
    files = {"problems/p1.pddl": PROBLEM, "problems/p2.pddl": PROBLEM, "replies/full/README.md": "Ours."}
    write_all(files | {f"replies/{name}": GOOD for name in replies})
    assert main(["validate", "tabletop", "problems", "replies", "--json"]) == 0
    out, err = capsys.readouterr()
    assert len(out.splitlines()) == 5
    assert (
        err.partition("full/README.md\n")[2]
        == "replies/half: warning[unanswered]: there is no plan here for 1 of 2 problems: p2\n"
    )


def write_all(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


def test_folders_keep_models_apart_and_never_guess_between_two_problems(as_json):
    replies = {"r/gpt/1/a.pddl": GOOD, "r/gpt/1/2.txt": GOOD, "r/big/qwen/1/a.txt": BAD, "r/1.pddl": PROBLEM}
    write_all({"p/1.pddl": PROBLEM, "p/2.pddl": PROBLEM, **replies})
    _, results = as_json("tabletop", "p", "r")
    assert [(each["folder"], each["verdict"]) for each in results] == [
        ("big/qwen", "invalid"),
        ("gpt", "error"),
        ("gpt", "valid"),
    ]
    assert results[1]["findings"][0]["code"] == "two-problems"


def test_a_page_replaces_only_an_earlier_page(capsys):
    command = ["validate", "tabletop", "problem.pddl", "good.txt", "--html"]
    assert [main([*command, name]) for name in ("page.html", "page.html", "bad.txt")] == [0, 0, 2]
    assert Path("bad.txt").read_text() == BAD
    assert "error[exists]" in capsys.readouterr().err


def test_a_broken_constraint_is_not_called_an_unmet_goal(capsys):
    Path("problem.pddl").write_text(PROBLEM[:-1] + " (:constraints (sometime (not (reachable a)))))")
    assert main(["validate", "tabletop", "problem.pddl", "good.txt"]) == 1
    assert capsys.readouterr().out.startswith("good.txt: invalid: a constraint is broken")


def test_an_option_must_be_spelt_out():
    assert main(["validate", "tabletop", "problem.pddl", "good.txt", "--js"]) == 2
