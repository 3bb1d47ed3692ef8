"""The reader never drops a word and never guesses."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from planproof.domains import load_pack, read_back
from planproof.llm.embedded import check_wording
from planproof.verifier import Abstention

SCENE = (
    "pink tray, grey tray, blue bowl, red can, red can, yellow can in pink_tray, red cube, blue cube, "
    "red ball, blue ball, yellow lemon"
)
INSTRUCTIONS = [
    "Put all the red cans into the pink tray , and all the yellow cans into the grey tray",
    "please take the can out of the pink tray and put it in the bowl",
    "put everything except the lemon in the left tray . don't touch the lemon",
    "build a tower of the cubes with the red one at the bottom",
    "make sure two of the cans are in the bowl",
]


@st.composite
def with_inserted(draw, word):
    words, inserted = draw(st.sampled_from(INSTRUCTIONS)).split(), draw(word)
    index = draw(st.integers(0, len(words)))
    return " ".join(words), " ".join([*words[:index], inserted, *words[index:]]), inserted


UNKNOWN = st.from_regex(r"[a-z]{0,4}(zq|qx)[a-z0-9]{0,4}", fullmatch=True)
UNKNOWN |= st.sampled_from(["almost", "half", "unless", "despite", "twice", "0", "2.5", "%", "не", "🙂"])


@given(with_inserted(UNKNOWN))
@settings(deadline=None)
def test_an_unknown_word_anywhere_is_named(pack, case):
    original, changed, word = case
    assert check_wording(original, pack) is None
    reason = check_wording(changed, pack).reason
    assert repr(word) in reason
    assert "--model" in reason


@given(with_inserted(st.sampled_from(["not", "never", "or", "nor", "except", "without", "if", "under"])))
@settings(deadline=None)
def test_a_word_that_changes_the_meaning_is_never_passed_over(table, case):
    original, changed, _ = case
    assert table(SCENE).read(changed) != table(SCENE).read(original)


@given(st.lists(st.sampled_from(" ".join(INSTRUCTIONS).split()), max_size=12).map(" ".join) | st.text())
@settings(deadline=None)
def test_any_text_gives_a_goal_or_a_reason(table, pack, text):
    answer = table(SCENE).read(text)
    assert answer.reason if isinstance(answer, Abstention) else read_back(pack, answer)


@pytest.mark.parametrize(
    ("instruction", "words"),
    [
        ("put the cubes or the balls in the bowl", "'or the balls"),
        ("put the cubes in the bowl or the pink tray", "'or the pink tray'"),
        ("put the cubes in the bowl if they are red", "'if they"),
        ("are the cubes in the bowl?", "'are the cubes"),
        ("the cubes are in the bowl", "'are in the bowl'"),
        ("put the cubes in the bowl and the balls", "the balls'"),
        ("put the lemmons in the bowl", "did you mean 'lemons'"),
        ("put the oranges in the bowl", "'oranges'"),
        ("put the " + "red and " * 100 + "cans in the bowl", "too many ways"),
        ("put " * 1000, "longer than"),
    ],
    ids=lambda text: text[:50],
)
def test_wording_is_refused_without_a_scene(pack, instruction, words):
    reason = check_wording(instruction, pack).reason
    assert words in reason
    assert "--model" in reason


@pytest.mark.parametrize(
    ("instruction", "words"),
    [
        (" . ", "empty"),
        ("put the green cans in the bowl", "no green can. On the table: 1 pink tray, 1 grey tray"),
        ("put the lemons and limes in the bowl", "no lime"),
        ("put the red and green cubes in the bowl", "no green cube"),
        ("put the orange in the bowl", "no category called orange"),
        ("put the cubes from the bowl in the pink tray", "no cube that is in blue_bowl"),
        ("put the cubes in the tray", "could be pink_tray or grey_tray"),
        ("put the red can in the bowl", "could be red_can_1 or red_can_2"),
        ("put the largest cube in the bowl", "could be red_cube or blue_cube"),
        ("put three cubes in the bowl", "only 2"),
        ("put the three cubes in the bowl", "there are 2"),
        ("put two cans in the bowl and two cans in the grey tray", "more than there are"),
        ("put the red cube in the bowl and two cubes in the pink tray", "more than there are"),
        ("put the cans in the bowl and the red things in the pink tray", "red_can_1 to two places"),
        ("put the lemon in the bowl, and move it to the pink tray", "two places"),
        ("don't put the cubes in the bowl", "nothing to be moved"),
        ("put the lemon in the bowl and don't touch the lemon", "two places"),
        ("put the cubes in the bowl, then empty the bowl", "then empties it"),
        (
            "put the cubes in the pink tray, then move everything from the pink tray to the bowl",
            "moved twice",
        ),
        ("stack the red cube on the blue cube and the blue cube on the red cube", "above itself"),
        ("put the lemon on the red cube and the blue ball on the red cube", "both"),
        ("pick up the cubes", "where to put"),
        ("put the bowl in the pink tray", "does not move a bowl"),
        ("put the lemon in the red cube", "not a container"),
        ("put it in the bowl", "'it'"),
        ("put the rest in the bowl", "names nothing else"),
        ("put another lemon in the pink tray and another lemon in the bowl", "in addition to"),
        ("put the cubes on the left and the balls in the bowl", "side of the table"),
        ("sort the cans into the trays", "which thing goes to which"),
        ("sort the cans into the right trays", "correct ones"),
        ("sort the cubes by colour", "same colour as red_cube"),
        ("put the lemon in one tray and the red cube in the other", "which the other"),
        ("put the cubes in a tray", "which of them"),
        ("put the cubes and the balls that are red in the bowl", "can mean"),
        ("put the lemons, red cubes and balls in the bowl", "can mean"),
        ("put all but the red cubes in the bowl", "can mean"),
        ("put two cans in the bowl and the rest in the grey tray", "The rest could be"),
        (
            "put the cubes in the bowl and the balls in the grey tray, except the red ones",
            "also covers red_cube",
        ),
        ("stack the cubes and the cans", "one for each kind"),
    ],
)
def test_the_scene_does_not_bear_it_out(table, instruction, words):
    assert words in table(SCENE).read(instruction).reason


def test_a_pack_without_templates_says_what_it_lacks(table, pack, tmp_path):
    toml = pack.domain_path.with_name("domain.toml").read_text()
    (tmp_path / "domain.pddl").write_text(pack.domain_path.read_text())
    (tmp_path / "domain.toml").write_text(toml[: toml.index("[goals]")])
    scene = table(SCENE).of(load_pack(tmp_path), SCENE)
    assert "no 'put-in' under [goals]" in scene.read("put the lemon in the bowl").reason
