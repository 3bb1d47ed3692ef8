"""A proposer of domain packs.

A reply is a few fenced blocks, each known by what it holds. The model names no file and
no code: paths are ours, and anything that could make a pack run or read something else
is taken out.
"""

import json
import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from planproof.llm.backend import Message, Request
from planproof.llm.model import Model
from planproof.verifier import Finding, Round, render
from planproof.verifier.files.json_files import json_lines
from planproof.verifier.plans.loose_json import UnreadableJson, bracket_end, parse_typed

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
        self._model = model
        self._values = {"description": description, "name": name}
        self._sample = {
            path: _shown(path, text, sample)
            for path, text in sample.items()
            if "plan" not in path
        }

    def propose(self, history: Sequence[Round[PackText]]) -> PackText:
        """Only the latest draft is shown again, so that the prompt does not grow."""
        messages = [
            Message(
                "user", self._model.prompt("draft", sample=self._sample, **self._values)
            )
        ]
        files: dict[str, str] = {}
        if history:
            files.update(history[-1].proposal.files)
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
            fix = "put each file in a fenced block"
            faults.append(Finding("no-domain", "the reply holds no file", fix=fix))
        files = _updated(files, read)
        if read and DOMAIN not in files:
            message = "there is no (define (domain ...)) yet"
            faults.append(Finding("no-domain", message, fix="write the domain"))
        return PackText(files, answer.text, tuple(faults))


def _updated(old: Mapping[str, str], new: Mapping[str, str]) -> dict[str, str]:
    files = dict(old)
    # New problems with new cases stand for all the examples, which is how one is taken
    # back.
    if CASES in new and any(map(_is_problem, new)):
        for path in old:
            _, slash, name = path.partition("/")
            if slash and f'"{name}"' not in new[CASES]:
                del files[path]
    files.update(new)
    problems = list(filter(_is_problem, files))
    for path in problems[:-_MOST_PROBLEMS]:
        del files[path]
    return files


def _is_problem(path: str) -> bool:
    return path.startswith("examples/") and path != CASES


def _shown(path: str, text: str, sample: Mapping[str, str]) -> str:
    """A sample's file as a model should write it, without the tutorial's comments."""
    if path == CASES:
        return _shown_cases(text, sample)
    lines = []
    for line in text.split("\n"):
        if "expect:" in line or not line.lstrip().startswith((";", "#")):
            lines.append(line)
    return re.sub(r"\n{2,}", "\n", "\n".join(lines)).strip()


def _shown_cases(text: str, sample: Mapping[str, str]) -> str:
    """The first few, with their plans inside them."""
    lines = [
        line for line in json_lines(CASES, text.split("\n")) if not line.is_comment
    ]
    shown = []
    for line in lines[:3]:
        case = line.parse("bad-case")
        plan = case.get("plan_text") or sample[f"examples/{case['plan']}"]
        fields = {
            "id": case["id"],
            "problem": case["problem"].removesuffix(".pddl"),
            "plan": re.findall(r"\(.*?\)", plan),
            "expected": case["expected"],
        }
        shown.append(json.dumps(fields))
    return "\n".join(shown)


def _files(reply: str, faults: list[Finding]) -> Iterator[tuple[str, str]]:
    blocks = [(match[1].lower(), match[2]) for match in _FENCE.finditer(reply)]
    if not blocks:
        blocks = [("", _bare(reply))]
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
    if first is None:
        return ""
    return reply[first.start() : reply.rfind(")") + 1]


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
    ends = [*starts[1:], len(block)]
    for match, start, end in zip(matches, starts, ends, strict=True):
        definition = block[start:end].strip() + "\n"
        if match[1].lower() == "domain":
            yield DOMAIN, definition
        else:
            yield f"examples/{_stem(match[2])}.pddl", definition


def _stem(name: str) -> str:
    plain = name.lower().removeprefix("examples/").removesuffix(".pddl")
    return "-".join(re.findall(r"[a-z0-9_]+", plain))[:60] or "problem"


def _cases(block: str, faults: list[Finding]) -> Iterator[str]:
    """Not read as JSON Lines: a model may spread a case over lines, or list them."""
    rest = block
    while rest := rest.lstrip(" \t\r\n,[]"):
        case, end = _first_object(rest)
        if isinstance(case, dict) and isinstance(case.get("problem"), str):
            yield _case_line(case)
        else:
            message = f"this is not a case: {rest[:end][:200]}"
            fix = (
                "write one JSON object a line, "
                'with "id", "problem", "plan" and "expected"'
            )
            faults.append(Finding("bad-case", message, fix=fix))
        rest = rest[end:]


def _first_object(text: str) -> tuple[Any, int]:
    """The object that the text starts with, and its end. Else None, and the line's."""
    if text.startswith("{"):
        end, _ = bracket_end(text, 0)
        try:
            return parse_typed(text[:end]), end
        except UnreadableJson:
            pass
    return None, len(text.partition("\n")[0])


def _case_line(case: Mapping[str, Any]) -> str:
    plan = case.get("plan", case.get("plan_text", ""))
    if isinstance(plan, list):
        plan = "\n".join(map(str, plan))
    fields = {
        "id": str(case.get("id", "case")),
        "domain": f"../{DOMAIN}",
        "problem": f"{_stem(case['problem'])}.pddl",
        "plan_text": str(plan),
        "expected": case.get("expected"),
    }
    return json.dumps(fields) + "\n"


def _overreach(toml: str) -> Finding | None:
    if not _reaches_outside(toml):
        return None
    message = (
        "a draft's domain.toml may name no skill or code and extend no pack, "
        "so this one was left out"
    )
    fix = "write it again without `skill`, `measure` and `extends`"
    return Finding("bad-value", message, fix=fix)


def _reaches_outside(toml: str) -> bool:
    try:
        root = tomllib.loads(toml)
        entries: list[object] = []
        for section in root.values():
            if isinstance(section, dict):
                entries += section.values()
        return "extends" in root or any(
            isinstance(entry, dict) and _names_code(entry) for entry in entries
        )
    except (ValueError, RecursionError):
        return bool(re.search(r"\b(extends|skill|measure)\b", toml))


def _names_code(entry: dict[str, object]) -> bool:
    measure = str(entry.get("measure", ""))
    return "skill" in entry or ":" in measure or measure.endswith(".py")
