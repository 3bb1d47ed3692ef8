"""Where a proposal's symbolic and model checks part, and what the models were asked."""

from planproof.domains.words import listed
from planproof.record.reading import Event, RunRecord
from planproof.verifier.finding import counted


def disagreement(proposed: Event) -> str | None:
    judged = [
        review
        for review in proposed["reviews"]
        if review.get("answer") in ("pass", "fail")
    ]
    symbolic, model = (
        [each for each in judged if bool(each.get("model")) == side]
        for side in (False, True)
    )
    if not symbolic or not model:
        return None
    by_logic, by_model = (
        [f"the {each.get('checker')}" for each in side if each["answer"] == "fail"]
        for side in (symbolic, model)
    )
    count = sum(map(overruled, model))
    sentences = (
        [f"The validator disproves {counted(count, 'objection')} of the critic's."]
        if count
        else []
    )
    if by_logic and not by_model:
        sentences.append(f"The model lets pass what is stopped by {listed(by_logic)}.")
    if by_model and not by_logic:
        sentences.append(
            f"The symbolic checks pass what is sent back by {listed(by_model)}."
        )
    return " ".join(sentences) or None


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
    answers = record.all("asked")
    return {
        key: sum(
            each[key] for each in answers if isinstance(each.get(key), int | float)
        )
        for key in ("prompt_tokens", "completion_tokens", "seconds")
    }
