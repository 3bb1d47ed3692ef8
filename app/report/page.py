"""Fill the templates, and write the page."""

import base64
import hashlib
from functools import cache
from importlib.resources import files
from pathlib import Path

from jinja2 import Environment, PackageLoader
from markupsafe import Markup

from planproof.report.aftermath import aftermath
from planproof.report.changes import place
from planproof.report.checks import disagreement, distrust, overruled, usage_of
from planproof.report.cues import cues_of
from planproof.report.pictures import annotated_pictures, drawings, further_views
from planproof.report.record import Record, read_record
from planproof.report.timeline import cycles_of, entries_of
from planproof.verifier.files import write_whole
from planproof.verifier.finding import counted

SCRIPTS = ("geometry.js", "tracks.js", "stage.js", "player.js", "page.js")


def write_report(folder: Path) -> Path:
    """Write `report.html` into a run folder, whole or not at all. Raises `InputError` if it is not one."""
    write_whole(folder / "report.html", _render(read_record(folder)))
    return folder / "report.html"


def _render(record: Record) -> str:
    entries = entries_of(record.events)
    script = "\n".join(['"use strict";', *map(_asset, SCRIPTS)])
    template = _templates().get_template("report.html")
    return template.render(
        record=record,
        started=record.events[0],
        settings=_settings(record),
        goal=record.last("goal-frozen"),
        finished=record.last("finished"),
        aftermath=aftermath(record),
        distrust=distrust(record),
        cycles=cycles_of(entries),
        setbacks=[entry for entry in entries if entry.is_setback],
        pictures=annotated_pictures(record),
        drawings=drawings(record),
        usage=usage_of(record),
        repairs=sum(bool(each.get("is_repair") and each["passed"]) for each in record.all("proposed")),
        views=further_views(record),
        motion=record.motion(),
        cues=cues_of(entries),
        style=Markup(_asset("report.css")),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _settings(record: Record) -> dict[str, str]:
    """Those worth a glance, as text."""
    settings = dict(record.events[0].get("settings") or {})
    if isinstance(settings.get("options"), dict):
        options = settings.pop("options")
        settings |= options | {"validator": None if options.get("validator", True) else "off"}
    if isinstance(asked := settings.get("disturb"), list):
        fired = [event["kind"] for event in record.all("disturbed")]
        settings["disturb"] = [kind if kind in fired else f"{kind} (not injected)" for kind in asked]
    return {
        name.replace("_", " "): ", ".join(map(str, value)) if isinstance(value, list) else str(value)
        for name, value in settings.items()
        if value not in ([], None) and name != "repair"
    }


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("planproof.report"), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    templates.filters.update(counted=counted, place=place, clock=_clock)
    templates.globals.update(disagreement=disagreement, overruled=overruled)
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return templates


def _asset(name: str) -> str:
    return (files("planproof.report") / "assets" / name).read_text(encoding="utf-8")


def _clock(seconds: float) -> str:
    minutes, tenths = divmod(round(seconds * 10), 600)
    return f"{minutes}:{tenths / 10:04.1f}"
