import json

import pytest

from planproof import InputError
from planproof.perception.workspace import Workspace
from planproof.robot.sim.scene_file import read_scene

CAN = {"category": "can", "color": "red", "position": [0.5, 0.1]}
TRAY = {"category": "tray", "color": "pink", "position": [0.5, 0.1]}


@pytest.fixture
def read(tmp_path, tabletop):
    def read(content, encoding="utf-8"):
        path = tmp_path / "scene.json"
        path.write_text(content if isinstance(content, str) else json.dumps({"objects": content}), encoding)
        return read_scene(path, tabletop.categories, Workspace())

    return read


def test_objects_start_in_containers_and_on_each_other(read):
    props = read([{"category": "cube", "color": "blue", "size": "small", "on": 1}, CAN, TRAY])
    assert [prop.bottom for prop in props] == pytest.approx([0.074, 0.004, 0])
    assert props[0].position == (0.5, 0.1)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_everyday_spellings_and_encodings_are_read(read, encoding):
    (prop,) = read(
        [{"Category": "Bell_Pepper", "colour": "Gray", "position": [0.5, 0], "on": None}], encoding
    )
    assert str(prop) == "grey bell pepper"


def test_objects_may_touch(read):
    assert len(read([CAN, CAN | {"position": [0.545, 0.1]}])) == 2


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{"objects": [', "not JSON"),
        ("[]", 'a list of "objects"'),
        ('{"objects": [], "format": 2}', "format is 2"),
        ('{"objects": [{"color": "red", "color": "blue"}]}', "'color' is given twice"),
        (["can"], "object 0 must be a JSON object"),
        ([CAN | {"category": "cann"}], "did you mean 'can'"),
        ([CAN | {"color": "mauve"}], "'mauve' is not known"),
        ([CAN | {"postion": [0, 0]}], "did you mean 'position'"),
        ([{"category": "can", "color": "red"}], 'has no "position"'),
        ([CAN | {"position": [0.5, float("nan")]}], r"\[x, y\] in metres"),
        ([CAN | {"position": [45, 10]}], "off the table"),
        ([CAN, CAN | {"position": [0.52, 0.1]}], r"object 0 \(red can\) overlaps|overlaps object 0"),
        ([CAN, CAN], "overlaps"),
        ([TRAY, CAN | {"position": [0.6, 0.1]}], r"overlaps the wall of object 0 \(pink tray\)"),
        ([TRAY, TRAY | {"position": [0.5, 0.2]}], "overlaps"),
        ([TRAY | {"size": "large"}], "one size"),
        ([CAN | {"on": 3}], "another object's number"),
        ([CAN | {"on": 1}, CAN | {"on": 0}], "circle"),
        ([CAN | {"category": "ball"}, CAN | {"on": 0}], "no flat top"),
        ([CAN, CAN | {"on": 0}, CAN | {"on": 0}], "overlaps"),
    ],
)
def test_a_bad_scene_names_the_cause(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)
