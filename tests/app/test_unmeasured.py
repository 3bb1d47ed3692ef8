"""Facts that no built-in measure gives, and house rules, in a run with a camera."""

import pytest

from planproof import InputError, Limits, build_method, register_measure, register_skill, run
from planproof.domains import domain_file
from planproof.llm.task import Proposal
from planproof.verifier import Atom, Finding, Review, Step

PUT = "Put the cans in the tray"
SHUT = "(:action shut :parameters (?c - container) :precondition (hand-empty) :effect (closed ?c))"


@pytest.fixture
def table(scene_file):
    return scene_file(("pink tray", 0.5, 0.26), ("red can", 0.4, 0), ("blue can", 0.6, 0))


@pytest.fixture
def pack(tmp_path):
    def write(predicate, toml, action="", edit=("", "")):
        text = domain_file("tabletop").read_text().replace("(:predicates", f"(:predicates {predicate}", 1)
        text = text.replace(*edit, 1).replace("(:action", f"{action} (:action", 1)
        (tmp_path / "pack").mkdir(exist_ok=True)
        (tmp_path / "pack/domain.pddl").write_text(text)
        (tmp_path / "pack/domain.toml").write_text(f'extends = "tabletop"\n{toml}')
        return tmp_path / "pack"

    return write


class Shutter:
    name = "shutter"

    def propose(self, task, history):
        steps = () if ("closed", "pink_tray") in task.problem.init else (Step("shut", ("pink_tray",)),)
        return Proposal(Atom("closed", ("pink_tray",)), steps, not steps, self.name)


@pytest.fixture
def shut(pack, table):
    calls = []

    @register_skill("idle")
    def idle(robot, container):
        calls.append(container.name)

    def attempt(measure="", proves="", **options):
        toml = f'[predicates]\nclosed = {{ phrase = "{{c}} is closed"{measure} }}\n'
        toml += f'[actions]\nshut = {{ phrase = "shut {{c}}", skill = "idle"{proves} }}'
        folder = pack("(closed ?c - container)", toml, SHUT)
        options = {"proposer": Shutter(), "vouch": lambda _, goals: goals[0], **options}
        return run("Shut the tray", domain=folder, scene=table, limits=Limits(cycles=2), **options)

    attempt.calls = calls
    return attempt


def test_a_skill_that_does_nothing_is_unconfirmed(shut):
    result = shut()
    assert (result.outcome, shut.calls) == ("abstained", ["pink_tray"])
    assert result.reason == "unconfirmed: nothing has measured that pink_tray is closed"


def test_unless_the_pack_says_that_its_success_is_proof(shut):
    assert shut(proves=', proves = ["closed"]').outcome == "complete"


@pytest.mark.parametrize(("works", "outcome"), [(True, "complete"), (False, "failed")])
def test_a_measure_of_ones_own_decides(shut, works, outcome):
    @register_measure("lid")
    def lid(observation, container):
        assert observation.frames and container.holds
        return works and bool(shut.calls)

    assert shut(measure=', measure = "lid"').outcome == outcome


@pytest.mark.parametrize(("is_agreeable", "outcome"), [(False, "complete"), (True, "failed")])
def test_a_model_is_believed_only_if_it_denies_the_opposite(shut, scripted, is_agreeable, outcome):
    def look(prompt):
        is_true = ("pink_tray is not closed" in prompt) != bool(shut.calls)
        return {"answer": "yes" if is_true or is_agreeable else "no"}

    model = scripted(fact_check=look, critic={"objections": [], "approve": True}, goal_critic={"same": True})
    assert shut(measure=', measure = "model"', model=model).outcome == outcome


@pytest.fixture
def fragile(pack):
    toml = '[predicates]\nfragile = { phrase = "{x} is fragile", source = "given" }'
    return pack(
        "(fragile ?x - item)", toml, edit=("(and (hand-empty)", "(and (hand-empty) (not (fragile ?item))")
    )


def test_a_given_fact_is_unknown_until_it_is_given(fragile, table, tmp_path):
    def outcome(*given):
        return run(PUT, domain=fragile, scene=table, given=given, dry_run=True).outcome

    none = tmp_path / "given.pddl"
    none.write_text("; all are sturdy\n(forall (?x - item) (not (fragile ?x)))\n")
    assert outcome() == "abstained"
    assert outcome("(not (fragile red_can_1))") == "abstained"
    assert outcome(none) == "planned"
    assert outcome(none, "(fragile blue_can_1)") == "abstained"


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("(fragile teapot)", "not found"),
        ("(hand-empty)", "cannot be given"),
        ("(or (fragile a))", "does not say"),
    ],
)
def test_what_cannot_be_given_is_refused(fragile, table, given, message):
    with pytest.raises(InputError, match=message):
        run(PUT, domain=fragile, scene=table, given=given)


class OneCanOnly:
    """It objects only once a can is in the tray, which the first plan's state does not show."""

    name, needs = "house rule", ("facts",)

    def check(self, task, proposal):
        if proposal.steps and any(fact[0] == "in" for fact in task.problem.init):
            return Review(self.name, "fail", (Finding("house-rule", "one can is enough"),))
        return Review(self.name, "pass")


def test_a_house_rule_sees_the_plan_again_after_each_look(table):
    result = run(PUT, scene=table, method=build_method(checkers=[OneCanOnly()]))
    assert (result.outcome, result.actions) == ("abstained", 2)


def test_a_run_does_not_start_if_a_house_rule_cannot_be_asked():
    rule = OneCanOnly()
    rule.needs = ("picture",)
    problem = min((domain_file("blocks").parent / "examples").glob("*.pddl"))
    with pytest.raises(InputError, match="needs 'picture'"):
        run(domain="blocks", problem=problem, method=build_method(checkers=[rule]))
