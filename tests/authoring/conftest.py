import pytest

from planproof import new_pack


@pytest.fixture
def changed(tmp_path):
    """`changed(like, (old, new), ...)` copies a pack and edits it. None is the pack of `domain new`."""

    def make(like, *edits, file="domain.pddl"):
        folder = tmp_path / "pack"
        if not folder.exists():
            new_pack(folder, like=like)
        text = (folder / file).read_text()
        for old, new in edits:
            assert old in text, old
            text = text.replace(old, new, 1)
        (folder / file).write_text(text)
        return folder

    return make
