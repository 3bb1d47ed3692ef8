import json
import re
from collections import Counter

import pytest

from planproof import InputError, make_cases, validate
from planproof.cli import main
from planproof.evaluation.cases.mistakes import MISTAKES


def verdict_on(case):
    return validate(case.get("domain") or case["domain_text"], case["problem_text"], case["plan_text"])


@pytest.mark.parametrize("pack", ["blocks", "household", "hanoi", "cooking", "tabletop"])
@pytest.mark.parametrize("obfuscate", [False, True])
def test_the_set_is_balanced_and_only_a_wrong_goal_fools_the_validator(pack, obfuscate):
    cases = make_cases(pack, count=32, obfuscate=obfuscate)
    assert Counter(case["expected"]["verdict"] for case in cases) == {"valid": 16, "invalid": 16}
    assert len({(case["problem_text"], case["plan_text"]) for case in cases}) == 32
    assert {case["mistake"]["kind"] for case in cases} == {"none", *MISTAKES}
    for case in cases:
        verdict = verdict_on(case)
        if case["mistake"]["kind"] == "wrong-goal":
            assert (verdict.valid, case["expected"]["verdict"]) == (True, "invalid")
        else:
            assert verdict.differences(case["expected"]) == []


def test_taking_out_the_planted_steps_gives_a_valid_plan(generated):
    added = [
        case for case in generated if case["mistake"]["kind"] in ("redundant", "irrelevant", "contradictory")
    ]
    assert added
    for case in added:
        steps = [
            s for n, s in enumerate(case["plan_text"].splitlines(), 1) if n not in case["mistake"]["steps"]
        ]
        assert verdict_on(case | {"plan_text": "\n".join(steps)}).valid


def test_the_seed_decides(generated):
    assert make_cases("blocks", count=48, seed=1) == generated != make_cases("blocks", count=48, seed=2)


def test_no_name_survives_obfuscation():
    [case, _] = make_cases("household", count=2, obfuscate=True)
    text = " ".join(case[key] for key in ("instruction", "domain_text", "problem_text", "plan_text"))
    assert not re.search("robot|hold|hand|item|place|apple|knife|household|fridge|slice", text)


def test_from_a_case_file_with_its_domain_beside_it(shared, tmp_path, capsys):
    out = tmp_path / "deep" / "made.jsonl"
    source = str(shared / "planbench" / "judgements.jsonl")
    assert main(["cases", source, "--count", "20", "--mistake", "swapped", "--out", str(out)]) == 0
    assert "20 cases, 10 of them valid: 10 none, 10 swapped" in capsys.readouterr().err
    assert main(["validate", "--batch", str(out), "--json"]) == 1
    results = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    assert [each["verdict"] for each in results] == [each["expected"]["verdict"] for each in results]
    assert main(["cases", source, "--out", str(out)]) == 2


def test_a_domain_with_nothing_to_start_from_is_refused(tmp_path):
    (tmp_path / "d.pddl").write_text("(define (domain d) (:predicates (p)) (:action a :effect (p)))")
    with pytest.raises(InputError, match="no valid plan"):
        make_cases(tmp_path / "d.pddl")


def test_a_plan_without_a_mistake_goes_nowhere_by_way_of_somewhere():
    plans = [
        case["plan_text"] for case in make_cases("household", count=30) if case["mistake"]["kind"] == "none"
    ]
    assert len(plans) > 7
    assert not [plan for plan in plans if re.search(r"\(go-to .*\n\(go-to", plan)]


def test_a_domain_of_numbers_alone_gives_a_set(tmp_path):
    (tmp_path / "d.pddl").write_text(
        "(define (domain d) (:functions (n)) (:action up :effect (increase (n) 1)))"
    )
    (tmp_path / "p.pddl").write_text("(define (problem p) (:domain d) (:init (= (n) 0)) (:goal (= (n) 9)))")
    (tmp_path / "p.plan").write_text("(up)\n" * 9)
    assert len(make_cases(tmp_path / "d.pddl", [tmp_path / "p.pddl"], count=10)) == 10
