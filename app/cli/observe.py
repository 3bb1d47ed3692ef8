"""`planproof observe`: list the objects and facts that a camera shows."""

import itertools
import json
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from planproof.cli.options.cell import CAMERAS, add_cell_options
from planproof.cli.options.scene import add_scene_options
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
    camera = _camera(args)
    look = observe(
        camera,
        scene=args.scene,
        state=args.state,
        seed=args.seed,
        domain=args.domain,
        detector=args.detector,
        instruction=args.instruction,
        find=args.find,
        cell=args.cell,
        robot=args.robot,
        move=args.move,
        yes=args.yes,
        device=args.device,
        given=args.given,
    )
    if args.save:
        save_views(look.frames, Path(args.save))
    if look.unplaced:
        guess = (
            "x and y are measured from the picture's middle, and are not the robot's"
        )
        print(
            "warning: the camera's pose is a guess, fitted to the table, "
            f"as {look.unplaced}; {guess}",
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
    if args.json:
        print(json.dumps(seen))
    else:
        print("\n".join(map(printable, _lines(seen))))
    return 0


def _camera(args: Namespace) -> str | None:
    """None stands for the cell's camera."""
    if args.camera:
        return str(args.camera)
    if args.cell or args.move or args.robot not in (None, "sim"):
        return None
    return "sim"


def _unused_name(folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / "observation.png"
    number = 1
    while path.exists():
        number += 1
        path = folder / f"observation-{number}.png"
    return path


def _lines(seen: dict[str, Any]) -> list[str]:
    lines = _object_table(seen["objects"])
    by_predicate = itertools.groupby(seen["facts"], key=_predicate)
    lines += _section("facts", [" ".join(facts) for _, facts in by_predicate])
    lines += _section("unknown", _briefly(seen["unknown"]))
    if seen["blind_spots"]:
        spots = " ".join(f"({x:.2f}, {y:.2f})" for x, y in seen["blind_spots"])
        lines += ["", f"no view shows the table at {spots}"]
    if "found" in seen:
        lines += ["", "found:"]
        for phrase, names in seen["found"].items():
            lines.append(f"  {phrase}: {', '.join(names) or 'none for sure'}")
    source = "the simulated wrist camera" if seen["camera"] == "sim" else seen["camera"]
    if seen["detector"] != "built-in":
        source += f" and {seen['detector']}"
    return [*lines, "", f"seen through {source}; picture: {seen['picture']}"]


def _object_table(objects: list[dict[str, Any]]) -> list[str]:
    names = [thing["name"] for thing in objects]
    width = max(map(len, ["object", *names]))
    lines = [f"{'object':{width}}  size         x       y       z  where"]
    for thing in objects:
        size = thing["size"] or "-"
        position = " ".join(f"{value:7.3f}" for value in thing["position"])
        line = f"{thing['name']:{width}}  {size:6} {position}  {_where(thing)}"
        if thing["scores"]:
            line += f"  [{_scores(thing)}]"
        lines.append(line)
    return lines


def _where(thing: dict[str, Any]) -> str:
    if thing["presence"] == "held":
        return "in the hand"
    places = []
    if thing["on"]:
        places.append(f"on {thing['on']}")
    if thing["inside"]:
        places.append(f"in {thing['inside']}")
    where = ", ".join(places) or "on the table"
    if thing["presence"] == "hidden":
        where += " (hidden)"
    return where


def _scores(thing: dict[str, Any]) -> str:
    scores = []
    for name, score in thing["scores"].items():
        mark = "?" if name in thing["doubtful"] else ""
        scores.append(f"{name}{mark} {score:.2f}")
    return ", ".join(scores)


def _section(title: str, rows: list[str]) -> list[str]:
    if not rows:
        return []
    return ["", f"{title}:", *(f"  {row}" for row in rows)]


def _briefly(unknown: list[str]) -> list[str]:
    """A row for each predicate.

    Facts that differ only in their last argument are shown as one, with `?`.
    """
    rows = []
    for _, same_predicate in itertools.groupby(unknown, key=_predicate):
        shown = []
        for stem, same_stem in itertools.groupby(same_predicate, key=_stem):
            facts = list(same_stem)
            if len(facts) > 2 and " " in stem:
                shown.append(f"{stem} ?)")
            else:
                shown += facts
        rows.append(" ".join(shown))
    return rows


def _predicate(fact: str) -> str:
    return fact.split()[0]


def _stem(fact: str) -> str:
    """All but the last argument."""
    return fact.rsplit(" ", 1)[0]
