import pytest

pytest.importorskip("unified_planning", reason="unified-planning is not installed")

from unified_planning.engines import FailedValidationReason, ValidationResultStatus
from unified_planning.io import PDDLReader
from unified_planning.shortcuts import PlanValidator

from planproof.verifier.up_engine import register

DOOR = """(define (domain door) (:requirements :strips :action-costs)
  (:predicates (open) (out)) (:functions (total-cost))
  (:action push :parameters () :precondition (and) :effect (and (open) (increase (total-cost) 2)))
  (:action leave :parameters () :precondition (open) :effect (and (out) (increase (total-cost) 3))))"""
EXIT = """(define (problem exit) (:domain door) (:init (= (total-cost) 0)) (:goal (out))
  (:metric minimize (total-cost)))"""
SLOW_DOOR = """(define (domain door) (:requirements :durative-actions) (:predicates (open) (out))
  (:durative-action push :parameters () :duration (= ?duration 2) :condition (and) :effect (at end (open)))
  (:durative-action leave :parameters () :duration (= ?duration 1)
    :condition (over all (open)) :effect (at end (out))))"""


def validated(domain, problem, steps):
    register()
    reader = PDDLReader()
    task = reader.parse_problem_string(domain, problem)
    plan = reader.parse_plan_string(task, steps)
    with PlanValidator(name="planproof") as validator:
        assert validator.supports(task.kind)
        return validator.validate(task, plan)


def test_a_valid_plan_has_its_cost():
    result = validated(DOOR, EXIT, "(push)\n(leave)")
    assert (result.status, [*result.metric_evaluations.values()]) == (ValidationResultStatus.VALID, [5])


def test_an_invalid_plan_has_its_cause():
    result = validated(DOOR, EXIT, "(leave)\n(push)")
    assert (result.status, result.inapplicable_action.action.name) == (
        ValidationResultStatus.INVALID,
        "leave",
    )
    assert "(open) is false" in result.log_messages[0].message
    assert validated(DOOR, EXIT, "(push)").reason == FailedValidationReason.UNSATISFIED_GOALS


@pytest.mark.parametrize(("start", "valid"), [(2.5, True), (1, False)])
def test_a_plan_in_time(start, valid):
    problem = "(define (problem exit) (:domain door) (:init) (:goal (out)))"
    assert bool(validated(SLOW_DOOR, problem, f"0: (push)[2]\n{start}: (leave)[1]")) == valid
