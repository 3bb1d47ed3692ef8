from dataclasses import dataclass

import pytest

from planproof.verifier import Abstention, Finding, Review, revise


@dataclass
class AtLeast:
    bound: int
    name: str = "at-least"

    def check(self, proposal):
        if proposal >= self.bound:
            return Review(self.name, "pass")
        return Review(self.name, "fail", (Finding("too-small", f"{proposal} is under {self.bound}"),))


class Undecided:
    name = "undecided"

    def check(self, proposal):
        return Review(self.name, "cannot-judge")


def test_the_proposer_sees_the_history_until_every_checker_is_content():
    seen = []
    revision = revise(len, [AtLeast(0), AtLeast(2), Undecided()], 5, seen.append)
    assert (revision.accepted, revision.abstention) == (2, None)
    assert [(entry.number, entry.passed) for entry in revision.rounds] == [(1, False), (2, False), (3, True)]
    assert tuple(seen) == revision.rounds


def test_the_loop_is_bounded_and_says_what_was_wrong():
    revision = revise(len, [AtLeast(9)], 3)
    assert (revision.accepted, len(revision.rounds)) == (None, 3)
    assert [finding.message for finding in revision.abstention.findings] == ["2 is under 9"]


def test_the_proposer_may_abstain():
    revision = revise(lambda history: Abstention("stuck") if history else 0, [AtLeast(1)], 5)
    assert (revision.accepted, len(revision.rounds), revision.abstention.reason) == (None, 1, "stuck")


@pytest.mark.parametrize("checkers", [[], [Undecided()]])
def test_what_nobody_judged_is_not_accepted(checkers):
    assert revise(len, checkers, 2).accepted is None
