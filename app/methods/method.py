"""A method is a proposer with its checkers. All methods run in the same two loops."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from planproof.audit import GoalAudit, PlanAudit, ProblemAudit, Validator
from planproof.domains import Pack
from planproof.llm.critics import FactCritic, GoalCritic
from planproof.llm.embedded import EmbeddedProposer
from planproof.llm.model import Model, open_together
from planproof.llm.task import Proposer, Screening, TaskChecker
from planproof.methods.catalogue import CHECKERS, METHODS, Recipe, checker_named
from planproof.methods.guards import GuardedChecker, GuardedProposer
from planproof.methods.overruling import Overruling
from planproof.methods.refining import Refining
from planproof.perception.detectors import Detector
from planproof.user.plugins import load_plug_in
from planproof.verifier import Abstention, InputError
from planproof.verifier.finding import did_you_mean


@dataclass(frozen=True)
class Method:
    """The checkers are grouped by what they judge.

    Repair needs a goal and facts that have passed theirs.
    """

    name: str
    proposer: Proposer
    on_goal: tuple[TaskChecker, ...] = ()
    goal_critic: GoalCritic | None = None
    """With one, a stated goal has to be vouched for before it is frozen."""
    on_facts: tuple[TaskChecker, ...] = ()
    on_unmeasured_facts: tuple[TaskChecker, ...] = ()
    on_plan: tuple[TaskChecker, ...] = ()
    critics: tuple[TaskChecker, ...] = ()
    """Of the plan too, but asked only about one that has passed all else."""
    repairs: bool = False
    """Whether symbolic repair may supply the plan when the rounds run out."""
    planner: Model | None = None
    critic: Model | None = None
    rounds: int = 3
    """Proposals for each plan, unless the caller says otherwise."""
    options: Mapping[str, Any] = field(default_factory=dict)
    """What `build_method` needs, beside the name and the models, to build it again."""

    @property
    def validates(self) -> bool:
        """Whether the validator has its veto.

        A method without it is for comparisons.
        """
        return any(isinstance(checker, Validator) for checker in self.on_plan)

    @property
    def proofs(self) -> tuple[TaskChecker, ...]:
        """The symbolic checks of a plan."""
        return tuple(
            each for each in self.on_plan if isinstance(each, Validator | PlanAudit)
        )

    @property
    def label(self) -> str:
        """The name, with what sets this one apart from the method's usual form."""
        parts = [self.name, self.options.get("variant")]
        parts += [f"with {name}" for name in self.options.get("with", ())]
        if not self.validates and self.name != "critic":
            parts.append("no validator")
        return ", ".join(filter(None, parts))

    @property
    def models(self) -> dict[str, Model]:
        """By role. A model that has both is listed once."""
        models = {}
        if self.planner:
            models["planner"] = self.planner
        if self.critic and self.critic is not self.planner:
            models["critic"] = self.critic
        return models

    @property
    def judge(self) -> Model | None:
        """The model that is asked about facts."""
        return self.critic or self.planner

    @property
    def house_rules(self) -> tuple[TaskChecker, ...]:
        return tuple(
            checker for checker in self.on_plan if isinstance(checker, GuardedChecker)
        )

    @property
    def own_checkers(self) -> list[str]:
        return [checker.name for checker in self.house_rules]

    @property
    def is_slow(self) -> bool:
        """Whether the table may have changed by the time that it has decided."""
        if self.models or self.own_checkers:
            return True
        return not isinstance(self.proposer, EmbeddedProposer)

    def screen(self, instruction: str, pack: Pack) -> Abstention | None:
        """A refusal by the words alone, before anything moves."""
        if isinstance(self.proposer, Screening):
            refusal = self.proposer.screen(instruction, pack)
            if refusal:
                return refusal
        if not instruction.strip():
            return Abstention("The instruction is empty.")
        return None

    def refined_by(self, detector: Detector | None) -> "Method":
        # The built-in proposer gives no boxes.
        if detector is None or isinstance(self.proposer, EmbeddedProposer):
            return self
        return replace(self, proposer=Refining(self.proposer, detector))


def build_method(
    name: "str | Method | None" = None,
    model: Model | str | None = None,
    critic: Model | str | None = None,
    proposer: Proposer | str | None = None,
    checkers: Sequence[TaskChecker | str] = (),
    *,
    repair: bool = True,
    validator: bool = True,
    variant: str | None = None,
    given_class: str | None = None,
) -> Method:
    """A model is a `Model`, a server's URL or a Hugging Face name; a plug-in an object
    or `module:Class`.

    Without a name the method is `hybrid` where there is a model, and else `symbolic`. A
    checker may also be a built-in one's name. Without the `validator`, a paper's method
    runs as published. `variant` and `given_class`, which is Python source, are for the
    method `code`.
    """
    if isinstance(name, Method):
        if model or critic or proposer or checkers:
            raise InputError.of(
                "bad-option", "a built method has its own models, proposer and checkers"
            )
        return name
    name = name or ("hybrid" if model or critic else "symbolic")
    recipe = _recipe_named(name)
    variant = recipe.check_options(
        name,
        bool(model),
        bool(critic),
        proposer is not None,
        validator,
        variant,
        given_class,
    )
    built_in = [each for each in checkers if isinstance(each, str) and ":" not in each]
    if critic and not (recipe.checker or built_in):
        raise InputError.of(
            "bad-option",
            f"the method {name!r} has no critic",
            fix="leave out --critic-model",
        )
    planner, judge = open_together([model, critic])
    judge = judge or planner
    # The built-in planner is symbolic already, so repair has nothing to add to it.
    repair = repair and recipe.repairs and (proposer is not None or bool(planner))
    if proposer is not None:
        proposer = GuardedProposer(_loaded(proposer, planner))
    elif planner:
        proposer = recipe.proposer(planner, variant, given_class)
    else:
        proposer = EmbeddedProposer()
    critics = _built_in_checkers([recipe.checker, *built_in], judge)
    own = [
        GuardedChecker(_loaded(each, judge))
        for each in checkers
        if each not in built_in
    ]
    asks_a_model = any(CHECKERS[each.name].asks_a_model for each in critics)
    method = Method(
        name,
        proposer,
        on_plan=(*critics, *own),
        planner=planner,
        critic=judge if asks_a_model else None,
        rounds=recipe.rounds,
        options={
            "variant": variant,
            "given_class": given_class,
            "with": built_in,
            "validator": validator,
        },
    )
    if not (validator and recipe.validates):
        return method
    method = _with_validator(method, recipe, critics, own)
    return replace(_with_problem_checks(method, judge), repairs=repair)


def _recipe_named(name: str) -> Recipe:
    if name in METHODS:
        return METHODS[name]
    fix = did_you_mean(name, METHODS, "methods")
    if ":" in name:
        fix = "pass it as --proposer or --checker"
    raise InputError.of("bad-option", f"there is no method {name!r}", fix=fix)


def _loaded(plug_in: Proposer | TaskChecker | str, model: Model | None) -> Any:
    if isinstance(plug_in, str):
        return load_plug_in(plug_in, model)
    return plug_in


def _built_in_checkers(
    names: Sequence[str | None], model: Model | None
) -> list[TaskChecker]:
    return [checker_named(name, model) for name in dict.fromkeys(names) if name]


def _with_validator(
    method: Method,
    recipe: Recipe,
    critics: Sequence[TaskChecker],
    own: Sequence[TaskChecker],
) -> Method:
    """The symbolic checks of a plan come first, and may overrule the critics."""
    proofs = (Validator(), PlanAudit(needless=not recipe.is_published))
    overruled = tuple(map(Overruling, critics))
    if recipe.is_published:
        # A paper's critic gives its feedback on every proposal, as published.
        return replace(method, on_plan=(*proofs, *overruled, *own))
    return replace(method, on_plan=(*proofs, *own), critics=overruled)


def _with_problem_checks(method: Method, judge: Model | None) -> Method:
    """A proof of a plan is only as good as the goal and the facts that it rests on."""
    method = replace(method, on_goal=(GoalAudit(),), on_facts=(ProblemAudit(),))
    if judge:
        method = replace(method, on_unmeasured_facts=(FactCritic(judge),))
    if judge and method.name == "hybrid":
        method = replace(method, goal_critic=GoalCritic(judge))
    return method
