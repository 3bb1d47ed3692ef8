"""A plan is read whole or not at all: no step is dropped."""

import json
from fractions import Fraction

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from planproof.domains import domain_file
from planproof.verifier import InputError, read_domain, read_plan, validate

STEPS = ["(take mug desk)", "(put mug top)", "(take pen desk)", "(put pen top)"]
PLAN = "\n".join(STEPS)


def each(pattern, steps=STEPS):
    rows = ((n, step, step[1:-1].split()) for n, step in enumerate(steps, 1))
    return "\n".join(pattern.format(*names, n=n, step=step, words=" ".join(names)) for n, step, names in rows)


# Each of these is written once for every step, below its heading.
LAYOUTS = [
    ("", "{n}) **{step}**"),
    ("", "**Step {n}:** `{0}({1}, {2})`"),
    ("", "* *{step}*"),
    ("", "> - [ ] {step}"),
    ("", "{n} {words}"),
    ("", "[{n}] {0} ({1}, {2})"),
    ("", "{n}. **{0}** {1} {2}"),
    ("", "{0}('{1}', \"{2}\");"),
    ("", "{0}(p={2}, i={1})"),
    ("", "{n}. Deal with the thing: {step}"),
    ("", "{n}. {words} - the next thing to do"),
    ("", "{n}. {step} (this is needed)"),
    ("", "{n}. {step}\n   The hand has changed.\n   - Effect: (free)"),
    ("", "{n}. Deal with the thing.\n   `{step}`"),
    ("", "### Step {n}: deal with the thing\n```pddl\n{step}\n```\nGood."),
    ("", "### Step {n}: {step}"),
    ("", "Thought: I go on.\nAction: {0}({1}, {2})"),
    ("", "<step>{words}</step>"),
    ("SequentialPlan:", "    {0}({1}, {2})"),
    ("Initial state:\n- (at mug desk)\n- (free)\n\nPlan:", "- {step}"),
    ("I could (drop mug), but it breaks.\n\n**Final plan:**", "{step}"),
    ("| # | Action | Why |\n|--|:--|--|", "| {n} | `{step}` | it helps |"),
    ("| Step | Action | Place | Item |\n|-|-|-|-|", "| {n} | {0} | {2} | {1} |"),
    ("Step | Action | Arguments\n---|---|---", "{n} | **{0}** | {1}, {2}"),
    ("", "| {n} | {words} |"),
    ("action,item,place", "{0},{1},{2}"),
    ("plan:", "  - action: {0}\n    args: [{1}, {2}]"),
    ("plan:", "  - action: {0}\n    args:\n      - {1}\n      - {2}"),
    ("", '{{"action": "{0}", "args": ["{1}", "{2}"]}}'),
    ("", '["{0}", "{1}", "{2}"]'),
]
RECORDS = [
    lambda a, i, p: f"({a} {i} {p})",
    lambda a, i, p: f"{a} {i} {p}",
    lambda a, i, p: [a, i, p],
    lambda a, i, p: [a, [i, p]],
    lambda a, i, p: {a: [i, p]},
    lambda a, i, p: {"step": 1, "action": f"{a}({i}, {p})", "reason": "so that we can (drop it)"},
    lambda a, i, p: {"name": a, "parameters": {"?p": p, "?i": i}},
    lambda a, i, p: {"action": a, "place": p, "item": i, "description": "go on"},
    lambda a, i, p: {"action": a, "object": i, "location": p},
    lambda a, i, p: {"type": "function", "function": {"name": a, "arguments": json.dumps({"p": p, "i": i})}},
]
WRAPPERS = [
    json.dumps,
    repr,
    lambda steps: json.dumps({"reasoning": "(drop mug) is bad", "objects": ["mug"], "plan": steps}, indent=1),
    lambda steps: f"Here it is:\n```json\n{json.dumps({'result': {'steps': steps}})}\n```\nEnjoy!",
    lambda steps: "plan = " + json.dumps(steps, indent=1).replace("\n]", ", // done\n]"),
    lambda steps: json.dumps({f"step_{n}": step for n, step in enumerate(steps)}),
    lambda steps: json.dumps({"choices": [{"message": {"content": f"```\n{json.dumps(steps)}\n```"}}]}),
]
LOGS = [
    "ff: parsing domain file\ndomain 'SHELF' defined\n ... done.\n"
    "Cueing down from goal distance: 4 into depth [1]\n"
    "   3    [1]\n\nff: found legal plan as follows\n\nstep "
    + each("   {n}: {words}").upper()
    + "\n   5: REACH-GOAL\n\ntime spent: 0.00 seconds instantiating 8 easy, 0 hard\n  0.00 seconds",
    "INFO Running translator.\n8 relevant atoms\n"
    "[t=0.1s, 9 KB] Solution found!\n[t=0.1s, 9 KB] Actual search time: 0s\n"
    "drop mug (1)\n[t=0.1s, 9 KB] Plan length: 1 step(s).\n[t=0.2s, 9 KB] Actual search time: 0s\n"
    + each("{words} (1)")
    + "\n[t=0.2s, 9 KB] Plan length: 4 step(s).\nSolution found.\nsearch exit code: 0",
    "Grounding..\nProblem Solved\n\nFound Plan:\n"
    + each("{n}.0: {step}")
    + "\n\nPlan-Length:4\nExpanded Nodes:5",
    "Plan computed:\n   Time: (ACTION) [action Duration; action Cost]\n"
    + each(" {n}.0000: {step} [D:1.00; C:1.00]")
    + "\n\nSolution number: 1\nActions: 4",
    "Number of literals: 9\nb (3.000 | 1.000)\n;;;; Solution Found\n; Cost: 4\n"
    + each("{n}.001: {step}  [1.000]"),
    "Madagascar 0.99\nPLAN FOUND: 4 steps\n"
    + each("STEP {n}: {0}({1},{2})")
    + "\n4 actions in the plan.\n# stats",
]


def steps_of(text, domain, problem, **options):
    return [str(step) for step in read_plan(text, domain, problem.objects, **options).steps]


@pytest.mark.parametrize(("heading", "pattern"), LAYOUTS)
@pytest.mark.parametrize("at", [None, 0, 2, 4])
def test_a_layout_keeps_every_step_known_or_not(domain, problem, heading, pattern, at):
    steps = STEPS if at is None else [*STEPS[:at], "(wipe mug top)", *STEPS[at:]]
    read = steps_of(f"{heading}\n{each(pattern, steps)}\n", domain, problem)
    assert len(read) == len(steps)
    assert [step for n, step in enumerate(read) if n != at] == STEPS


@pytest.mark.parametrize("record", RECORDS)
@pytest.mark.parametrize("wrapper", WRAPPERS)
def test_json_keeps_every_step_known_or_not(domain, problem, record, wrapper):
    records = [record(*step[1:-1].split()) for step in STEPS]
    assert steps_of(wrapper(records), domain, problem) == STEPS
    for odd in (record("wipe", "mug", "top"), None, {"what": {}, "else": []}):
        verdict = validate(domain, problem, [wrapper([*records[:2], odd, *records[2:]])])
        assert (verdict.failure, verdict.step, verdict.length) == ("malformed", 3, 5)


@pytest.mark.parametrize("log", LOGS)
def test_a_planners_log(domain, problem, log):
    assert steps_of(log, domain, problem) == STEPS


@pytest.mark.parametrize(
    ("text", "extract"),
    [
        (f"```\n{STEPS[0]}\n```\nNo:\n```\n{PLAN}\n```\nDone.", "last"),
        (f"{STEPS[2]}\nThat fails, so let me fix it.\n{PLAN}", "last"),
        (each("{n}. {step}", STEPS[:2]) + "\n\n" + each("{n}. {step}"), "last"),
        (f"{json.dumps(STEPS[:2])}\n{json.dumps(STEPS)}", "last"),
        (f"{STEPS[2]}\n<Final>{STEPS[0]}</Final> no <Final>\n{PLAN}</Final>\n{STEPS[0]}", "tag:Final"),
    ],
)
def test_extract_picks_one_of_several(domain, problem, text, extract):
    assert validate(domain, problem, text).verdict != "valid"
    assert steps_of(text, domain, problem, extract=extract) == STEPS


@pytest.mark.parametrize(
    ("text", "extract", "code"),
    [
        (PLAN, "tag:answer", "no-plan"),
        (f"<answer>{PLAN}", "tag:answer", "cut-off"),
        (f"```\n{PLAN}\n```\nBetter:\n```\n(take mug", "last", "cut-off"),
        (f"{STEPS[0]}\nThen wipe the table.\n{STEPS[1]}", "last", "ambiguous"),
        (PLAN, "first", "usage"),
    ],
)
def test_extract_does_not_guess(domain, problem, text, extract, code):
    with pytest.raises(InputError) as raised:
        steps_of(text, domain, problem, extract=extract)
    assert raised.value.finding.kind == code


def test_english_phrases(domain):
    phrases = {"take": "take {i} from {p}", "put": "set {i} down on {p}"}
    text = "Take the red mug from the desk, then set red_mug down on top.\nWipe the table."
    plan = read_plan(text, domain, {"red_mug", "desk", "top"}, phrases=phrases)
    assert [str(step) for step in plan.steps[:2]] == ["(take red_mug desk)", "(put red_mug top)"]
    assert plan.garbled == {2: "wipe the table."}


@pytest.mark.parametrize(
    "text",
    [
        "0.1: (take mug desk) [2.50]\n3e0: (drop mug)",
        '[{"time": 0.1, "action": "take mug desk", "duration": 2.5}, {"time": 3, "action": "drop mug"}]',
    ],
)
def test_times_and_durations_are_exact(domain, problem, text):
    plan = read_plan(text, domain, problem.objects)
    assert (plan.times, plan.durations) == ([Fraction(1, 10), 3], [Fraction(5, 2), None])


PIECES = [
    *STEPS,
    *"()[]{}\"':,;|-#*=",
    "\n",
    "\n",
    " ",
    "1.",
    "2:",
    "```",
    "take",
    "mug",
    '"plan":',
    '"action":',
]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*PIECES, "<plan>", "</think>", "Then:", "- action: "]), max_size=25))
def test_any_text_gives_a_plan_or_a_named_error(pieces):
    domain = read_domain("(define (domain d) (:action take :parameters (?i ?p) :effect (and)))")
    try:
        plan = read_plan("".join(pieces), domain, {"mug", "desk"})
        outcome = len(plan.lines) == len(plan.steps)
    except InputError as error:
        outcome = error.finding.kind in ("no-plan", "cut-off", "ambiguous")
    assert outcome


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
        "; ".join(STEPS),
        "\\n".join(STEPS),
        f"The plan is {', '.join(STEPS)}.",
        each("Then, {step}."),
        f"{PLAN}\nHope this helps",
        f"{PLAN}\n\nFinal state:\n(at mug top)\n(free)",
        f"We have:\n- take(?i, ?p)\n```\n{PLAN}\n```\n- `take mug desk`: fills the hand",
        PLAN.replace("(take pen", "\n**Move the pen**\n(take pen"),
        " -> ".join(STEPS),
        ", ".join(step[1:-1] for step in STEPS),
        "[take(mug, desk), put(mug, top), take(pen, desk), put(pen, top)]",
        f"(:plan\n{PLAN}\n)",
        f"[PLAN]\n{PLAN}\n[PLAN END]<|im_end|>",
        f"```{' '.join(STEPS)}```",
        json.dumps({"plan": PLAN}),
        PLAN.replace("(take pen", "\nNow the pen:\n(take pen"),
        f"{PLAN}\n\nNote that (put mug top) frees the hand.",
        f"{PLAN}\n\nSo the final plan is:\n{PLAN}",
        f"```\n{PLAN}\n```\nExplanation:\n" + each("{n}. `{step}` is what we do here."),
        f"```\n(define (problem p)\n(:init (free)))\n```\n```\n{PLAN}\n```",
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
        "[wipe top]",
        "wipe: top",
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
        (f"### First (drop mug)\n\n{PLAN}", "ambiguous"),
        ('{"plan": ["take(mug, desk)", "put(mu', "cut-off"),
        ('```json\n[{"action": "take", "args": ["mug", "desk"]},', "cut-off"),
        ('{"plan": null, "why": "it cannot be done"}', "no-plan"),
        ('{"plan": ["take(mug, desk)"}', "no-plan"),
        (json.dumps({"plans": [STEPS, STEPS[:2]]}), "ambiguous"),
        (json.dumps({"plan": STEPS, "other_plan": STEPS[:2]}), "ambiguous"),
        (json.dumps({"answer": PLAN + "\n(take pen"}), "cut-off"),
        (each("{n}. {step}") + "\n\n" + each("{n}. {step}", STEPS[:2]), "ambiguous"),
        (f"# Plan A\n{PLAN}\n# Plan B\n{STEPS[0]}", "ambiguous"),
        (f"```\n{PLAN}\n```\nFinally, do (drop pen).", "ambiguous"),
        (f"{STEPS[0]}\nThen wipe the table.\n{STEPS[1]}", "ambiguous"),
        (f"{PLAN}\nThen wipe the table.", "ambiguous"),
        (f"{PLAN}\nOops.\nwipe top", "ambiguous"),
        ("0.0: (take mug desk) [1.", "cut-off"),
        ("take(mug, desk)\nwipe(to", "cut-off"),
        ("| step | action |\n|-|-|\n| 1 | (take mug desk) |\n| 2 | (put mug", "cut-off"),
        (f"<think>{PLAN}</think>", "no-plan"),
        ("ff: parsing domain file\nbest first search space empty! problem proven unsolvable.", "no-plan"),
    ],
)
def test_a_bad_reply_is_an_error_in_the_plan(domain, problem, text, code):
    verdict = validate(domain, problem, text)
    assert (verdict.verdict, verdict.input, verdict.code) == ("error", "plan", code)


@pytest.mark.parametrize("text", ["", "[]", '{"plan": []}', " \n\n", "; nothing (to do\n", "```\n```"])
def test_an_empty_plan_has_zero_steps(domain, problem, text):
    verdict = validate(domain, problem, text)
    assert (verdict.failure, verdict.length) == ("goal", 0)


def test_skipped_prose_leaves_a_note(domain, problem):
    [note] = validate(domain, problem, f"{PLAN}\n\nThat is all.").findings
    assert (note.kind, note.severity, note.position.line) == ("skipped-text", "note", 6)


def test_stamped_steps_run_in_time_order_and_count_in_file_order(domain, problem):
    assert validate(domain, problem, "\n".join(reversed(each("{n}: {step}").split("\n")))).valid
    assert validate(domain, problem, "2: (take pen desk)\n1: (take mug desk)").step == 1


FENCED = f"```\n{PLAN}\n```"
NUMBERED = each("{n}. {step}")
COMMANDS = [
    "grab mug top",
    "5. grab mug top",
    "Step 5: wash mug",
    "5. wash cup",
    "- wash mug",
    "wash mug",
    "5. Take the mug from the top",
    "```\nwash mug\n```",
    "Final step: wash mug",
    "Next: wash mug",
    "Last step: Pick up the mug from the top.",
    "(pick up the mug)",
    "(wash the mug)",
    "Oops, add take mug top at the end.",
    "Oops, add (take mug top) at the end.",
    "Pick up the mug from the top.",
    "Wash the mug.",
    "That was easy. Now wash the mug.",
    "Additional steps:\n1. Wash the mug.",
]
PLANS = [PLAN, NUMBERED, FENCED, json.dumps(STEPS), f"<plan>{PLAN}</plan>"]


@pytest.mark.parametrize(
    "text",
    [
        *(f"{plan}\n{command}" for plan in PLANS for command in COMMANDS),
        *(
            f"{command}\n{plan}"
            for plan in PLANS
            for command in (
                "1. wash mug",
                "Here is the plan:\n1. wash mug",
                "(walk to the desk)",
                "First take pen desk, then:",
                "Pick up the pen from the desk.",
            )
        ),
        *(
            PLAN + tail
            for tail in (" -> grab mug top", " -> wash mug", " - take mug top", " -> wash the mug")
        ),
        "take(mug, desk) -> put(mug, top) -> take(pen, desk) -> put(pen, top) -> wash mug",
        " -> ".join([*STEPS, "wash cup"]),
    ],
)
def test_a_possible_step_beside_the_plan_is_not_dropped(domain, problem, text):
    verdict = validate(domain, problem, text)
    assert verdict.failure == "malformed" or verdict.code == "ambiguous"


@pytest.mark.parametrize(
    "more",
    [
        {"cleanup": ["(take mug top)"]},
        {"then": ["take mug top"]},
        {"steps": ["wash mug"]},
        {"then": "Wash the mug."},
    ],
)
def test_steps_under_a_second_key_are_ambiguous(domain, problem, more):
    assert validate(domain, problem, json.dumps({"plan": STEPS, **more})).code == "ambiguous"


def test_facts_and_the_task_beside_a_json_plan_are_skipped(domain, problem):
    more = {"task": "Put the mug on top", "goal": ["(at mug top)"], "objects": ["mug", "pen"]}
    assert validate(domain, problem, json.dumps({**more, "plan": STEPS})).valid


@pytest.mark.parametrize("plan", PLANS)
@pytest.mark.parametrize(
    "pattern",
    [
        "Sure! Here is the plan (four steps):\n{}\nBoth items are now on the top (as asked).",
        "{}\nThis plan picks up the mug and then moves the pen.",
        "{}\n\nExplanation:\n1. Pick up the mug from the desk.\n2. Put the mug on the top.",
        "{}\n\n### Why it works\n1. The hand takes the mug.\n2. The mug goes to the top.",
        "Move the mug first, and the pen later.\n\nHere is the plan:\n{}",
        "{}\n\nThe step take mug desk fills the hand.",
        "{}\nNow the mug is on the top.",
        "{}\nGoal reached",
        "{}\nTask complete",
    ],
)
def test_commentary_beside_the_plan_is_skipped(domain, problem, plan, pattern):
    assert validate(domain, problem, pattern.format(plan)).valid


@pytest.mark.parametrize(
    "remark", [" - put pen", " - release pen", " -> the hand is free", ": set the pen down"]
)
def test_a_description_of_a_step_is_not_a_further_step(domain, problem, remark):
    assert validate(domain, problem, PLAN + remark).valid


FURTHER = "(take pen top)"
SPELLINGS = [FURTHER, "take pen top", "take(pen, top)", "`(take pen top)`"]
AS_DATA = [*SPELLINGS, ["take", "pen", "top"], {"action": "take", "args": ["pen", "top"]}, [FURTHER]]
KEYS = ["then", "next", "also", "note", "reason", "command", "extra", "x", "substeps", "after", "args", "9"]
TEXT_FORMS = [
    PLAN,
    NUMBERED,
    FENCED,
    each("{n}.0: {step} [1.0]"),
    " -> ".join(STEPS),
    *(f"{heading}\n{each(pattern)}".strip() for heading, pattern in LAYOUTS),
    *LOGS,
]


def is_not_dropped(domain, problem, text):
    """The step is read, or the plan is refused: as unclear, or for a part that cannot be read."""
    try:
        plan = read_plan(text, domain, problem.objects)
    except InputError:
        return True
    is_unfit = any(len(step.args) != 2 or not set(step.args) <= set(problem.objects) for step in plan.steps)
    return bool(plan.garbled) or is_unfit or FURTHER in map(str, plan.steps)


def with_further_data(value, further, key):
    """The value with the step put in at each place that it has."""
    if isinstance(value, list):
        for at in range(len(value) + 1):
            yield [*value[:at], further, *value[at:]]
        for at, item in enumerate(value):
            yield from ([*value[:at], new, *value[at + 1 :]] for new in with_further_data(item, further, key))
    elif isinstance(value, dict):
        if key not in value:
            yield {**value, key: further}
            yield {key: further, **value}
        for name, item in value.items():
            yield from ({**value, name: new} for new in with_further_data(item, further, key))
    elif isinstance(value, str) and isinstance(further, str):
        yield from (f"{value}{joint}{further}" for joint in (" ", ", then ", "\n"))


@settings(max_examples=150, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.sampled_from(RECORDS),
    st.sampled_from([list, lambda steps: {"plan": steps}, lambda steps: {"answer": [{"steps": steps}]}]),
    st.sampled_from(AS_DATA),
    st.sampled_from(KEYS),
)
def test_a_further_step_anywhere_in_data_is_never_dropped(domain, problem, record, wrapped, further, key):
    plan = wrapped([record(*step[1:-1].split()) for step in STEPS[:2]])
    for changed in with_further_data(plan, further, key):
        assert is_not_dropped(domain, problem, json.dumps(changed)), json.dumps(changed)


def with_further_text(text, further):
    """The text with the step as a line of its own, or on one of its lines, from its first step on."""
    lines = text.split("\n")
    first = next(at for at, line in enumerate(lines) if "take" in line.lower())
    for at in range(first, len(lines) + 1):
        for own in ("{}", "- {}", "Then {}", "   then: {}", "| {} |"):
            yield "\n".join([*lines[:at], own.format(further), *lines[at:]])
    for at in range(first, len(lines)):
        for shared in ("{} {}", "{}, then {}", "{} -> {}", "{} | {}", "{} (and {})", "{1} {0}"):
            # What follows a semicolon is a comment.
            if ";" not in lines[at] and not lines[at].startswith("#"):
                yield "\n".join([*lines[:at], shared.format(lines[at], further), *lines[at + 1 :]])


@pytest.mark.parametrize("form", TEXT_FORMS)
def test_a_further_step_anywhere_in_a_text_is_never_dropped(domain, problem, form):
    texts = [text for further in SPELLINGS for text in with_further_text(form, further)]
    assert [text for text in texts if not is_not_dropped(domain, problem, text)] == []


@pytest.mark.parametrize(
    "more", ["Repeat step 3.", "Then do the last two steps again.", "Skip step 2 if you can."]
)
def test_words_that_edit_the_plan_make_it_ambiguous(domain, problem, more):
    assert not validate(domain, problem, f"{FENCED}\n\n{more}").valid


@pytest.mark.parametrize("name", ["table.md", "then.json", "repeat.json", "order.json", "sorted.json"])
def test_the_reported_plans(shared, name):
    folder = shared / "wrong-by-default/plans"
    verdict = validate(domain_file("blocks"), folder / "problem.pddl", folder / name)
    assert (verdict.valid, verdict.code) == ((True, None) if name == "sorted.json" else (False, "ambiguous"))
