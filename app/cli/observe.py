"""`planproof observe`: list the objects and facts that a camera shows."""

import itertools
import json
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from planproof.cli.cell_options import CAMERAS, add_cell_options
from planproof.cli.scene_options import add_scene_options
from planproof.verifier.rendering import printable


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--camera",
        help=f"{CAMERAS} (default: sim, or with --robot or --cell the cell's)",
    )
    add_scene_options(parser)
    parser.add_argument(
        "--instruction", default="", help="also look for the nouns of this instruction"
    )
    parser.add_argument(
        "--find",
        nargs="+",
        action="extend",
        default=[],
        metavar="PHRASE",
        help='say which objects each phrase means: --find mustard "red bowl"',
    )
    parser.add_argument(
        "--device", help="where the image models run (default: a GPU if there is one)"
    )
    parser.add_argument(
        "--out",
        default=".",
        metavar="DIR",
        help="where the annotated picture goes (default: here)",
    )
    parser.add_argument(
        "--json", action="store_true", help="print the objects and facts as JSON"
    )
    parser.add_argument(
        "--save", metavar="DIR", help="also write what was seen as a frame folder"
    )
    parser.add_argument(
        "--move", action="store_true", help="take a real arm to the cell's look poses"
    )
    add_cell_options(parser, "the Franka that carries the camera (default: the cell's)")


def execute(args: Namespace) -> int:
    from planproof.environments.arm.stills import check_unused, save_views
    from planproof.observing import observe
    from planproof.perception.picture import annotate

    if args.save:
        check_unused(Path(args.save))
    camera = args.camera or (
        None if args.cell or args.move or args.robot not in (None, "sim") else "sim"
    )
    look = observe(
        camera,
        scene=args.scene,
        state=args.state,
        seed=args.seed,
        domain=args.domain,
        detector=args.detector,
        **{
            key: getattr(args, key)
            for key in (
                "instruction",
                "find",
                "cell",
                "robot",
                "move",
                "yes",
                "device",
                "given",
            )
        },
    )
    if args.save:
        save_views(look.frames, Path(args.save))
    if look.unplaced:
        guess = (
            "x and y are measured from the picture's middle, and are not the robot's"
        )
        print(
            f"warning: the camera's pose is a guess, fitted to the table, as {look.unplaced}; {guess}",
            file=sys.stderr,
        )
    picture = _unused_name(Path(args.out))
    annotate(look.frames[0], look.scene).save(picture)
    seen = {
        **look.to_json(),
        "camera": camera or "the cell's camera",
        "calibrated": not look.unplaced,
        "detector": look.detector.name if look.detector else "built-in",
        "views": len(look.frames),
        "picture": str(picture),
    }
    if args.find:
        seen["found"] = {phrase: list(names) for phrase, names in look.found.items()}
    print(json.dumps(seen) if args.json else "\n".join(map(printable, _lines(seen))))
    return 0


def _unused_name(folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    names = itertools.chain(
        ["observation.png"],
        (f"observation-{number}.png" for number in itertools.count(2)),
    )
    return next(folder / name for name in names if not (folder / name).exists())


def _lines(seen: dict[str, Any]) -> list[str]:
    width = max([len("object"), *(len(thing["name"]) for thing in seen["objects"])])
    lines = [f"{'object':{width}}  size         x       y       z  where"]
    for thing in seen["objects"]:
        places = [
            f"{word} {thing[key]}"
            for word, key in (("on", "on"), ("in", "inside"))
            if thing[key]
        ]
        where = ", ".join(places or ["on the table"]) + (
            " (hidden)" if thing["presence"] == "hidden" else ""
        )
        where = "in the hand" if thing["presence"] == "held" else where
        scores = [
            f"{name}{'?' * (name in thing['doubtful'])} {score:.2f}"
            for name, score in (thing["scores"] or {}).items()
        ]
        where += f"  [{', '.join(scores)}]" if scores else ""
        position = " ".join(f"{value:7.3f}" for value in thing["position"])
        lines.append(
            f"{thing['name']:{width}}  {thing['size'] or '-':6} {position}  {where}"
        )
    by_predicate = itertools.groupby(seen["facts"], key=lambda fact: fact.split()[0])
    for title, rows in (
        ("facts", [" ".join(facts) for _, facts in by_predicate]),
        ("unknown", _briefly(seen["unknown"])),
    ):
        lines += ["", f"{title}:", *(f"  {row}" for row in rows)] if rows else []
    if seen["blind_spots"]:
        spots = " ".join(f"({x:.2f}, {y:.2f})" for x, y in seen["blind_spots"])
        lines += ["", f"no view shows the table at {spots}"]
    if "found" in seen:
        lines += ["", "found:"]
        lines += [
            f"  {phrase}: {', '.join(names) or 'none for sure'}"
            for phrase, names in seen["found"].items()
        ]
    source = "the simulated wrist camera" if seen["camera"] == "sim" else seen["camera"]
    source += "" if seen["detector"] == "built-in" else f" and {seen['detector']}"
    return [*lines, "", f"seen through {source}; picture: {seen['picture']}"]


def _briefly(unknown: list[str]) -> list[str]:
    """A row for each predicate. Facts that differ only in their last argument are shown as one, with `?`."""
    rows = []
    for _, same_predicate in itertools.groupby(
        unknown, key=lambda fact: fact.split()[0]
    ):
        stems = itertools.groupby(
            same_predicate, key=lambda fact: fact.rsplit(" ", 1)[0]
        )
        groups = [(stem, list(facts)) for stem, facts in stems]
        rows.append(
            " ".join(
                f"{stem} ?)" if len(facts) > 2 and " " in stem else " ".join(facts)
                for stem, facts in groups
            )
        )
    return rows
