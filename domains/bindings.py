"""The names that a pack can bind to, for checking it without loading perception or the
robot.

A test holds these tables equal to what those two implement.
"""

OF_FIXTURES = {
    "open": 1, "closed": 1, "higher-drawer": 2, "handle-in-reach": 1,
    "blocks-drawer": 2, "knob-in-reach": 1, "knob-on": 1, "knob-off": 1,
}  # fmt: skip
MEASURED_PREDICATES = {
    "color": 2, "category": 2, "size": 2, "flat-top": 1,
    "rests-on-table": 1, "rests-on": 2, "rests-on-item": 1, "inside": 2,
    "left-side": 1, "right-side": 1, "further-left": 2,
    "in-work-area": 1, "narrow-enough": 1, "in-the-way": 2, "held": 1,
    "nothing-held": 0,
    "slides": 1, "way-to-side": 2, "bars-way": 3, "way-aside": 2,
    "wide-top": 1, "stands": 3, "between": 3, "in-place-of": 2, "in-row": 1,
    "room-by": 3, "room-between": 3, "room-in-place-of": 2, "room-in-row": 1,
    **OF_FIXTURES,
}  # fmt: skip
"""Each with the number of its arguments."""
MEASURED_FUNCTIONS = {"room": 1}
BY_MODEL = "model"
"""The measure of a predicate that the model is asked about on each fresh picture."""
BUILT_IN_SKILLS = (
    "pick",
    "place-in",
    "place-on",
    "place-on-table",
    "place-by",
    "place-between",
    "place-in-place-of",
    "place-in-row",
    "push",
    "push-aside",
    "open-drawer",
    "close-drawer",
    "turn-on",
    "turn-off",
)
