import pytest

from planproof.verifier import read_domain, read_problem

SHELF = """(define (domain shelf)
  (:requirements :adl :numeric-fluents :derived-predicates)
  (:types item place)
  (:constants floor - place)
  (:predicates (at ?i - item ?p - place) (held ?i - item) (free) (fragile ?i - item) (broken ?i - item)
               (bare ?p - place))
  (:functions (room ?p - place))
  (:derived (bare ?p - place) (not (exists (?i - item) (at ?i ?p))))
  (:action take :parameters (?i - item ?p - place)
    :precondition (and (free) (at ?i ?p))
    :effect (and (held ?i) (not (free)) (not (at ?i ?p)) (increase (room ?p) 1)))
  (:action put :parameters (?i - item ?p - place)
    :precondition (and (held ?i) (>= (room ?p) 1))
    :effect (and (at ?i ?p) (free) (not (held ?i)) (decrease (room ?p) 1)))
  (:action drop :parameters (?i - item)
    :precondition (held ?i)
    :effect (and (at ?i floor) (free) (not (held ?i)) (when (fragile ?i) (broken ?i)))))
"""
TIDY = """(define (problem tidy) (:domain shelf)
  (:objects mug pen - item desk top - place)
  (:init (free) (at mug desk) (at pen desk) (fragile mug)
         (= (room desk) 0) (= (room top) 2) (= (room floor) 9))
  (:goal (forall (?i - item) (at ?i top))))
"""


@pytest.fixture
def domain_text():
    return SHELF


@pytest.fixture
def problem_text():
    return TIDY


@pytest.fixture
def domain():
    return read_domain(SHELF)


@pytest.fixture
def problem(domain):
    return read_problem(TIDY, domain)
