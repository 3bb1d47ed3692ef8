"""Loading once, stepping, and the reward."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from planproof import InputError, Step, load, reward

GOOD = ["(take mug desk)", "(put mug top)", "(take pen desk)", "(put pen top)"]

OVEN = """(define (domain oven) (:requirements :durative-actions)
  (:predicates (hot) (baked))
  (:durative-action heat :parameters () :duration (= ?duration 2) :condition (and) :effect (at end (hot)))
  (:durative-action bake :parameters () :duration (= ?duration 5)
    :condition (at start (hot)) :effect (at end (baked))))"""
BREAD = "(define (problem bread) (:domain oven) (:init) (:goal (and (hot) (baked))))"


def test_a_loaded_task_judges_plans_independently(domain_text, problem_text, tmp_path):
    task = pickle.loads(pickle.dumps(load(domain_text, problem_text)))
    (tmp_path / "plan.txt").write_text("\n".join(GOOD))
    plans = [GOOD, GOOD[1:], tmp_path / "plan.txt", str(tmp_path / "plan.txt")]
    assert [task.validate(plan).valid for plan in plans] == [True, False, True, False]


def test_loading_a_broken_problem_raises(domain_text, problem_text):
    with pytest.raises(InputError, match="fre"):
        load(domain_text, problem_text.replace("(free)", "(fre)"))


def test_a_step_that_fails_changes_nothing(domain_text, problem_text):
    state = load(domain_text, problem_text).start()
    assert state.apply(Step("take", ("mug", "desk"))) is None
    before = (state.facts, state.values, state.steps)
    findings = [
        state.apply(step) for step in ("(take pen desk)", "(fly mug)", "(put mug top) (take pen desk)")
    ]
    assert [(each.kind, each.step) for each in findings] == [
        ("precondition", 2),
        ("unknown-action", 2),
        ("garbled-step", 2),
    ]
    assert (state.facts, state.values, state.steps) == before


def test_a_copy_goes_its_own_way(domain_text, problem_text):
    start = load(domain_text, problem_text).start()
    state = start.copy()
    assert [state.apply(step) for step in GOOD] == [None] * 4
    assert (state.holds(), state.holds("(bare desk)"), state.values["room", "top"]) == (True, True, 0)
    assert (start.holds(), start.holds("(bare desk)"), start.steps) == (False, False, ())
    assert state.verdict().cost == 4


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("\n".join(GOOD), (True, 4, 4, 2)),
        ("\n".join(GOOD[:3]), (False, 3, 3, 1)),
        ("\n".join([*GOOD[:2], GOOD[3], GOOD[2]]), (False, 4, 2, 1)),
        ("\n".join([*GOOD[:2], "(fly pen)", *GOOD[2:]]), (False, 5, 2, 1)),
        ("\n".join([GOOD[1], GOOD[0], "(fly pen)"]), (False, 3, 0, 0)),
        ("I cannot help with that.", (False, 0, 0, 0)),
        (None, (False, 0, 0, 0)),
    ],
)
def test_the_reward_counts_steps_run_and_goals_met(domain_text, problem_text, reply, expected):
    score = pickle.loads(pickle.dumps(pickle.loads(pickle.dumps(reward))(domain_text, problem_text, reply)))
    assert (score.valid, score.steps, score.steps_run, score.goals_met, score.goals) == (*expected, 2)


def test_a_universal_goal_counts_only_the_objects_that_it_is_about(domain_text, problem_text):
    only_fragile = problem_text.replace("(at ?i top)", "(imply (fragile ?i) (at ?i top))")
    score = reward(domain_text, only_fragile, GOOD[0])
    assert (score.goals, score.goals_met) == (1, 0)


def test_the_reward_follows_a_temporal_plan():
    score = reward(OVEN, BREAD, "0: (heat) [2]\n3: (bake) [4]")
    assert (score.valid, score.steps_run, score.goals_met) == (False, 1, 1)


def test_the_caller_s_faults_are_not_scored_as_the_reply_s(domain_text, problem_text):
    with pytest.raises(InputError):
        reward("(define", problem_text, GOOD[0])
    with pytest.raises(InputError):
        reward(domain_text, problem_text, GOOD[0], extract="frist")


@given(
    st.lists(
        st.sampled_from(["(heat)", "(bake)", "1:", "[2]", "\n", "```", "[", "{", '"']) | st.text(max_size=5)
    )
)
def test_no_reply_raises(pieces):
    score = reward(OVEN, BREAD, " ".join(pieces))
    assert score.steps_run <= score.steps


def test_threads_get_the_same_scores(domain_text, problem_text):
    def score(number):
        problem = f"{problem_text}; {number % 7}"
        return reward(domain_text, problem, "\n".join(GOOD[: number % 5])).goals_met

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(score, range(400))) == [number % 5 // 2 for number in range(400)]


@pytest.mark.parametrize("content", ["\n".join(GOOD), [{"type": "text", "text": "\n".join(GOOD)}]])
def test_the_reward_reads_chat_messages(domain_text, problem_text, content):
    messages = [{"role": "user", "content": GOOD[1]}, {"role": "assistant", "content": content}]
    assert reward(domain_text, problem_text, messages).valid


@pytest.mark.parametrize("reply", [7, b"(take mug desk)", [1, 2], {"text": "hello"}, []])
def test_the_reward_raises_on_what_is_no_reply(domain_text, problem_text, reply):
    with pytest.raises(InputError, match="not text or chat messages"):
        reward(domain_text, problem_text, reply)
