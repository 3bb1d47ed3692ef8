"""A domain's types, and which of its actions enable which, as an SVG picture or an HTML page."""

import textwrap

from planproof.domains import Pack
from planproof.report.domain import diagram
from planproof.report.templating import templates_of
from planproof.verifier import Step
from planproof.verifier.analysis.enabling import EnablingGraph
from planproof.verifier.rendering import printable

MARK = "Drawn by planproof"
_MOST_LIT = 400
"""With more curves, nothing lights up under the pointer: the style sheet would outgrow the picture."""


def domain_page(pack: Pack, suffix: str) -> str:
    """`suffix` is `.svg` or `.html`."""
    feeding = EnablingGraph(pack.domain)
    flow, types = diagram.flow(pack.domain, feeding), diagram.type_tree(pack.domain)
    width = max(flow.width, types.width, 560)
    remarks = [
        line
        for label, names in (
            ("Only :init can give", feeding.given),
            ("No action needs", feeding.results),
        )
        for line in textwrap.wrap(
            f"{label}: {', '.join(names)}" * bool(names), int(width / 7), max_lines=4
        )
    ]
    values = {
        "pack": pack,
        "mark": MARK,
        "types": types,
        "flow": flow,
        "width": width,
        "remarks": remarks,
        "lights": len(flow.curves) <= _MOST_LIT,
        "size": diagram,
        "feeds": feeding.feeds(),
        "meanings": {
            name: pack.say_step(
                Step(name, tuple(each.name for each in action.parameters))
            )
            for name, action in pack.domain.all_actions.items()
        },
    }
    # XML has no way to write most control characters.
    templates = templates_of("domain")
    templates.finalize = lambda value: printable(value) if type(value) is str else value
    return templates.get_template(f"graph{suffix}").render(values)
