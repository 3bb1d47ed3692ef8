"""A plan is read whole or not at all: no step is dropped."""

import pytest

from planproof.verifier import validate

STEPS = ["(take mug desk)", "(put mug top)", "(take pen desk)", "(put pen top)"]
PLAN = "\n".join(STEPS)


def each(pattern, steps=STEPS):
    return "\n".join(pattern.format(n=n, step=step, words=step[1:-1]) for n, step in enumerate(steps, 1))


@pytest.mark.parametrize(
    "text",
    [
        PLAN.upper() + "\n; cost = 4 (unit cost)\n",
        " ".join(STEPS),
        PLAN.replace("mug desk", "mug\n   desk"),
        each("{n}. {step}"),
        each("- `{step}` - as planned"),
        each("Step {n}: {words}"),
        each("{n}.000: {step} [1.000]"),
        each("\x1b[32m{step}\x1b[0m # fine"),
        "take(mug, desk)\nput(mug, top)\ntake(pen, desk)\nput(pen, top)",
        f"```pddl\n{PLAN}",
        f"Here it is (four steps):\n\n```\n{PLAN}\n```\nFirst (take mug desk) fills the hand.",
        f"```\n{PLAN}\n```\nOnce more:\n```\n{PLAN}\n```",
        f"Perhaps (drop mug)?\n</think>\n<plan>{PLAN}</plan>",
    ],
)
def test_forms_of_the_same_plan(domain, problem, text):
    verdict = validate(domain, problem, text)
    assert (verdict.verdict, verdict.length) == ("valid", 4)


@pytest.mark.parametrize(
    "odd",
    [
        "(wipe top)",
        "wipe top",
        "wipe",
        "(take pen(desk)",
        "take pen desk)",
        "()",
        "???",
        "(put pen top) floor",
    ],
)
@pytest.mark.parametrize("at", [2, 4])
def test_what_might_be_a_step_is_malformed_in_its_place(domain, problem, odd, at):
    lines = [*STEPS[:at], odd, *STEPS[at:]]
    verdict = validate(domain, problem, "```\n" + "\n".join(lines) + "\n```")
    assert (verdict.failure, verdict.step) == ("malformed", at + 1)
    assert verdict.findings[0].position.line == at + 2


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("I am sorry, I cannot find a plan.", "no-plan"),
        ("Take care, there is no way.", "no-plan"),
        (PLAN + "\n(take pen", "cut-off"),
        (PLAN + " (", "cut-off"),
        (each("{n}. {step}") + "\n5.", "cut-off"),
        ("<think>\n" + PLAN, "cut-off"),
        (f"```\n{PLAN}\n```\nOr:\n```\n{STEPS[0]}\n```", "ambiguous"),
        (f"```\n{PLAN}\n```\n(wipe top)", "ambiguous"),
        (f"{PLAN}\nOr else:\n{PLAN}", "ambiguous"),
        (f"{PLAN}\n\nAnd finally (wipe top).", "ambiguous"),
        (f"### Step 1: (drop mug)\n\n{PLAN}", "ambiguous"),
        ('{"plan": ["take(mug, desk)"]}', "unsupported"),
    ],
)
def test_a_bad_reply_is_an_error_in_the_plan(domain, problem, text, code):
    verdict = validate(domain, problem, text)
    assert (verdict.verdict, verdict.input, verdict.code) == ("error", "plan", code)


@pytest.mark.parametrize("text", ["", " \n\n", "; nothing (to do\n", "```\n```"])
def test_an_empty_plan_has_zero_steps(domain, problem, text):
    verdict = validate(domain, problem, text)
    assert (verdict.failure, verdict.length) == ("goal", 0)


def test_skipped_prose_leaves_a_note(domain, problem):
    [note] = validate(domain, problem, f"{PLAN}\n\nThat is all.").findings
    assert (note.kind, note.severity, note.position.line) == ("skipped-text", "note", 6)


def test_stamped_steps_run_in_time_order_and_count_in_file_order(domain, problem):
    assert validate(domain, problem, "\n".join(reversed(each("{n}: {step}").split("\n")))).valid
    assert validate(domain, problem, "2: (take pen desk)\n1: (take mug desk)").step == 1
