import pytest

TOWER = """(define (problem tower) (:domain blocks) (:objects a b - block)
  (:init (on-table a) (on-table b) (clear a) (clear b) (hand-empty)) (:goal %s))"""


@pytest.fixture
def tower(tmp_path):
    """Two blocks, of which a has to go on b."""
    (tmp_path / "tower.pddl").write_text(TOWER % "(on a b)")
    return {"domain": "blocks", "problem": tmp_path / "tower.pddl"}


@pytest.fixture
def goalless(tmp_path):
    (tmp_path / "goalless.pddl").write_text(TOWER % "(and)")
    return {"domain": "blocks", "problem": tmp_path / "goalless.pddl"}
