"""The built-in methods and checkers, by name."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from planproof.llm.critics import PlanCritic
from planproof.llm.model import Model
from planproof.llm.papers.baselines import InnerCheck, Preparing, Replanning
from planproof.llm.papers.coding import VARIANTS, CodeProposer, Programmer
from planproof.llm.papers.judge import Judge, RuleChecker
from planproof.llm.papers.radi import Decomposer, Imagination
from planproof.llm.papers.stating import Stating
from planproof.llm.papers.tiger import Tiger
from planproof.llm.planner import ModelProposer
from planproof.llm.task import Proposer, TaskChecker
from planproof.verifier import InputError
from planproof.verifier.finding import did_you_mean


class BuiltInChecker(NamedTuple):
    make: Callable[..., TaskChecker]
    asks_a_model: bool = True


CHECKERS = {
    "critic": BuiltInChecker(PlanCritic),
    "judge": BuiltInChecker(Judge),
    "imagine": BuiltInChecker(Imagination),
    "rules": BuiltInChecker(RuleChecker, asks_a_model=False),
    "inner check": BuiltInChecker(InnerCheck),
}


def checker_named(name: str, model: Model | None) -> TaskChecker:
    if name not in CHECKERS:
        hint = did_you_mean(name, CHECKERS, "checkers")
        fix = f"{hint}; one of your own is MODULE:CLASS".replace("?;", "?")
        raise InputError.of("bad-option", f"there is no checker {name!r}", fix=fix)
    make, asks_a_model = CHECKERS[name]
    if not asks_a_model:
        return make()
    if model is None:
        message = f"the checker {name!r} needs a model"
        raise InputError.of("no-model", message, fix="add --model")
    return make(model)


def _planner(model: Model, *_: object) -> Proposer:
    return ModelProposer(model)


def _coder(model: Model, variant: str | None, given_class: str | None) -> Proposer:
    programmer = Programmer(model, variant or "class", given_class=given_class)
    return Stating(CodeProposer(programmer), model)


@dataclass(frozen=True)
class Recipe:
    proposer: Callable[[Model, str | None, str | None], Proposer] = _planner
    checker: str | None = None
    rounds: int = 3
    is_published: bool = True
    """Such a method gets no symbolic repair, and may leave needless steps, so its
    results are its own.
    """
    validates: bool = True

    @property
    def repairs(self) -> bool:
        return not self.is_published

    def check_options(
        self,
        name: str,
        has_model: bool,
        has_critic: bool,
        has_proposer: bool,
        validator: bool,
        variant: str | None,
        given_class: str | None,
    ) -> str | None:
        """The variant, if the options fit together."""
        brings_proposer = self.proposer is not _planner
        if brings_proposer and has_proposer:
            raise InputError.of(
                "bad-option",
                f"the method {name!r} is its proposer",
                fix="leave out --proposer",
            )
        if self.checker and not (has_model or has_critic):
            raise InputError.of(
                "no-model",
                f"the method {name!r} needs a model for its critic",
                fix="add --model",
            )
        needs_a_model = brings_proposer or not (self.checker or has_proposer)
        if self.is_published and needs_a_model and not has_model:
            raise InputError.of(
                "no-model", f"the method {name!r} needs a model", fix="add --model"
            )
        if not validator and self.validates and not self.is_published:
            fix = "use --method critic, or --method plain --no-validator"
            raise InputError.of(
                "bad-option", f"the method {name!r} is built on the validator", fix=fix
            )
        if (variant or given_class) and name != "code":
            raise InputError.of(
                "bad-option",
                "only the method 'code' has variants",
                fix="add --method code",
            )
        if variant and variant not in VARIANTS:
            fix = did_you_mean(variant, VARIANTS, "variants")
            raise InputError.of(
                "bad-option", f"there is no variant {variant!r}", fix=fix
            )
        if variant and (variant == "given-class") != bool(given_class):
            raise InputError.of(
                "bad-option",
                "the variant 'given-class' and --given-class FILE go together",
            )
        return "given-class" if given_class else variant


METHODS = {
    "hybrid": Recipe(checker="critic", is_published=False),
    "symbolic": Recipe(is_published=False),
    "critic": Recipe(checker="critic", validates=False),
    "tiger": Recipe(lambda model, *_: Stating(Tiger(model), model, states_goal=False)),
    "judge": Recipe(checker="judge", rounds=5),
    "radi": Recipe(
        lambda model, *_: Stating(Decomposer(model), model), checker="imagine"
    ),
    "code": Recipe(_coder),
    "plain": Recipe(),
    "cot": Recipe(lambda model, *_: Preparing(model, "cot")),
    "ccot": Recipe(lambda model, *_: Preparing(model, "ccot")),
    "replanvlm": Recipe(lambda model, *_: Replanning(model), checker="inner check"),
}
