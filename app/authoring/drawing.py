"""A domain's types and the feeding of its actions, as an SVG picture or an HTML page."""

import os
import re
import textwrap
from pathlib import Path

from jinja2 import Environment, PackageLoader

from planproof.authoring import diagram
from planproof.authoring.feeding import Feeding
from planproof.authoring.starting import pddl_name
from planproof.domains import load_pack
from planproof.verifier import InputError, Step
from planproof.verifier.files import check_ours, write_whole
from planproof.verifier.rendering import printable

FORMATS = (".svg", ".html")
_MARK = "Drawn by planproof"
_MOST_LIT = 400
"""With more curves, nothing lights up under the pointer: the style sheet would outgrow the picture."""


def draw_domain(domain: str | os.PathLike[str], out: str | os.PathLike[str] = ".") -> list[Path]:
    """`out` is an .svg or .html file, or a folder for both. Only an earlier drawing is ever replaced."""
    pack, out = load_pack(domain), Path(out)
    if re.fullmatch(r"\.(png|pdf|jpe?g|dot|gv|htm)", out.suffix.lower()) and not out.is_dir():
        raise InputError.of(
            "bad-option", f"a graph cannot be written as {out.suffix}", fix="use .svg or .html"
        )
    is_file = out.suffix.lower() in FORMATS and not out.is_dir()
    targets = [out] if is_file else [out / f"{pddl_name(pack.name)}{suffix}" for suffix in FORMATS]
    for target in targets:
        check_ours(target, _MARK)
    feeding = Feeding(pack.domain)
    flow, types = diagram.flow(pack.domain, feeding), diagram.type_tree(pack.domain)
    width = max(flow.width, types.width, 560)
    remarks = [
        line
        for label, names in (("Only :init can give", feeding.given), ("No action needs", feeding.results))
        for line in textwrap.wrap(f"{label}: {', '.join(names)}" * bool(names), int(width / 7), max_lines=4)
    ]
    values = {
        "pack": pack,
        "mark": _MARK,
        "types": types,
        "flow": flow,
        "width": width,
        "remarks": remarks,
        "lights": len(flow.curves) <= _MOST_LIT,
        "size": diagram,
        "feeds": feeding.feeds(),
        "meanings": {
            name: pack.say_step(Step(name, tuple(each.name for each in action.parameters)))
            for name, action in pack.domain.all_actions.items()
        },
    }
    # XML has no way to write most control characters.
    templates = Environment(
        loader=PackageLoader("planproof.authoring"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    for target in targets:
        write_whole(target, templates.get_template(f"graph{target.suffix.lower()}").render(values))
    return targets
