"""The bounds on a run."""

from dataclasses import dataclass

from planproof.verifier import InputError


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
                raise InputError.of("bad-option", f"the limit on {name} must be 1 or more, not {value}")
