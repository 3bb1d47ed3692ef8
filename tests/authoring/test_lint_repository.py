"""Lint on a tree of files: pairing, standard input, SARIF and the pre-commit hook."""

import io
import json
import re
import shlex
from pathlib import Path

import pytest
import yaml

from planproof import lint
from planproof.cli import main


def domain(name, predicate):
    return (
        f"(define (domain {name}) (:predicates ({predicate}))\n"
        f"  (:action go :parameters () :effect ({predicate})))\n"
    )


def problem(name, predicate):
    return f"(define (problem p)\n  (:domain {name})\n  (:init)\n  (:goal ({predicate})))\n"


@pytest.fixture
def tree(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(files):
        for name, text in files.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_text(text)

    write(
        {
            "kitchen/domain.pddl": domain("kitchen", "cooked"),
            "kitchen/problems/p1.pddl": problem("kitchen", "cooked"),
            "domains/garden.pddl": domain("garden", "mown"),
            "tasks/lawn.pddl": problem("Garden", "mown"),
            "tasks/typo.pddl": problem("garden", "mowm"),
            ".git/old.pddl": "(((",
        }
    )
    return write


def found(capsys, *arguments):
    main(["lint", *arguments, "--json"])
    findings = json.loads(capsys.readouterr().out)["findings"]
    return [(each["file"].removeprefix("./"), each["code"]) for each in findings]


TYPO = [("tasks/typo.pddl", "unknown-predicate")]


@pytest.mark.parametrize(
    "arguments",
    [
        ".",
        "tasks",
        "tasks/typo.pddl",
        "tasks/typo.pddl domains/garden.pddl",
        "kitchen tasks domains",
        "kitchen/problems/p1.pddl tasks/typo.pddl kitchen/domain.pddl domains/garden.pddl",
        ". tasks/typo.pddl",
    ],
)
def test_each_problem_goes_with_the_domain_that_it_names(tree, capsys, arguments):
    assert found(capsys, *arguments.split()) == TYPO


def test_a_changed_domain_is_not_paired_with_anothers_changed_problem(tree, capsys):
    assert found(capsys, "domains/garden.pddl", "kitchen/problems/p1.pddl") == []


def test_one_domain_with_a_problem_beside_it_is_a_pair_whatever_its_name(tree, capsys):
    tree({"kitchen/new.pddl": domain("kitchen-2", "cooked"), "kitchen/p.pddl": problem("kitchen", "cooked")})
    assert found(capsys, "kitchen/new.pddl", "kitchen/p.pddl") == [("kitchen/p.pddl", "domain-name")]


def test_domains_of_one_name_go_by_folder_and_file_name(tree, capsys):
    for number in (1, 2, 10):
        tree(
            {
                f"ipc/p{number:02}-domain.pddl": domain("air", f"f{number}"),
                f"ipc/p{number:02}.pddl": problem("air", f"f{number}"),
            }
        )
        tree(
            {
                f"v{number}/domain.pddl": domain("air", f"g{number}"),
                f"v{number}/more/p.pddl": problem("air", f"g{number}"),
            }
        )
    assert found(capsys, ".") == TYPO


def test_a_problem_with_no_domain_is_told_so_and_its_parentheses_checked(tree, capsys):
    tree({"far/away/deep/down/p.pddl": problem("attic", "tidy") + ")", "far/plan.pddl": "(go)"})
    kinds = [kind for _, kind in found(capsys, "far")]
    assert sorted(kinds) == ["no-domain", "not-checked", "unbalanced"]


def test_a_found_domain_shows_its_errors_and_keeps_its_warnings(tree, capsys):
    text = domain("garden", "mown").replace("(:predicates", "(:predicates (idle)")
    tree({"domains/garden.pddl": text})
    assert found(capsys, "tasks/lawn.pddl") == []
    tree({"domains/garden.pddl": text.replace(":effect", ":efect")})
    assert found(capsys, "tasks/lawn.pddl") == [("domains/garden.pddl", "syntax")]


def test_standard_input(tree, capsys, monkeypatch):
    def piped(text, *arguments):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
        return found(capsys, *arguments)

    wrong = problem("garden", "mowm")
    assert piped(wrong, "domains/garden.pddl", "-") == [("<stdin>", "unknown-predicate")]
    assert piped(wrong, "-", "--stdin-name", "tasks/new.pddl") == [("tasks/new.pddl", "unknown-predicate")]
    assert piped(domain("garden", "mowm"), "-", "tasks/typo.pddl") == []


def test_texts_may_come_in_any_order():
    assert lint(problem("a", "b"), domain("a", "b")).findings == ()


def test_sarif_has_each_finding_with_its_place(tree, capsys):
    tree({"tasks/my [lawn].pddl": problem("garden", "mow{n}")})
    assert main(["lint", str(Path.cwd()), "--sarif"]) == 1
    log = json.loads(capsys.readouterr().out)
    (run,) = log["runs"]
    first, second = run["results"]
    assert log["version"] == "2.1.0"
    assert run["tool"]["driver"]["rules"][first["ruleIndex"]]["id"] == first["ruleId"] == "unknown-predicate"
    assert "'mow{{n}}'" in first["message"]["text"]
    assert (
        first["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "tasks/my%20%5Blawn%5D.pddl"
    )
    region = second["locations"][0]["physicalLocation"]["region"]
    assert (second["level"], region) == ("error", {"startLine": 4, "startColumn": 11, "endColumn": 15})


def test_the_hook_takes_the_files_that_a_commit_changes(tree):
    (hook,) = yaml.safe_load((Path(__file__).parents[2] / ".pre-commit-hooks.yaml").read_text())
    changed = ["README.md", "kitchen/domain.pddl", "pyproject.toml", "tasks/lawn.pddl"]
    command = shlex.split(hook["entry"])[1:] + [name for name in changed if re.search(hook["files"], name)]
    assert main(command) == 0
    assert main([*command, "tasks/typo.pddl"]) == 1
