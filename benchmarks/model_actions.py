"""How many of the errors that the authors noted in GPT-4's actions `lint` finds.

    python benchmarks/model_actions.py FOLDER

FOLDER holds, for each of household, logistics and tyreworld, NAME.json and NAME-predicates.txt from
GuanSuns/LLMs-World-Models-for-Planning. Each domain is put together as the model wrote it, and linted with no
invariants and no problem. The notes are the authors'. Their kinds are read from their wording, and which
finding answers a note is model-labelled: see `ANSWERS`.
"""

import json
import re
import sys
from collections import Counter
from pathlib import Path

from planproof import Finding, lint

TYPES = {
    "household": "furnitureAppliance householdObject - object smallReceptacle - householdObject",
    "logistics": "package truck plane location city",
    "tyreworld": "small_object container hub - object tool nut wheel - small_object",
}
KINDS = {
    "not legal PDDL": r"syntax error",
    "wrong type": r"object type",
    "missing precondition": r"missing precondition|need to make sure",
    "wrong or needless precondition": r"precondition",
    "missing effect": r"missing effect",
    "wrong effect": r"effect",
}
ANSWERS = {
    r'keyword "if"': "'if'",
    r"`object-on`": "'object-on'",
    r"`openable`": "'openable'",
    r"a blender \?b should be a smallReceptacle": "'?b'",
}
"""By a phrase of a note, what a finding about the same mistake would name."""


def assembled(folder: Path, name: str) -> tuple[str, dict[str, tuple[range, list[str]]]]:
    """The domain, and for each action its lines and its notes."""
    predicates = re.findall(r"^\(.*?\)", (folder / f"{name}-predicates.txt").read_text(), re.MULTILINE)
    text = f"(define (domain {name}) (:requirements :adl) (:types {TYPES[name]})\n"
    text += "(:predicates\n" + "\n".join(predicates) + ")\n"
    actions = {}
    for title, entry in json.loads((folder / f"{name}.json").read_text()).items():
        reply, first = entry["llm_output"], text.count("\n") + 1
        parameters = re.findall(r"^\d+\. (\?\S+ - \w+)", reply.partition("Preconditions:")[0], re.MULTILINE)
        precondition, effect = re.findall(r"```\n(.*?)```", reply, re.DOTALL)[:2]
        text += f"(:action {re.sub('[^a-z]+', '-', title.lower())}\n:parameters ({' '.join(parameters)})\n"
        text += f":precondition {precondition}:effect {effect})\n"
        actions[title] = range(first, text.count("\n") + 1), [note for note in entry["annotation"] if note]
    return text + ")\n", actions


def answers(finding: Finding, note: str) -> bool:
    return any(re.search(phrase, note) and named in finding.message for phrase, named in ANSWERS.items())


def main(folder: Path) -> None:
    noted, found = Counter[str](), Counter[str]()
    for name in TYPES:
        text, actions = assembled(folder, name)
        findings = lint(text).findings
        for title, (lines, notes) in actions.items():
            own = [each for each in findings if each.position and each.position.line in lines]
            for note in notes:
                kind = next((kind for kind, words in KINDS.items() if re.search(words, note, re.I)), "other")
                noted[kind] += 1
                found[kind] += any(answers(each, note) for each in own)
            for each in own:
                label = "noted" if any(answers(each, note) for note in notes) else "not noted"
                print(f"{name}, {title}: {each.severity}[{each.kind}] {each.message} ({label})")
    for kind in (*KINDS, "other"):
        print(f"{kind:32} {found[kind]} of {noted[kind]}")
    print(f"{'all':32} {found.total()} of {noted.total()}")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
