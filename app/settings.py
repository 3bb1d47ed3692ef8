"""What a run is asked to do, and within which bounds."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from planproof.verifier import InputError

if TYPE_CHECKING:
    from planproof.domains import Pack
    from planproof.domains.given import Statements
    from planproof.methods.method import Method
    from planproof.methods.vouching.user import Vouch
    from planproof.perception.detectors import Detector
    from planproof.perception.naming.asking import Choose
    from planproof.user.consent import Confirm


@dataclass(frozen=True)
class Limits:
    cycles: int = 12
    """How often a plan may be made."""
    rounds: int | None = None
    """Proposals for each plan. By default the method's own number."""
    tries: int = 4
    """Failures in a row of one and the same step."""

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if value is not None and value < 1:
                raise InputError.of(
                    "bad-option", f"the limit on {name} must be 1 or more, not {value}"
                )


@dataclass(frozen=True)
class RunSettings:
    """All that `run` hands down, apart from where it runs."""

    instruction: str
    pack: Pack
    method: Method
    limits: Limits = field(default_factory=Limits)
    dry_run: bool = False
    given: Statements = ()
    detector: Detector | str | None = None
    """If it is not open yet, the environment opens the one that suits its camera."""
    device: str | None = None
    ask: Confirm | None = None
    """Asked before anything real moves. With None, it moves unasked."""
    choose: Choose | None = None
    vouch: Vouch | None = None

    @property
    def rounds(self) -> int:
        return self.limits.rounds or self.method.rounds

    def to_json(self) -> dict[str, Any]:
        """The bounds, for the record."""
        recorded: dict[str, Any] = {**vars(self.limits), "rounds": self.rounds}
        if self.dry_run:
            recorded["dry_run"] = True
        return recorded
