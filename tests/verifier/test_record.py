import copy
import dataclasses
import pickle

import pytest

from planproof.verifier import Finding, Step
from planproof.verifier.finding import Position
from planproof.verifier.frozen import replace

FINDING = Finding("typo", "a message", position=Position("plan.txt", 3), details={"name": "x"})


def test_a_record_works_with_the_dataclass_functions():
    assert dataclasses.replace(FINDING, step=2) == replace(FINDING, step=2) != FINDING
    assert dataclasses.replace(FINDING, step=2).position == Position("plan.txt", 3)
    assert [field.name for field in dataclasses.fields(Position)] == [
        "file",
        "line",
        "column",
        "text",
        "width",
    ]
    assert dataclasses.asdict(FINDING)["position"]["line"] == 3


def test_copies_are_equal_and_hash_alike():
    for original in (FINDING, Step("grasp", ("can",))):
        for twin in (pickle.loads(pickle.dumps(original)), copy.deepcopy(original)):
            assert twin == original
            assert hash(twin) == hash(original)


def test_a_default_equals_the_same_value_given():
    assert Position("a", width=1) == Position("a")


def test_a_record_is_frozen():
    with pytest.raises(dataclasses.FrozenInstanceError):
        FINDING.step = 1
    with pytest.raises(dataclasses.FrozenInstanceError):
        del FINDING.kind


@pytest.mark.parametrize(
    ("args", "kwargs"),
    [
        (("kind",), {}),
        (("kind", "text"), {"kind": "twice"}),
        (("kind", "text"), {"colour": 1}),
        (range(9), {}),
    ],
)
def test_wrong_arguments_are_refused(args, kwargs):
    with pytest.raises(TypeError, match="Finding takes kind, message"):
        Finding(*args, **kwargs)


def test_a_changed_copy_forgets_what_was_cached(tabletop):
    assert tabletop.domain.all_actions
    assert replace(tabletop.domain, actions={}).all_actions == {}
