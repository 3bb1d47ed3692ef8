"""A valid plan can still claim too much, do too much or point at the wrong place."""

import pytest

from planproof.audit import PlanAudit, Validator

PUT = "grasp red_can, place red_can pink_tray"


def fixes(task, proposal):
    return [finding.fix for finding in PlanAudit().check(task, proposal).findings]


def test_a_direct_plan_passes_and_so_does_an_empty_rest(task, propose):
    for proposal in (propose(), propose("(in yellow_can grey_tray)", "")):
        assert [each().check(task, proposal).answer for each in (Validator, PlanAudit)] == ["pass", "pass"]


def test_a_claim_of_completion_is_checked(task, propose):
    [finding] = PlanAudit().check(task, propose(plan="", is_complete=True)).findings
    assert finding.kind == "false-completion"
    assert "red_can must be in pink_tray" in finding.message
    assert fixes(task, propose("(in yellow_can grey_tray)", "", is_complete=True)) == []
    assert "remove every step" in fixes(task, propose("(in yellow_can grey_tray)", is_complete=True))


@pytest.mark.parametrize(
    ("plan", "needless"),
    [
        (f"grasp ball_1, place ball_1 grey_tray, {PUT}", [1, 2]),
        (f"grasp red_can, put-down red_can, {PUT}", [1, 2]),
        (f"grasp red_can, place red_can grey_tray, {PUT}", [2, 3]),
        (
            f"grasp yellow_can, put-down yellow_can, {PUT}, grasp yellow_can, place yellow_can grey_tray",
            [1, 2, 5, 6],
        ),
    ],
)
def test_needless_moves(task, propose, plan, needless):
    proposal = propose(plan=plan)
    gone = [finding.step for finding in PlanAudit().check(task, proposal).findings]
    left = [step for number, step in enumerate(proposal.steps, 1) if number not in gone]
    assert (len(gone), left) == (len(needless), list(propose().steps))


def test_parking_is_a_detour_only_if_the_item_could_go_straight_to_its_place(task, propose):
    parked = "grasp top_cube, put-down top_cube, grasp low_cube, place low_cube pink_tray, grasp top_cube"
    apart = "(and (in low_cube pink_tray) (in top_cube grey_tray))"
    assert fixes(task, propose(apart, f"{parked}, place top_cube grey_tray")) == [
        "replace step 2 with (place top_cube grey_tray)",
        "remove step 5",
        "remove step 6",
    ]
    together = "(and (in low_cube pink_tray) (on top_cube low_cube))"
    assert fixes(task, propose(together, f"{parked}, stack top_cube low_cube")) == []


def test_a_steps_boxes_refer_to_the_picture_as_it_is(task, propose):
    can, tray, other = (task.picture.boxes[name] for name in ("red_can", "pink_tray", "grey_tray"))
    assert fixes(task, propose(step_boxes=({"red_can": can}, {"red_can": can, "pink_tray": tray}))) == []
    [finding] = PlanAudit().check(task, propose(step_boxes=({}, {"pink_tray": other}))).findings
    assert (finding.kind, finding.step, finding.details["lies_on"]) == ("wrong-box", 2, "grey_tray")
