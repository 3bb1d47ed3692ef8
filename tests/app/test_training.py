"""Rewards as trainers call them."""

import json
from functools import partial

import pytest

from planproof import InputError, load
from planproof.training import compute_score, trl_reward, trl_shaped_reward

PROBLEM = """(define (problem p) (:domain blocks) (:objects a b c d - block)
  (:init (on c d) (on-table a) (on-table b) (on-table d) (clear a) (clear b) (clear c) (hand-empty))
  (:goal (and (on a b) (on b c) (on c d))))"""
HALF = "(pick-up b) (stack b c)"
WHOLE = f"{HALF} (pick-up a) (stack a b)"
SHAPED = {
    WHOLE: 1,
    HALF: 0.25,
    f"{WHOLE} (stack a b)": 0.5,
    "(fly me)": 0,
    "I don't know": 0,
    "(pick-up a) (put-down a)": 0,
    "(unstack c d) (put-down c) (pick-up a) (stack a b)": 0,
}


def test_shaping_pays_for_nothing_that_held_already():
    rows = len(SHAPED)
    rewards = trl_shaped_reward(
        list(SHAPED),
        prompts=[""] * rows,
        domain=["blocks"] * rows,
        problem=[PROBLEM] * rows,
        trainer_state=None,
    )
    assert rewards == list(SHAPED.values())


def test_trl_passes_chats_and_a_partial_sets_what_all_rows_share(tmp_path):
    (tmp_path / "p.pddl").write_text(PROBLEM)
    chats = [[{"role": "assistant", "content": f"{HALF}\n<answer>{plan}</answer>"}] for plan in (WHOLE, HALF)]
    function = partial(trl_reward, domain="blocks", extract="tag:answer")
    assert function(completions=chats, problem=[str(tmp_path / "p.pddl")] * 2) == [1, 0]


@pytest.mark.parametrize(
    ("truth", "extra"),
    [
        ({"domain": "blocks", "problem_text": PROBLEM}, None),
        (json.dumps({"domain": "blocks", "problem": PROBLEM}), {"num_turns": None}),
        (PROBLEM, {"domain": "blocks"}),
    ],
)
def test_verl_passes_one_reply_with_its_ground_truth(truth, extra):
    score = partial(compute_score, data_source="blocks", ground_truth=truth, extra_info=extra)
    assert (score(solution_str=WHOLE), score(solution_str=HALF), score(solution_str=HALF, shaped=True)) == (
        1,
        0,
        0.25,
    )


def test_a_dataset_without_the_task_is_refused_and_not_scored_zero():
    with pytest.raises(InputError, match="no problem"):
        trl_reward([WHOLE], domain=["blocks"])


def test_states_serve_a_breadth_first_search():
    frontier = [load("blocks", PROBLEM).start()]
    seen = set(frontier)
    for state in frontier:
        for successor in map(state.after, state.applicable()):
            if successor not in seen:
                seen.add(successor)
                frontier.append(successor)
    # 73 ways to stack four blocks, and 13 ways to stack three for each one that is held.
    assert len(seen) == 73 + 4 * 13
    assert next(state for state in frontier if state.holds()).verdict().length == 4
