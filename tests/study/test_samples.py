import json

import pytest

from planproof import InputError
from planproof.evaluation.suites.samples import read_samples

CAN = {"name": "can", "position": [0.5, 0.1]}


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"format": 2}, "reads format 1"),
        ({"instruction": 3}, '"instruction": expected text'),
        ({"objects": [CAN | {"belong": "x"}]}, "object 1: \"belong\".*did you mean 'belongs'"),
        ({"objects": [CAN, {"position": [0, 0]}]}, "object 2: 'name' is missing"),
        ({"objects": [CAN | {"position": [0, "1"]}]}, r"\[x, y\] in metres"),
        ({"objects": [{"name": "can", "box": [1, 2]}]}, "in pixels"),
        ({"objects": [{"name": "can"}]}, "needs a name and a place"),
        ({"objects": ["can"]}, "object 1: expected a JSON object"),
    ],
)
def test_a_bad_sample_names_the_cause(tmp_path, change, said):
    sample = {"instruction": "Tidy up", "objects": [CAN]} | change
    (tmp_path / "sample.json").write_text(json.dumps(sample))
    with pytest.raises(InputError, match=said) as caught:
        read_samples(str(tmp_path))
    assert caught.value.finding.kind == "bad-data"
