"""A domain's types, and which of its actions enable which, as SVG or HTML."""

import textwrap

from planproof.domains import Pack
from planproof.report.domain import diagram
from planproof.report.templating import templates_of
from planproof.verifier import Step
from planproof.verifier.analysis.enabling import EnablingGraph
from planproof.verifier.rendering import printable

MARK = "Drawn by planproof"
_TITLE_LETTER = 15
_MOST_LIT = 400
"""With more curves, nothing lights up under the pointer: the style sheet would outgrow
the picture."""


def domain_page(pack: Pack, suffix: str) -> str:
    """`suffix` is `.svg` or `.html`."""
    domain = pack.domain.with_triggers_as_actions()
    graph = EnablingGraph(domain)
    flow = diagram.flow(domain, graph)
    types = diagram.type_tree(pack.domain)
    width = max(flow.width, types.width, 560, _TITLE_LETTER * len(pack.name))
    remarks = []
    for label, names in (
        ("Only :init can give", graph.given),
        ("No action needs", graph.results),
    ):
        if names:
            remark = f"{label}: {', '.join(names)}"
            remarks += textwrap.wrap(remark, int(width / 7), max_lines=4)
    meanings = dict.fromkeys(domain.all_actions, "happens by itself")
    for name, action in pack.domain.all_actions.items():
        parameters = tuple(each.name for each in action.parameters)
        meanings[name] = pack.say_step(Step(name, parameters))
    values = {
        "pack": pack,
        "mark": MARK,
        "types": types,
        "flow": flow,
        "width": width,
        "remarks": remarks,
        "lights": len(flow.curves) <= _MOST_LIT,
        "size": diagram,
        "feeds": graph.feeds(),
        "meanings": meanings,
    }
    # XML has no way to write most control characters.
    templates = templates_of("domain")
    templates.finalize = lambda value: printable(value) if type(value) is str else value
    return templates.get_template(f"graph{suffix}").render(values)
