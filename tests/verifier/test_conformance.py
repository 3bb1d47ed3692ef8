"""Every expected verdict, failure, step and cost in the case files."""

from pathlib import Path

import pytest

from planproof.verifier import read_domain, read_problem, read_text, write_domain, write_problem
from planproof.verifier.batch.case_files import read_cases
from planproof.verifier.batch.validating import validate_cases

PITFALLS = list(read_cases(Path(__file__).parent / "pitfalls" / "cases.jsonl"))


def disagreements(cases):
    results = ((case.id, v.differences(case.fields["expected"])) for case, v in validate_cases(cases))
    return {name: differences for name, differences in results if differences}


@pytest.mark.parametrize("case", PITFALLS, ids=lambda case: case.id)
def test_pitfall(case):
    assert disagreements([case]) == {}, case.fields["why"]


@pytest.mark.parametrize(("name", "count"), [("planbench", 1537), ("virtualhome", 296)])
def test_published_plans(shared, name, count):
    cases = list(read_cases(shared / name / "cases.jsonl"))
    assert len(cases) == count
    assert disagreements(cases) == {}


@pytest.mark.parametrize(
    ("family", "count"), [("classical", 474), ("numeric", 109), ("temporal", 88), ("constraints", 60)]
)
def test_competition_plans(shared, family, count):
    cases = [case for case in read_cases(shared / "ipc" / "cases.jsonl") if case.fields["family"] == family]
    assert len(cases) == count
    assert disagreements(cases) == {}


def test_competition_domains_and_problems_survive_writing(shared):
    cases = read_cases(shared / "ipc" / "cases.jsonl")
    pairs = {case.inputs[:2] for case in cases}
    for domain_file, problem_file in pairs:
        domain = read_domain(read_text(domain_file.name))
        assert read_domain(write_domain(domain)) == domain, domain_file.name
        problem = read_problem(read_text(problem_file.name), domain)
        assert read_problem(write_problem(problem), domain) == problem, problem_file.name
