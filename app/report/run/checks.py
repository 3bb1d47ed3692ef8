"""Where a proposal's symbolic and model checks part, and what the models were asked."""

from planproof.domains.words import listed
from planproof.record.reading import Event, RunRecord
from planproof.verifier.finding import counted


def disagreement(proposed: Event) -> str | None:
    symbolic = []
    model = []
    for review in proposed["reviews"]:
        if review.get("answer") not in ("pass", "fail"):
            continue
        if review.get("model"):
            model.append(review)
        else:
            symbolic.append(review)
    if not symbolic or not model:
        return None

    sentences = []
    if count := sum(map(overruled, model)):
        objections = counted(count, "objection")
        sentences.append(f"The validator disproves {objections} of the critic's.")
    by_logic, by_model = _objectors(symbolic), _objectors(model)
    if by_logic and not by_model:
        sentences.append(f"The model lets pass what is stopped by {listed(by_logic)}.")
    if by_model and not by_logic:
        sentences.append(
            f"The symbolic checks pass what is sent back by {listed(by_model)}."
        )
    return " ".join(sentences) or None


def _objectors(reviews: list[Event]) -> list[str]:
    return [
        f"the {each.get('checker')}" for each in reviews if each["answer"] == "fail"
    ]


def distrust(record: RunRecord) -> list[Event]:
    """The findings that a goal critic has approved a near miss, each once."""
    found = {}
    for proposed in record.all("proposed"):
        for review in proposed["reviews"]:
            for finding in review.get("findings", ()):
                if finding.get("kind") == "untrusted-critic":
                    found[finding.get("message")] = finding
    return list(found.values())


def overruled(review: Event) -> int:
    return sum(
        "overruled" in (finding.get("details") or ())
        for finding in review.get("findings", ())
    )


def usage_of(record: RunRecord) -> dict[str, float]:
    usage: dict[str, float] = {"prompt_tokens": 0, "completion_tokens": 0, "seconds": 0}
    for answer in record.all("asked"):
        for key in usage:
            if isinstance(answer.get(key), int | float):
                usage[key] += answer[key]
    return usage
