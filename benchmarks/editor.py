"""The language server's answers to edits of a 1,000-line domain, as a client times them.

    python benchmarks/editor.py

An edit's time runs from sending it until its diagnostics arrive. For scale, `planproof lint`
runs on the same file as a program of its own.
"""

import asyncio
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from random import Random

from lsprotocol import types as lsp
from pygls.lsp.client import LanguageClient

LINES = 1000
EDITS = {
    "a comment": lambda line: line + " ; note",
    "a misspelt name": lambda line: line.replace("(ready", "(redy"),
    "a half-written condition": lambda line: line + " (rea",
    "a ')' too many": lambda line: line + ")",
}


def long_domain() -> list[str]:
    actions = (LINES - 8) // 15 + 1
    lines = [
        "(define (domain works)",
        "  (:requirements :typing :negative-preconditions :conditional-effects :numeric-fluents)",
        "  (:types part machine place)",
        "  (:predicates (at ?p - part ?l - place) (serves ?m - machine ?l - place) (hot ?p - part)",
    ]
    for n in range(actions):
        lines.append(f"    (ready{n} ?m - machine) (done{n} ?p - part)")
    lines += ["  )", "  (:functions (wear ?m - machine))"]
    for n in range(actions):
        lines += f"""\
  (:action treat{n}
    :parameters (?p - part ?m - machine ?from ?to - place)
    :precondition (and
      (at ?p ?from) (serves ?m ?from) (serves ?m ?to)
      (ready{n} ?m)
      (not (done{n} ?p))
      (<= (wear ?m) {n + 10}))
    :effect (and
      (done{n} ?p)
      (not (at ?p ?from))
      (at ?p ?to)
      (when (hot ?p) (not (ready{n} ?m)))
      (increase (wear ?m) 1)))
""".split("\n")
    return [*lines, ")"]


async def measure(file: Path, lines: list[str]) -> dict[str, list[float]]:
    client = LanguageClient("benchmark", "1")
    published = asyncio.Queue()
    client.feature(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(lambda params: published.put_nowait(params))
    await client.start_io(sys.executable, "-m", "planproof", "lsp")
    await client.initialize_async(lsp.InitializeParams(lsp.ClientCapabilities()))
    client.initialized(lsp.InitializedParams())
    uri = file.as_uri()
    client.text_document_did_open(
        lsp.DidOpenTextDocumentParams(lsp.TextDocumentItem(uri, "pddl", 0, "\n".join(lines)))
    )
    assert not (await published.get()).diagnostics
    targets = [number for number, line in enumerate(lines) if line.startswith("      (ready")]
    times = {}
    version = 0
    for name, edit in EDITS.items():
        for number in Random(0).sample(targets, 25):
            version += 1
            text = "\n".join([*lines[:number], edit(lines[number]), *lines[number + 1 :]])
            change = lsp.TextDocumentContentChangeWholeDocument(text)
            start = time.perf_counter()
            client.text_document_did_change(
                lsp.DidChangeTextDocumentParams(lsp.VersionedTextDocumentIdentifier(version, uri), [change])
            )
            found = (await published.get()).diagnostics
            times.setdefault(name, []).append(time.perf_counter() - start)
            assert bool(found) == (name != "a comment"), (name, found)
            start = time.perf_counter()
            place = lsp.CompletionParams(lsp.TextDocumentIdentifier(uri), lsp.Position(number, 9))
            assert await client.text_document_completion_async(place)
            times.setdefault("completion after an edit", []).append(time.perf_counter() - start)
    await client.shutdown_async(None)
    client.exit(None)
    await client.stop()
    return times


def lint_time(file: Path) -> float:
    start = time.perf_counter()
    subprocess.run([sys.executable, "-m", "planproof", "lint", file], check=True, capture_output=True)
    return time.perf_counter() - start


def main() -> None:
    lines = long_domain()
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "works.pddl")
        file.write_text("\n".join(lines))
        times = asyncio.run(measure(file, lines))
        program = statistics.median(lint_time(file) for _ in range(7))
    print(f"{len(lines)} lines; `planproof lint` takes {program * 1000:.0f} ms")
    for name, seconds in times.items():
        median = statistics.median(seconds)
        print(
            f"{name:26} median {median * 1000:4.0f} ms, slowest {max(seconds) * 1000:4.0f} ms, "
            f"{median / program:.2f} of lint"
        )


if __name__ == "__main__":
    main()
