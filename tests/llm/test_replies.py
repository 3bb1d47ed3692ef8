import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from planproof.llm.backend import Reply
from planproof.llm.replies.reading import read_reply
from planproof.verifier import Step, read_domain, read_plan

OBJECT = {"type": "object"}


def step(action, arguments):
    properties = {"action": {"const": action}, "args": {"type": "array", "minItems": arguments}}
    return {"type": "object", "properties": properties, "required": ["action", "args"]}


PLAN = {
    "type": "object",
    "properties": {"plan": {"type": "array", "items": {"anyOf": [step("grasp", 1), step("place", 2)]}}},
    "required": ["plan"],
}


@pytest.mark.parametrize(
    "text",
    [
        '\ufeff{"a": 1}',
        '```json\n{"a": 1}\n```',
        '```json\n{"a": 1}',
        'The box [1, 2, 3] of {the can} isn\'t "big: {"a": 1}. Done [1].',
        '<think>{"a": 2}</think>{"a": 1}',
        '{"a": 2}, or rather not</think>\n{"a": 1}',
        '{"a": 1}\n```json\n{ "a" : 1 }\n```',
        '{"a": 1, "a": 1}',
        '{"a": 1,\n}',
        'No [analysis] is needed for {"a": 2}</think>{"a": 1}',
    ],
)
def test_the_value_is_found(text):
    answer = read_reply(Reply(text), OBJECT)
    assert (answer.value, answer.fault, answer.text) == ({"a": 1}, None, text)


@pytest.mark.parametrize(
    ("text", "kind", "words"),
    [
        (" \n", "empty-reply", "empty"),
        ('<think>{"a": 1}', "empty-reply", "empty"),
        ("I cannot.", "not-json", "no JSON"),
        ('{"a": {"b": 1}', "not-json", "ends before"),
        ('{"a": {"b": 1} "c": 2}', "not-json", "near"),
        ('<thinking>{"a": 1}', "empty-reply", "empty"),
        ("{'a': {}}", "not-json", "double quotes"),
        ('{"a": NaN}', "not-json", "finite"),
        ('{"a": 1e999}', "not-json", "finite"),
        pytest.param('{"a": ' + "9" * 5000 + "}", "not-json", "finite", id="digits"),
        ('{"a": 1, "a": true}', "not-json", "twice"),
        ('{"a": 1} or {"a": 2}', "not-json", "2 different"),
        pytest.param("[" * 100_000, "not-json", "nested", id="deep"),
        pytest.param("x" * 1_000_001, "not-json", "longer", id="long"),
        ('[{"a": 1}]', "off-schema", "$ must be of type object"),
        ("null", "off-schema", "$ must be of type object"),
    ],
)
def test_a_fault_is_named(text, kind, words):
    answer = read_reply(Reply(text), OBJECT)
    assert (answer.value, answer.fault.kind) == (None, kind)
    assert words in answer.fault.message


@pytest.mark.parametrize(
    ("value", "words"),
    [
        ({}, '$ lacks "plan"'),
        ({"plan": [{"action": "place", "args": [1]}]}, "$.plan[0].args must have at least 2 items, not 1"),
        (
            {"plan": [{"action": "grab", "args": [1]}]},
            """$.plan[0].action cannot be "grab": did you mean 'grasp'""",
        ),
        ({"plan": [3]}, "$.plan[0] is 3, which has none of the allowed forms"),
    ],
)
def test_a_misfit_is_told_against_the_form_that_was_meant(value, words):
    assert words in read_reply(Reply(json.dumps(value)), PLAN).fault.message


def test_a_cut_off_reply_is_not_used_even_if_it_parses():
    assert read_reply(Reply("{}", cut_off=True), OBJECT).fault.kind == "cut-off"


def test_strings_stay_as_they_are_but_for_half_pairs():
    answer = read_reply(Reply(r'{"a": "</think> ``` }", "b": "\ud83d"}'), OBJECT)
    assert answer.value == {"a": "</think> ``` }", "b": "\ufffd"}


@pytest.mark.parametrize("tag", ["think", "thinking", "Thought", "reasoning", "scratchpad", "analysis"])
def test_a_plan_and_a_schema_reply_are_read_alike(tag):
    text = f'<{tag}>{{"plan": ["(go b)"]}}</{tag}>\n{{"plan": ["(go a)",],}}'
    domain = read_domain(
        "(define (domain d) (:predicates (at ?x)) (:action go :parameters (?x) :effect (at ?x)))"
    )
    assert list(read_plan(text, domain, ["a", "b"]).steps) == [Step("go", ("a",))]
    assert read_reply(Reply(text), OBJECT).value == {"plan": ["(go a)"]}


def test_commas_and_tags_in_strings_are_data():
    answer = read_reply(Reply('<think>Hm.</think>{"a": ",] </thinking>",}'), OBJECT)
    assert answer.value == {"a": ",] </thinking>"}


def test_plain_text_loses_only_its_thinking():
    assert read_reply(Reply("Hm.</think> Yes {."), None).text == "Yes {."


@given(
    st.lists(st.sampled_from([*'{}[]",:\\ 1e-', '"plan"', "```", "</think>", "NaN", "\ud800"])).map("".join)
)
def test_any_reply_gives_a_value_or_a_fault(text):
    answer = read_reply(Reply(text), PLAN)
    assert (answer.value is None) != (answer.fault is None)
    assert (answer.text + str(answer.fault) + ".").encode()
