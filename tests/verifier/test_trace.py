"""What each step changes, and the causal links between steps."""

from planproof.verifier import read_plan
from planproof.verifier.explanation.causal_links import causal_links
from planproof.verifier.explanation.trace import trace
from planproof.verifier.semantics.task import PlanningTask


def test_a_trace_stops_at_the_failure(domain, problem):
    plan = read_plan("(take mug desk) (drop mug) (put mug top) (take pen desk)", domain, problem.objects)
    traced = trace(PlanningTask(domain, problem), plan)
    assert traced.lines() == [
        "step 1: (take mug desk)",
        "  + (held mug)",
        "  - (free)",
        "  - (at mug desk)",
        "  = (room desk): 0 -> 1",
        "step 2: (drop mug)",
        "  + (at mug floor)",
        "  + (free)",
        "  + (broken mug)",
        "  - (held mug)",
        "step 3 cannot run",
    ]
    data = traced.to_json()
    assert (data["stopped"], data["steps"][0]["values"]) == (3, {"(room desk)": {"from": 0, "to": 1}})


def test_links_join_producers_to_consumers_and_the_goal(domain, problem):
    task = PlanningTask(domain, problem)
    plan = read_plan("(take mug desk) (put mug top) (take pen desk) (put pen top)", domain, problem.objects)
    links = causal_links(task, task.ground_all(plan.steps))
    assert {(link.producer, link.consumer, link.text) for link in links if link.kind != "carried"} == {
        (0, 1, "(held mug)"),
        (1, 2, "(free)"),
        (2, 3, "(held pen)"),
        (1, 3, "(room top)"),
        (1, 4, "(at mug top)"),
        (3, 4, "(at pen top)"),
    }
