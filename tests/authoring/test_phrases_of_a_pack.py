"""Several phrases for an action, and phrases that are made from a name."""

import pytest

from planproof import InputError, validate
from planproof.domains import load_pack
from planproof.verifier import Step

OLD = 'phrase = "take {parcel} in {room}"'


def test_a_plan_may_use_any_phrase_and_the_first_is_said(changed):
    new = 'phrase = ["take {parcel} in {room}", "in {room}, grab {parcel}"]'
    pack = changed(None, (OLD, new), file="domain.toml")
    for plan in ("In the store, grab the letter.", "Take the letter in the store."):
        verdict = validate(pack, pack / "examples/deliver.pddl", [plan])
        assert list(verdict.plan.steps) == [Step("take", ("letter", "store"))]
    assert load_pack(pack).say_step(verdict.plan.steps[0]) == "take letter in store"


@pytest.mark.parametrize(
    "phrases", ["[]", '["take {parcel} in {room}", "grab {parcel}"]', '["take {parcle} in {room}"]', "[1]"]
)
def test_a_list_that_cannot_serve_is_refused(changed, phrases):
    with pytest.raises(InputError, match="phrase"):
        load_pack(changed(None, (OLD, f"phrase = {phrases}"), file="domain.toml"))


@pytest.mark.parametrize(
    ("fact", "said", "denied"),
    [
        ("craves b d", "b craves d", "b does not crave d"),
        ("carries b d", "b carries d", "b does not carry d"),
        ("needs-water b", "b needs water", "b does not need water"),
        ("have-image b d", "b has image d", "b does not have image d"),
        ("next-to b d", "b is next to d", "b is not next to d"),
        ("less-than b d", "b is less than d", "b is not less than d"),
        ("previous b d", "b is previous d", "b is not previous d"),
        ("chips b", "b is chips", "b is not chips"),
    ],
)
def test_a_name_that_is_a_verb_gets_no_other(tmp_path, fact, said, denied):
    name, *terms = fact.split()
    variables = " ".join(f"?{term}" for term in terms)
    (tmp_path / "d.pddl").write_text(f"(define (domain d) (:predicates ({name} {variables})))")
    pack = load_pack(tmp_path / "d.pddl")
    assert (pack.say_fact((name, *terms)), pack.say_fact((name, *terms), False)) == (said, denied)
