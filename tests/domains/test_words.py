import pytest

from planproof.domains.words import fill, plural, singular, with_article

PAIRS = """
knife/knives loaf/loaves leaf/leaves shelf/shelves half/halves scarf/scarves mouse/mice
lens/lenses bus/buses cactus/cacti kiwi/kiwis canvas/canvases cookie/cookies
brownie/brownies smoothie/smoothies beanie/beanies axe/axes quiche/quiches
brioche/brioches box/boxes glass/glasses dish/dishes peach/peaches berry/berries
tray/trays tomato/tomatoes pie/pies shoe/shoes olive/olives glove/gloves base/bases
microwave/microwaves slice/slices carafe/carafes pita/pitas can/cans foot/feet
scissors/scissors pliers/pliers tongs/tongs tweezers/tweezers goggles/goggles
sunglasses/sunglasses
"""


@pytest.mark.parametrize("pair", PAIRS.split())
def test_a_noun_goes_both_ways(pair):
    one, many = pair.split("/")
    assert (plural(one), singular(many), singular(one)) == (many, one, one)


def test_the_number_is_on_the_head_of_a_phrase():
    assert plural("can of soup") == "cans of soup"
    assert plural("butter knife") == "butter knives"
    assert plural("kitchen scissors") == "kitchen scissors"


@pytest.mark.parametrize("word", ["this", "gas", "asparagus", "tennis", "ramen", "pasta"])
def test_what_is_no_plural_stays(word):
    assert singular(word) == word


@pytest.mark.parametrize(
    "said", ["a utensil", "an hour", "an apple", "a can", "an umbrella", "a unit", "an unidentified object"]
)
def test_the_article_goes_by_the_sound(said):
    noun = said.partition(" ")[2]
    assert with_article(noun) == fill("a {noun}", {"noun": noun}) == said
