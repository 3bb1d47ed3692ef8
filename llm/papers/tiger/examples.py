"""One example for each of ALFRED's seven types of task.

The subgoal planner is shown only the one that fits.
"""

from typing import NamedTuple


class Exemplar(NamedTuple):
    about: str
    instruction: str
    keywords: str
    subgoals: str


EXAMPLES = {
    "place": Exemplar(
        "put something somewhere",
        "Leave the stapler on the windowsill.",
        "stapler, windowsill",
        "Find(stapler); Pick(stapler); Find(windowsill); Put(stapler, windowsill)",
    ),
    "place-two": Exemplar(
        "put two of a kind somewhere",
        "Both gloves go in the locker.",
        "glove (2), locker",
        "Find(glove); Pick(glove); Find(locker); Put(glove, locker)",
    ),
    "carry": Exemplar(
        "put something in a container, and that container somewhere",
        "Take the whisk to the bench in a basket.",
        "whisk, basket, bench",
        "Find(whisk); Pick(whisk); Find(basket); Put(whisk, basket); Pick(basket);"
        " Find(bench); Put(basket, bench)",
    ),
    "clean": Exemplar(
        "wash something, and put it somewhere",
        "Rinse the grater and set it on the rack.",
        "grater, rack",
        "Find(grater); Pick(grater); Clean(grater); Find(rack); Put(grater, rack)",
    ),
    "heat": Exemplar(
        "heat or cook something, and put it somewhere",
        "Serve a warm slice of quiche on the trolley.",
        "quiche, trolley",
        "Find(quiche); Slice(quiche); Pick(quiche); Heat(quiche); Find(trolley); "
        "Put(quiche, trolley)",
    ),
    "cool": Exemplar(
        "chill something, and put it somewhere",
        "I want a cold peach on the sideboard.",
        "peach, sideboard",
        "Find(peach); Pick(peach); Cool(peach); Find(sideboard); Put(peach, sideboard)",
    ),
    "examine": Exemplar(
        "look at something under a lamp",
        "Read the postcard by the reading lamp.",
        "postcard, reading lamp",
        "Find(postcard); Pick(postcard); Find(reading lamp); Toggle(reading lamp)",
    ),
}
