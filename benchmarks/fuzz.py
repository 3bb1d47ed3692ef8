"""Coverage-guided fuzzing of the PDDL and plan readers, and of what runs on their results.

    pip install atheris
    python benchmarks/fuzz.py CASES.jsonl... [--seconds 120]

The cases seed the corpus. Each input is a domain, a problem and a plan, parted by NUL bytes. Any exception,
or an input that takes over 20 s, stops the run and is saved in the current folder.
"""

import argparse
import json
import pkgutil
import sys
import tempfile
from importlib import import_module
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["planproof"]):
    from planproof import verifier
    from planproof.verifier import reader, render
    from planproof.verifier.validation.inputs import CachingValidator, Document

    # Parts that load on first use would escape the instrumentation.
    for package in (reader, verifier.semantics):
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            import_module(module.name)

ROLES = ("domain", "problem", "plan")
LONGEST = 8000
VALIDATOR = CachingValidator()


def check(data: bytes) -> None:
    texts = [*data.decode("utf-8", "replace").split("\0", 2), "", ""]
    verdict = VALIDATOR.check(*(Document(role, text) for role, text in zip(ROLES, texts, strict=False)))
    json.dumps(verdict.to_json())
    for finding in verdict.findings:
        render(finding)


def seeds(path: Path) -> list[bytes]:
    found = []
    for case in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
        parts = [
            case[f"{role}_text"].encode()
            if f"{role}_text" in case
            else (path.parent / case[role]).read_bytes()
            for role in ROLES
        ]
        found.append(b"\0".join(parts))
    return [seed for seed in found if len(seed) < LONGEST]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("cases", nargs="+", type=Path)
    parser.add_argument("--seconds", type=int, default=120)
    args = parser.parse_args()
    corpus = tempfile.mkdtemp(prefix="planproof-fuzz-")
    for number, seed in enumerate(seed for path in args.cases for seed in seeds(path)):
        Path(corpus, str(number)).write_bytes(seed)
    options = [f"-max_total_time={args.seconds}", f"-max_len={LONGEST}", "-timeout=20"]
    atheris.Setup([sys.argv[0], corpus, *options], check)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
