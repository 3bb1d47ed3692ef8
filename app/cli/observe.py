"""`planproof observe`: list the objects and facts that a camera shows."""

import itertools
import json
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from planproof.cli.scene_options import add_scene_options
from planproof.verifier import printable


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--camera", default="sim", help="sim (the default) or a frame folder")
    add_scene_options(parser)
    parser.add_argument("--instruction", default="", help="with --detector sam3, also look for its nouns")
    parser.add_argument(
        "--out", default=".", metavar="DIR", help="where the annotated picture goes (default: here)"
    )
    parser.add_argument("--json", action="store_true", help="print the objects and facts as JSON")


def execute(args: Namespace) -> int:
    from planproof.observing import observe
    from planproof.perception.picture import annotate

    look = observe(
        args.camera,
        scene=args.scene,
        state=args.state,
        seed=args.seed,
        domain=args.domain,
        detector=args.detector,
        instruction=args.instruction,
    )
    picture = _unused_name(Path(args.out))
    annotate(look.frames[0], look.scene).save(picture)
    seen = {
        **look.to_json(),
        "camera": args.camera,
        "detector": args.detector,
        "views": len(look.frames),
        "picture": str(picture),
    }
    print(json.dumps(seen) if args.json else "\n".join(map(printable, _lines(seen))))
    return 0


def _unused_name(folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    names = itertools.chain(
        ["observation.png"], (f"observation-{number}.png" for number in itertools.count(2))
    )
    return next(folder / name for name in names if not (folder / name).exists())


def _lines(seen: dict[str, Any]) -> list[str]:
    width = max([len("object"), *(len(thing["name"]) for thing in seen["objects"])])
    lines = [f"{'object':{width}}  size         x       y       z  where"]
    for thing in seen["objects"]:
        places = [f"{word} {thing[key]}" for word, key in (("on", "on"), ("in", "inside")) if thing[key]]
        where = ", ".join(places or ["on the table"]) + (" (hidden)" if thing["presence"] == "hidden" else "")
        position = " ".join(f"{value:7.3f}" for value in thing["position"])
        lines.append(f"{thing['name']:{width}}  {thing['size'] or '-':6} {position}  {where}")
    for title in ("facts", "unknown"):
        by_predicate = itertools.groupby(seen[title], key=lambda fact: fact.split()[0])
        rows = [f"  {' '.join(facts)}" for _, facts in by_predicate]
        lines += ["", f"{title}:", *rows] if rows else []
    lines += [f"no view shows the table at ({x:.2f}, {y:.2f})" for x, y in seen["blind_spots"]]
    source = "the simulated wrist camera" if seen["camera"] == "sim" else seen["camera"]
    source += "" if seen["detector"] == "built-in" else f" and {seen['detector']}"
    return [*lines, "", f"seen through {source}; picture: {seen['picture']}"]
