"""Turn findings into a checker's answer, short enough for a model to read."""

from collections import Counter
from collections.abc import Iterable

from planproof.verifier import Finding, Review

MOST_OF_A_KIND = 20


def review_of(checker: str, findings: Iterable[Finding]) -> Review:
    """Findings beyond the cap are only counted. They come up once the others are mended."""
    kept: list[Finding] = []
    counts: Counter[str] = Counter()
    for finding in findings:
        counts[finding.kind] += 1
        if counts[finding.kind] <= MOST_OF_A_KIND:
            kept.append(finding)
    for kind, count in counts.items():
        if (more := count - MOST_OF_A_KIND) > 0:
            message = f"and {more} more of the kind {kind}"
            kept.append(Finding("more-findings", message, details={"kind": kind, "count": more}))
    return Review(checker, "fail" if kept else "pass", tuple(kept))
