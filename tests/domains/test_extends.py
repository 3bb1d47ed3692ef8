"""A domain.toml that takes entries from another."""

import shutil

import pytest

from planproof.domains import domain_file, load_pack
from planproof.verifier import InputError


@pytest.fixture
def pack(tmp_path):
    def make(name, toml):
        (folder := tmp_path / name).mkdir()
        shutil.copy(domain_file("tabletop"), folder)
        (folder / "domain.toml").write_text(toml)
        return folder

    return make


def test_an_entry_replaces_its_namesake_and_a_skill_s_file_stays_with_its_pack(pack):
    base = pack("base", 'extends = "tabletop"\n[actions]\nplace = { skill = "own.py:place" }')
    loaded = load_pack(pack("top", 'extends = "../base"\n[actions]\nGRASP = { phrase = "take {item}" }'))
    assert (loaded.actions["grasp"].phrase, loaded.actions["grasp"].skill) == ("take {item}", None)
    assert loaded.actions["place"].folder.resolve() == base
    assert loaded.invariants == load_pack("tabletop").invariants


def test_a_mistake_is_shown_in_the_file_that_has_it(pack):
    pack("base", 'extends = "tabletop"\n[actions]\nplaec = {}')
    with pytest.raises(InputError, match=r"base.domain\.toml:3.*did you mean 'place'"):
        load_pack(pack("top", 'extends = "../base"'))


@pytest.mark.parametrize(
    ("name", "words"), [("tabeltop", "did you mean 'tabletop'"), (".", "extends itself")]
)
def test_a_bad_base_is_refused(pack, name, words):
    with pytest.raises(InputError, match=words):
        load_pack(pack("top", f'extends = "{name}"'))
