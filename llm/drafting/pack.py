"""A proposer of domain packs. A reply is a few fenced blocks, each known by what it holds.

The model names no file and no code: paths are ours, and anything that could make a pack run or read
something else is taken out.
"""

import json
import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from planproof.llm.backend import Message, Request
from planproof.llm.model import Model
from planproof.verifier import Finding, Round, render

DOMAIN, DESCRIPTION, CASES = "domain.pddl", "domain.toml", "examples/cases.jsonl"
_MOST_FINDINGS, _MOST_PROBLEMS = 20, 20
_DEFINE = re.compile(r"\(\s*define\s*\(\s*(domain|problem)\s+([^\s()]*)", re.IGNORECASE)
_FENCE = re.compile(
    r"^[ \t]*```[ \t]*([\w.]*)[^\n]*\n(.*?)(?:^[ \t]*```|\Z)", re.MULTILINE | re.DOTALL
)


@dataclass(frozen=True)
class PackText:
    files: Mapping[str, str]
    """By path in the pack. What a reply leaves out stays as it was."""
    reply: str
    faults: tuple[Finding, ...] = ()


class Drafter:
    def __init__(
        self, model: Model, description: str, name: str, sample: Mapping[str, str]
    ) -> None:
        """`sample` is a pack that shows the form."""
        self._model, self._values = model, {"description": description, "name": name}
        self._sample = {
            path: _shown(path, text, sample)
            for path, text in sample.items()
            if "plan" not in path
        }

    def propose(self, history: Sequence[Round[PackText]]) -> PackText:
        """Only the latest draft is shown again, so the prompt does not grow with the rounds."""
        messages = [
            Message(
                "user", self._model.prompt("draft", sample=self._sample, **self._values)
            )
        ]
        files = dict(history[-1].proposal.files) if history else {}
        if history:
            errors_first = sorted(
                history[-1].findings, key=lambda finding: finding.severity != "error"
            )
            findings = [render(finding) for finding in errors_first[:_MOST_FINDINGS]]
            feedback = self._model.prompt(
                "draft_feedback", findings=findings, files=files
            )
            messages += [
                Message("assistant", history[-1].proposal.reply or "(nothing)"),
                Message("user", feedback),
            ]
        answer = self._model.ask(Request("drafter", tuple(messages)))
        faults = [answer.fault] if answer.fault else []
        read = dict(_files(answer.text, faults))
        if not read and not faults:
            faults.append(
                Finding(
                    "no-domain",
                    "the reply holds no file",
                    fix="put each file in a fenced block",
                )
            )
        # New problems with new cases stand for all the examples, which is how one is taken back.
        if CASES in read and any(
            path.startswith("examples/") and path != CASES for path in read
        ):
            named = read[CASES]
            files = {
                p: text
                for p, text in files.items()
                if "/" not in p or f'"{p.partition("/")[2]}"' in named
            }
        files |= read
        for path in [
            path for path in files if path.startswith("examples/") and path != CASES
        ][:-_MOST_PROBLEMS]:
            del files[path]
        if read and DOMAIN not in files:
            faults.append(
                Finding(
                    "no-domain",
                    "there is no (define (domain ...)) yet",
                    fix="write the domain",
                )
            )
        return PackText(files, answer.text, tuple(faults))


def _shown(path: str, text: str, sample: Mapping[str, str]) -> str:
    """A sample's file as a model should write it: no tutorial comments, and plans inside their cases."""
    if path != CASES:
        lines = [
            line
            for line in text.split("\n")
            if "expect:" in line or not line.lstrip().startswith((";", "#"))
        ]
        return re.sub(r"\n{2,}", "\n", "\n".join(lines)).strip()
    cases = [json.loads(line) for line in text.split("\n") if line.startswith("{")][:3]
    for case in cases:
        plan = case.pop("plan_text", None) or sample[f"examples/{case.pop('plan')}"]
        case |= {
            "problem": case["problem"].removesuffix(".pddl"),
            "plan": re.findall(r"\(.*?\)", plan),
        }
    return "\n".join(
        json.dumps({key: c[key] for key in ("id", "problem", "plan", "expected")})
        for c in cases
    )


def _files(reply: str, faults: list[Finding]) -> Iterator[tuple[str, str]]:
    blocks = [(match[1].lower(), match[2]) for match in _FENCE.finditer(reply)] or [
        ("", _bare(reply))
    ]
    cases: list[str] = []
    for language, block in blocks:
        # A draft may not silence its own findings.
        block = (
            re.sub(r"(?i)[;#]\s*lint:\s*allow.*", "", block).replace("\0", "").strip()
            + "\n"
        )
        uncommented = re.sub(r"(?m)^[ \t]*(#|//).*", "", block).strip()
        if re.match(r"\[?\s*\{", uncommented) or language.startswith("json"):
            cases += _cases(uncommented, faults)
        elif _DEFINE.search(block):
            yield from _definitions(block)
        elif language.endswith("toml") or re.search(r"^\[[a-z]", block, re.MULTILINE):
            if refusal := _overreach(block):
                faults.append(refusal)
            else:
                yield DESCRIPTION, block
    if cases:
        yield CASES, "".join(cases)


def _bare(reply: str) -> str:
    """Without fences, from the first definition to the last parenthesis."""
    first = _DEFINE.search(reply)
    return reply[first.start() : reply.rfind(")") + 1] if first else ""


def _definitions(block: str) -> Iterator[tuple[str, str]]:
    """Each with the comments above it."""
    matches = list(_DEFINE.finditer(block))
    starts = [0]
    for match in matches[1:]:
        above = re.search(
            r"(?:^[ \t]*;.*\n\s*)*\Z",
            block[max(0, match.start() - 2000) : match.start()],
            re.MULTILINE,
        )
        starts.append(match.start() - len(above[0] if above else ""))
    for match, start, end in zip(
        matches, starts, [*starts[1:], len(block)], strict=True
    ):
        path = (
            DOMAIN
            if match[1].lower() == "domain"
            else f"examples/{_stem(match[2])}.pddl"
        )
        yield path, block[start:end].strip() + "\n"


def _stem(name: str) -> str:
    plain = name.lower().removeprefix("examples/").removesuffix(".pddl")
    return "-".join(re.findall(r"[a-z0-9_]+", plain))[:60] or "problem"


def _cases(block: str, faults: list[Finding]) -> Iterator[str]:
    decoder, rest = json.JSONDecoder(), block
    while rest := rest.lstrip(" \t\r\n,[]"):
        try:
            case, end = decoder.raw_decode(rest)
        except (ValueError, RecursionError):
            case, end = None, len(rest.partition("\n")[0])
        if isinstance(case, dict) and isinstance(case.get("problem"), str):
            plan = case.get("plan", case.get("plan_text", ""))
            fields = {
                "id": str(case.get("id", "case")),
                "domain": f"../{DOMAIN}",
                "problem": f"{_stem(case['problem'])}.pddl",
                "plan_text": "\n".join(map(str, plan))
                if isinstance(plan, list)
                else str(plan),
                "expected": case.get("expected"),
            }
            yield json.dumps(fields) + "\n"
        else:
            fix = 'write one JSON object a line, with "id", "problem", "plan" and "expected"'
            faults.append(
                Finding("bad-case", f"this is not a case: {rest[:end][:200]}", fix=fix)
            )
        rest = rest[end:]


def _overreach(toml: str) -> Finding | None:
    try:
        root = tomllib.loads(toml)
        sections = [section for section in root.values() if isinstance(section, dict)]
        entries = [entry for section in sections for entry in section.values()]
        found = "extends" in root or any(
            isinstance(entry, dict) and _names_code(entry) for entry in entries
        )
    except (ValueError, RecursionError):
        found = bool(re.search(r"\b(extends|skill|measure)\b", toml))
    message = "a draft's domain.toml may name no skill or code and extend no pack, so this one was left out"
    return (
        Finding(
            "bad-value",
            message,
            fix="write it again without `skill`, `measure` and `extends`",
        )
        if found
        else None
    )


def _names_code(entry: dict[str, object]) -> bool:
    measure = str(entry.get("measure", ""))
    return "skill" in entry or ":" in measure or measure.endswith(".py")
