"""`planproof domain`: list, start, teach, test, draw, draft or import a domain pack."""

import json
import shlex
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

from planproof.cli.cell_options import add_cell_options
from planproof.cli.lint import finding_lines
from planproof.cli.model_options import add_model_options, open_models
from planproof.verifier import InputError
from planproof.verifier.finding import counted
from planproof.verifier.rendering import printable

if TYPE_CHECKING:
    from planproof.authoring.testing import PackReport

SUBCOMMANDS = {
    "list": "show the built-in packs",
    "new": "write a small working pack to start from",
    "teach": "add pictures of a thing to a pack's category, from a camera or a frame",
    "test": "lint a pack, run its examples, and walk at random against its invariants",
    "graph": "draw the types, and which actions feed which",
    "draft": "have a model write a pack, and revise it on lint and test findings",
    "from-td": "turn a W3C Thing Description or Thing Model into a pack",
}
_NO_EXAMPLES = "none; in examples/, add cases.jsonl, or a problem with the comment `; expect: solvable`"
_DOMAIN = "a pack's folder, a PDDL file or a built-in pack's name"


def configure(parser: ArgumentParser) -> None:
    commands = parser.add_subparsers(
        title="commands", metavar="COMMAND", dest="command", required=True
    )
    parsers = {
        name: commands.add_parser(name, help=text, description=text, allow_abbrev=False)
        for name, text in SUBCOMMANDS.items()
    }
    add = parsers["new"].add_argument
    add(
        "name",
        nargs="?",
        metavar="NAME",
        help="the pack's name, and without --out its folder",
    )
    add("--out", metavar="DIR", help="the pack's folder")
    add("--from", dest="like", metavar="PACK", help="copy this pack instead")
    add = parsers["teach"].add_argument
    add(
        "domain",
        metavar="DIR",
        help="the pack's folder; a new one starts as a copy of tabletop",
    )
    add(
        "name",
        metavar="NAME",
        help='what instructions will call the thing: "motor bracket"',
    )
    add(
        "--camera",
        help="a frame folder, realsense or a recording (default: the cell's)",
    )
    add(
        "--object",
        metavar="NAME",
        help="which object it is, by the name that `observe` gives it",
    )
    add_cell_options(
        parsers["teach"],
        "the Franka that carries the camera; it does not move",
        moves=False,
    )
    add = parsers["test"].add_argument
    add(
        "domain",
        nargs="?",
        default=".",
        metavar="DOMAIN",
        help=f"{_DOMAIN} (default: here)",
    )
    add("--seed", type=int, default=0, help="for the walks (default: 0)")
    add(
        "--walks",
        type=int,
        default=10,
        metavar="N",
        help="from each example problem (default: 10)",
    )
    add(
        "--length",
        type=int,
        default=40,
        metavar="N",
        help="the steps of a walk (default: 40)",
    )
    add(
        "--time-limit",
        type=float,
        default=10,
        metavar="SECONDS",
        help="to plan for one problem (default: 10)",
    )
    add(
        "--strict",
        action="store_true",
        help="fail on a warning, and on anything that no example tests",
    )
    add = parsers["graph"].add_argument
    add(
        "domain",
        nargs="?",
        default=".",
        metavar="DOMAIN",
        help=f"{_DOMAIN} (default: here)",
    )
    add(
        "--out",
        default=".",
        metavar="DIR|FILE",
        help="an .svg or .html file, or a folder for both (default: here)",
    )
    add = parsers["draft"].add_argument
    add(
        "description",
        help="the task in English: the objects, what can be done, and the rules",
    )
    add(
        "--out",
        default="draft",
        metavar="DIR",
        help="the pack's folder (default: draft)",
    )
    add(
        "--rounds",
        type=int,
        default=5,
        metavar="K",
        help="how often the model may try (default: 5)",
    )
    add("--quiet", action="store_true", help="show no progress")
    add_model_options(parsers["draft"], critic=False)
    add = parsers["from-td"].add_argument
    add(
        "file",
        metavar="FILE",
        help="the description, as JSON; no address in it is contacted",
    )
    add("--out", metavar="DIR", help="the pack's folder (default: the thing's title)")
    add(
        "--rounds",
        type=int,
        default=3,
        metavar="K",
        help="how often a model may try each action (default: 3)",
    )
    add("--quiet", action="store_true", help="show no progress")
    add_model_options(parsers["from-td"], critic=False)
    for each in parsers.values():
        each.add_argument(
            "--json", action="store_true", help="print the result as JSON"
        )


def execute(args: Namespace) -> int:
    commands = {
        "list": _list,
        "new": _new,
        "teach": _teach,
        "test": _test,
        "graph": _graph,
        "draft": _draft,
        "from-td": _from_td,
    }
    passed, data, lines = commands[args.command](args)
    print(json.dumps(data) if args.json else "\n".join(lines))
    return 0 if passed else 1


Shown = tuple[bool, object, list[str]]
"""Whether the answer is yes, and the result as JSON and as lines."""


def _list(_: Namespace) -> Shown:
    from planproof.domains import built_in_packs, load_pack
    from planproof.domains.locate import built_in_folder

    packs = [load_pack(built_in_folder(name)) for name in built_in_packs()]
    rows = [
        {
            "name": p.name,
            "description": p.description,
            "actions": [*p.actions],
            "path": str(p.domain_path.parent),
        }
        for p in packs
    ]
    width = max(len(pack.name) for pack in packs)
    lines = [
        f"{p.name:{width}}  {counted(len(p.actions), 'action'):>10}  {p.description}"
        for p in packs
    ]
    return (
        True,
        {"packs": rows},
        [*lines, "", "Copy one with: planproof domain new FOLDER --from NAME"],
    )


def _new(args: Namespace) -> Shown:
    from planproof.authoring.starting import new_pack

    if not (args.name or args.out):
        raise InputError.of(
            "usage", "the pack has no name", fix="planproof domain new my-pack"
        )
    folder = args.out or args.name
    files = [
        str(path)
        for path in new_pack(folder, args.name if args.out else None, args.like)
    ]
    lines = [
        *(f"wrote {file}" for file in files),
        "",
        f"Next: planproof domain test {shlex.quote(folder)}",
    ]
    return True, {"folder": folder, "files": files}, [*map(printable, lines)]


def _teach(args: Namespace) -> Shown:
    from planproof.authoring.teaching import teach

    paths = teach(
        args.domain,
        args.name,
        args.camera,
        example=args.object,
        cell=args.cell,
        robot=args.robot,
    )
    files = [str(path) for path in paths]
    check = shlex.join(
        ["planproof", "observe", "--domain", args.domain, "--find", args.name]
    )
    lines = [
        *(f"wrote {file}" for file in files),
        "",
        f"Turn it and teach it again, or try: {check} --camera ...",
    ]
    return True, {"folder": args.domain, "files": files}, [*map(printable, lines)]


def _test(args: Namespace) -> Shown:
    from planproof.authoring.testing import check_pack

    report = check_pack(
        args.domain,
        **{k: getattr(args, k) for k in ("seed", "walks", "length", "time_limit")},
    )
    gaps = report.lint.count_of("warning") or report.uncovered or report.untested
    passed = bool(report) and not (args.strict and gaps)
    return (
        passed,
        {**report.to_json(), "passed": passed},
        [*_report_lines(report), "passed" if passed else "failed"],
    )


def _report_lines(report: "PackReport") -> Iterator[str]:
    from planproof.cli.lint import summary

    remarks = [
        finding for finding in report.lint.findings if finding.severity != "error"
    ]
    yield from finding_lines([*remarks, *report.failures])
    yield f"lint:      {summary(report.lint)}"
    if not report.was_run:
        yield "examples:  not run, because the pack cannot be loaded"
        return
    failed = sum(bool(outcome.fault) for outcome in report.outcomes)
    counts = f"{len(report.outcomes) - failed} passed" + (
        f", {failed} failed" if failed else ""
    )
    yield f"examples:  {counts if report.outcomes else _NO_EXAMPLES}"
    broken = any(finding.kind == "broken-invariant" for finding in report.failures)
    walks = f"{counted(report.walked, 'step')}" + (
        "" if broken else ", and no invariant broke"
    )
    yield f"walks:     {walks if report.walked else 'none; they need an invariant and a problem'}"
    if report.uncovered:
        yield printable(f"coverage:  no example runs {', '.join(report.uncovered)}")
    else:
        yield "coverage:  every action runs in an example"
    for (action, kind), parts in groupby(report.untested, lambda part: part[:2]):
        texts = " ".join(part.text for part in parts)
        yield printable(
            f"{'':11}no example would miss this {kind} of {action}: {texts}"
        )


def _graph(args: Namespace) -> Shown:
    from planproof.authoring.drawing import draw_domain
    from planproof.domains import load_pack
    from planproof.verifier.analysis.enabling import EnablingGraph

    files, domain = (
        [str(path) for path in draw_domain(args.domain, args.out)],
        load_pack(args.domain).domain,
    )
    data = (
        {
            "files": files,
            "types": dict(domain.types),
            "feeds": EnablingGraph(domain).feeds(),
        }
        if args.json
        else None
    )
    return True, data, [printable(f"wrote {file}") for file in files]


def _draft(args: Namespace) -> Shown:
    from planproof.authoring.drafting import RECORD, check_request, draft_pack

    check_request(args.description, Path(args.out), args.rounds)
    model, _ = open_models(args)
    if model is None:
        raise InputError.of(
            "no-model",
            "a draft needs a model",
            fix="add --model, or start from `domain new`",
        )

    def tell(number: int, findings: int) -> None:
        if not args.quiet:
            print(
                f"round {number}: {counted(findings, 'finding') if findings else 'passes'}",
                file=sys.stderr,
            )

    draft = draft_pack(
        args.description,
        model,
        args.out,
        rounds=args.rounds,
        on_round=lambda r: tell(r.number, len(r.findings)),
    )
    where = f"round {draft.saved_round} of {draft.rounds} is saved in {args.out}, and every reply in {RECORD}"
    doubt = "It agrees with its own examples. Whether it says what you meant, only you can tell."
    lines = [
        f"{'passing' if draft else 'failing'} draft: {where}",
        f"written by {draft.model}",
    ]
    return (
        bool(draft),
        draft.to_json(),
        [
            *finding_lines(draft.findings),
            *map(printable, lines),
            *[doubt] * bool(draft),
        ],
    )


def _from_td(args: Namespace) -> Shown:
    from planproof.authoring.from_description import pack_from_description

    def tell(action: str, is_written: bool) -> None:
        if not args.quiet:
            print(
                f"{action}: {'written' if is_written else 'left to you'}",
                file=sys.stderr,
            )

    made = pack_from_description(
        args.file,
        args.out,
        model=open_models(args)[0],
        rounds=args.rounds,
        on_action=tell,
    )
    lines = [f"wrote {file}" for file in made.files]
    if made.written:
        lines.append(
            f"{made.model} wrote {', '.join(made.written)}: check that against the device"
        )
    if made.unwritten:
        lines.append(f"Write what these need and do: {', '.join(made.unwritten)}")
    lines += ["", f"Next: planproof lint {shlex.quote(str(made.folder))}"]
    return True, made.to_json(), [*finding_lines(made.findings), *map(printable, lines)]
