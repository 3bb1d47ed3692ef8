import copy
import dataclasses
import pickle

import pytest

from planproof.verifier import Approved, Step, Verdict, approve, state_after

STEPS = [
    Step(action, (item, place))
    for item in ("mug", "pen")
    for action, place in (("take", "desk"), ("put", "top"))
]


def test_only_a_valid_plan_is_approved(domain, problem):
    assert approve(domain, problem, iter(STEPS)).steps == tuple(STEPS)
    refusal = approve(domain, problem, STEPS[:3])
    assert isinstance(refusal, Verdict)
    assert refusal.failure == "goal"


def test_approval_cannot_be_forged_or_altered(domain, problem):
    approved = approve(domain, problem, STEPS)
    with pytest.raises(TypeError):
        Approved(domain, problem, ())
    with pytest.raises(TypeError):
        dataclasses.replace(approved, steps=())
    with pytest.raises(TypeError):
        type("Forged", (Approved,), {})
    with pytest.raises(AttributeError):
        approved.steps = ()
    with pytest.raises(TypeError):
        approved.problem.values["room", "top"] = 0


def test_approval_is_tied_to_the_state_it_was_checked_on(domain, problem):
    approved = approve(domain, problem, STEPS)
    assert approved.applies_to(dataclasses.replace(problem, name="another look"))
    assert not approved.applies_to(state_after(domain, problem, STEPS[:1]))
    problem.values["room", "top"] = 0
    assert not approved.applies_to(problem)


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda plan: pickle.loads(pickle.dumps(plan))])
def test_a_copy_is_approved_again(domain, problem, duplicate):
    assert duplicate(approve(domain, problem, STEPS)).applies_to(problem)
