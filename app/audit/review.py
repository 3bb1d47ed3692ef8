"""Turn findings into a checker's answer, short enough for a model to read."""

from collections import Counter
from collections.abc import Iterable

from planproof.verifier import Finding, Review
from planproof.verifier.finding import Severity

MOST_OF_A_KIND = 20


def review_of(checker: str, findings: Iterable[Finding]) -> Review:
    """Findings beyond the cap are only counted, until the others are mended."""
    kept: list[Finding] = []
    counts: Counter[tuple[str, Severity]] = Counter()
    for finding in findings:
        counts[finding.kind, finding.severity] += 1
        if counts[finding.kind, finding.severity] <= MOST_OF_A_KIND:
            kept.append(finding)
    for (kind, severity), count in counts.items():
        if (more := count - MOST_OF_A_KIND) > 0:
            message = f"and {more} more of the kind {kind}"
            kept.append(
                Finding(
                    "more-findings",
                    message,
                    severity=severity,
                    details={"kind": kind, "count": more},
                )
            )
    has_errors = any(finding.severity == "error" for finding in kept)
    return Review(checker, "fail" if has_errors else "pass", tuple(kept))
