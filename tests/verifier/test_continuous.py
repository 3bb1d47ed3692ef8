"""Processes, events and continuous effects, against times and values worked out on paper."""

import math
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

import planproof
from planproof.verifier import read_domain, repair, validate, write_domain
from planproof.verifier.semantics.continuous.polynomials import first_root, product

FRAME = """(define (domain lab) (:requirements :adl :time :duration-inequalities :derived-predicates
    :timed-initial-literals :constraints)
  (:types tap) (:constants hot cold - tap)
  (:predicates (on) (rang) (high) (open ?t - tap)) (:functions (x) (v) (n) (unset))
  (:derived (high) (> (x) 5))
  (:action look) (:action start :effect (on)) (:action stop :effect (not (on)))
  (:action turn :parameters (?t - tap) :effect (open ?t))
  {})"""


def process(condition, **rates):
    effects = " ".join(f"(increase ({name}) (* #t {rate}))" for name, rate in rates.items())
    name = "-".join(["flow", *rates, str(len(condition))])
    return f"(:process {name} :precondition {condition} :effect (and {effects}))"


def event(condition, effect, name="ring"):
    return f"(:event {name} :precondition {condition} :effect {effect})"


def hold(invariant, effect=""):
    parts = f":condition (over all {invariant}) :effect (and {effect})"
    return f"(:durative-action hold :duration (>= ?duration 0) {parts})"


def task(parts, goal="(and)", x=0, v=0, init="(on)", more=""):
    values = f"(= (x) {x}) (= (v) {v}) (= (n) 0)"
    return FRAME.format(
        parts
    ), f"(define (problem p) (:domain lab) (:init {values} {init}) (:goal {goal}) {more})"


def judged(parts, plan, **problem):
    return validate(*task(parts, **problem), plan.split("; "))


def failing_time(parts, plan, **problem):
    verdict = judged(parts, plan, **problem)
    assert verdict.verdict != "error", verdict.findings
    return None if verdict.valid else verdict.findings[0].details["time"]


def values_at(parts, time, **problem):
    state = planproof.load(*task(parts, **problem)).start()
    assert state.wait(time) is None
    return {fluent[0]: value for fluent, value in state.values.items()}


RISING = process("(on)", x=1)
THROWN = process("(on)", x="(v)", v=-2)


def test_polynomial_change_is_exact():
    assert judged(process("(on)", x="(v)", v=0.1), "0.3: (look)", goal="(= (x) 0.0045)").valid
    assert not judged(process("(on)", x="(v)", v=0.1), "0.3: (look)", goal="(> (x) 0.0045)").valid


@pytest.mark.parametrize(
    ("invariant", "time"),
    [
        ("(< (x) 21)", 3),
        ("(<= (x) 24)", 4),
        ("(< (x) 25)", 5),
        ("(<= (x) 25)", None),
        ("(<= (x) 24.999999999999)", 5 - 1e-6),
        ("(> (x) 0)", None),
        ("(not (high))", 5 - math.sqrt(20)),
        ("(or (< (x) 20) (> (x) 16))", None),
        ("(or (< (x) 16) (> (x) 16))", 2),
        ("(< (* (x) (v)) 72)", 1),
        ("(< (/ 1 (v)) 1000)", 4.9995),
    ],
)
def test_an_invariant_is_followed_between_its_ends(invariant, time):
    """The height is t(10 - t): it is 0 at both ends, and 25 at the top."""
    assert failing_time(THROWN + hold(invariant), "0: (hold) [10]", v=10) == pytest.approx(time, abs=1e-9)


def test_the_state_just_before_a_happening_is_inside_the_step():
    parts = hold("(< (x) 4)", "(increase (x) #t)") + "(:action drain :effect (assign (x) 0))"
    assert failing_time(parts, "0: (hold) [6]; 3.9: (drain)") is None
    assert failing_time(parts, "0: (hold) [6]; 4: (drain)") == 4


def test_rates_add_up_and_may_read_the_duration():
    parts = RISING + hold("(and)", "(decrease (x) (* (/ 3 ?duration) #t))")
    assert judged(parts, "0: (hold) [2]; 1: (hold) [6]", goal="(= (x) 1)").valid


def test_conditional_and_quantified_rates():
    each = "(forall (?t - tap) (when (open ?t) (increase (x) (* #t 2))))"
    assert judged(
        f"(:process run :effect {each})", "1: (turn hot); 2: (turn cold); 3: (look)", goal="(= (x) 6)"
    ).valid
    lasting = hold("(and)", each.replace("(open ?t)", "(at start (open ?t))"))
    assert judged(lasting, "0: (turn hot); 1: (hold) [2]; 2: (turn cold)", goal="(= (x) 4)").valid
    for parts in (lasting, THROWN + event("(high)", "(not (on))")):
        domain = read_domain(FRAME.format(parts))
        assert read_domain(write_domain(domain)) == domain


@pytest.mark.parametrize("comparison", [">=", ">", "="])
def test_an_event_fires_at_an_irrational_time(comparison):
    parts = process("(on)", x="(v)", v=1) + event(f"(and (on) ({comparison} (x) 1))", "(not (on))")
    assert values_at(parts, 9) == pytest.approx({"x": 1, "v": math.sqrt(2), "n": 0}, abs=1e-14)
    assert judged(parts, "9: (look)", goal="(and (= (x) 1) (= (* (v) (v)) 2))").valid


def test_at_one_instant_events_come_before_the_plan():
    def ringing(comparison):
        return RISING + event(f"(and (not (rang)) ({comparison} (x) 5))", "(rang)")

    assert judged(ringing(">="), "5: (stop); 6: (look)", goal="(rang)").valid
    assert judged(ringing(">"), "5: (stop); 6: (look)", goal="(not (rang))").valid
    assert judged(ringing(">"), "5.001: (stop)", goal="(rang)").valid


def test_events_set_each_other_off_from_the_first_state_and_after_the_last_step():
    parts = event("(and (on) (not (rang)))", "(rang)") + event(
        "(and (rang) (= (n) 0))", "(assign (n) 1)", "count"
    )
    assert validate(*task(parts, goal="(= (n) 1)"), []).valid
    assert judged(parts, "1: (start)", goal="(= (n) 1)", init="").valid


def test_events_that_interfere_make_the_plan_invalid():
    verdict = judged(
        event("(on)", "(not (on))") + event("(and (on) (not (rang)))", "(rang)", "bell"),
        "1: (start)",
        init="",
    )
    assert (verdict.failure, verdict.step) == ("precondition", None)
    assert (
        "the event (bell) cannot run at time 1\nit reads (on), and the event (ring) deletes it"
        in verdict.findings[0].message
    )


def test_a_process_stops_at_the_bound_that_it_would_cross():
    for comparison in ("<", "<="):
        assert values_at(process(f"({comparison} (x) 3)", x=2), 10)["x"] == 3


BALL = THROWN + event(
    "(and (<= (x) 0) (< (v) 0))", "(and (assign (v) (* -0.5 (v))) (increase (n) 1))", "bounce"
)


def test_a_ball_bounces_ever_sooner():
    """Dropped from 2, it lands at √2 times 1, 2, 2.5, 2.75 and so on, up to 3."""
    assert values_at(BALL, 2.76 * math.sqrt(2), x=2)["n"] == 4
    verdict = judged(BALL, "5: (look)", x=2)
    assert verdict.code == "endless-events"
    assert "at time 4.242641, the event (bounce) fires" in verdict.findings[0].message


@pytest.mark.parametrize(
    ("parts", "said"),
    [
        (RISING + event("(>= (x) 2)", "(rang)"), "at time 2, the event (ring) fires without end"),
        (RISING + event("(> (x) 2)", "(increase (n) 1)"), "at time 2, the event (ring) fires without end"),
        (event("(on)", "(not (on))", "off") + event("(not (on))", "(on)"), "the events (off), (ring) fire"),
        (RISING + process("(>= (x) 2)", x=-3), "starts and stops without end"),
    ],
)
def test_what_never_ends_is_refused(parts, said):
    verdict = judged(parts, "3: (look)")
    assert (verdict.verdict, verdict.code, verdict.input) == ("error", "endless-events", "domain")
    assert said in verdict.findings[0].message


@pytest.mark.parametrize(
    ("rates", "time", "x"),
    [
        ({"x": "(- (x))"}, 30, math.exp(-30)),
        ({"x": "(v)", "v": "(- (x))"}, 20, math.cos(20)),
        ({"x": "(/ 1 (x))"}, 12, 5),
        ({"x": "(* (x) (- 2 (x)))"}, 1, 2 / (1 + math.exp(-2))),
        ({"x": "(* (x) (v))", "v": 2}, 2, math.exp(4)),
    ],
)
def test_other_change_is_right_to_a_floats_last_digits(rates, time, x):
    assert values_at(process("(on)", **rates), time, x=1)["x"] == pytest.approx(x, rel=1e-14, abs=0)


def test_what_is_conserved_stays_within_its_bound():
    circling = process("(on)", x="(v)", v="(- (x))")
    assert failing_time(circling + hold("(<= (+ (* (x) (x)) (* (v) (v))) 1)"), "0: (hold) [20]", x=1) is None
    assert failing_time(circling + hold("(> (x) -0.999999)"), "0: (hold) [20]", x=1) == pytest.approx(
        math.acos(-0.999999)
    )


@pytest.mark.parametrize(
    ("rates", "said"),
    [
        ({"x": "(unset)"}, "at time 0\nits continuous effect is undefined: (unset) has no value"),
        ({"x": "(/ 1 (v))"}, "divides by zero"),
        ({"x": "(* (x) (x))"}, "the rate of (x) grows without bound"),
    ],
)
def test_an_undefined_rate_makes_the_plan_invalid(rates, said):
    verdict = judged(process("(on)", **rates), "3: (look)", x=1)
    assert verdict.failure == "precondition"
    assert said in verdict.findings[0].message


def test_constraints_see_what_happens_between_steps():
    assert failing_time(THROWN, "10: (look)", v=10, more="(:constraints (always (<= (x) 24)))") == 4
    assert judged(THROWN, "10: (look)", v=10, more="(:constraints (sometime (= (x) 25)))").valid


def test_enhsp_waits_after_its_last_step():
    for ending in ("1.0: -----waiting---- [4.0]", "4.0: @PlanEND"):
        plan = f"0: -----waiting---- [1.0]; 1.0: (start); {ending}"
        assert (
            judged(RISING, plan, goal="(= (x) 3)", init="", more="(:metric minimize (total-time))").cost == 4
        )


def test_a_plan_cannot_order_an_event():
    assert "happens by itself" in judged(event("(rang)", "(not (rang))"), "0: (ring)").findings[0].message


@given(st.lists(st.fractions(-5, 5, max_denominator=50).filter(bool), min_size=1, max_size=5))
def test_the_first_root_is_found_exactly_also_where_it_is_a_double_one(roots):
    polynomial = [Fraction(1)]
    for root in roots:
        polynomial = product(polynomial, [-root, 1])
    least = min((root for root in roots if 0 < root <= 4), default=None)
    assert first_root(polynomial, Fraction(4)) == (least and (least, True))


@pytest.mark.parametrize(("rate", "goal"), [("(* -5 (x))", "(> (x) 0)"), ("(- 100 (x))", "(< (x) 100)")])
def test_what_tends_to_a_number_never_gets_there(rate, goal):
    parts = process("(on)", x=rate) + event(f"(and (on) (not {goal}))", "(not (on))") + hold(goal)
    assert judged(parts, "0: (hold) [100000]", goal=f"(and (on) {goal})", x=1).valid


def test_fluents_move_between_steps_that_are_nearly_simultaneous():
    assert judged(RISING, "5: (look); 5.00005: (stop)", goal="(= (x) 5.00005)").valid


def test_enhsps_steps_at_one_time_run_in_order():
    assert not judged(RISING, "0: (stop); 0: (start); 2: (look)").valid
    assert judged(RISING, "0: (stop); 0: (start); 0: -----waiting---- [2.0]", goal="(= (x) 2)").valid


def test_whole_powers_are_read_and_roots_refused():
    assert values_at(process("(on)", x="(^ (v) 2)", v=1), 3)["x"] == 9
    assert judged(process("(on)", x="(sqrt (v))"), "1: (look)").code == "unsupported"


CHARGING = """(:action use :effect (decrease (x) 10))
  (:durative-action charge :duration (= ?duration (/ (- 100 (x)) 3))
    :condition (over all (<= (x) 100)) :effect (increase (x) (* #t 3)))"""


def test_a_rounded_duration_stands_for_a_bound_that_has_changed():
    full = task(CHARGING, goal="(= (x) 100)", x=60)
    for duration in ("16.667", "16.67"):
        assert validate(*full, ["0: (use)", f"1: (charge) [{duration}]"]).valid
    state = planproof.load(*full).start()
    assert (state.apply("(use)"), state.apply("(charge)"), state.holds()) == (None, None, True)


def test_coarse_rounding_buys_nothing():
    parts = hold("(and)", "(increase (x) (* #t 100))").replace("(>= ?duration 0)", "(= ?duration 1.996)")
    assert judged(parts, "0: (hold) [2.00]", goal="(>= (x) 199.6)").valid
    assert not judged(parts, "0: (hold) [2.00]", goal="(>= (x) 200)").valid


def test_repair_finds_a_duration_between_two_thresholds():
    domain, problem = task(hold("(<= (x) 10)", "(increase (x) #t)"), goal="(>= (x) 8)")
    loaded = planproof.load(domain, problem)
    for wrong, right in ((12, 10), (3, 8)):
        plan = loaded.validate(f"0: (hold) [{wrong}]").plan
        assert repair(loaded.domain, loaded.problem, plan).plan.durations == [right]
