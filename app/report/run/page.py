"""Fill the templates of a run's page."""

import base64
import hashlib

from markupsafe import Markup

from planproof.record.reading import RunRecord
from planproof.report.run.aftermath import aftermath
from planproof.report.run.changes import place
from planproof.report.run.checks import disagreement, distrust, overruled, usage_of
from planproof.report.run.cues import cues_of
from planproof.report.run.pictures import annotated_pictures, drawings, further_views
from planproof.report.run.timeline import cycles_of, entries_of
from planproof.report.templating import asset, templates_of

SCRIPTS = ("geometry.js", "tracks.js", "stage.js", "player.js", "page.js")


def run_page(record: RunRecord) -> str:
    entries = entries_of(record.events)
    script = "\n".join(['"use strict";', *map(asset, SCRIPTS)])
    templates = templates_of("run")
    templates.filters.update(place=place, clock=_clock)
    templates.globals.update(disagreement=disagreement, overruled=overruled)
    return templates.get_template("report.html").render(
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
        repairs=sum(
            bool(each.get("is_repair") and each["passed"])
            for each in record.all("proposed")
        ),
        views=further_views(record),
        motion=record.motion(),
        cues=cues_of(entries),
        style=asset("report.css"),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _settings(record: RunRecord) -> dict[str, str]:
    """Those worth a glance, as text."""
    settings = dict(record.events[0].get("settings") or {})
    if isinstance(settings.get("options"), dict):
        options = settings.pop("options")
        settings |= options
        settings["validator"] = None if options.get("validator", True) else "off"
    if isinstance(settings.get("disturb"), list):
        settings["disturb"] = _disturbances(record, settings["disturb"])
    shown = {}
    for name, value in settings.items():
        if value in ([], None) or name == "repair":
            continue
        if isinstance(value, list):
            value = ", ".join(map(str, value))
        shown[name.replace("_", " ")] = str(value)
    return shown


def _disturbances(record: RunRecord, asked: list[str]) -> list[str]:
    fired = [event["kind"] for event in record.all("disturbed")]
    return [kind if kind in fired else f"{kind} (not injected)" for kind in asked]


def _clock(seconds: float) -> str:
    minutes, tenths = divmod(round(seconds * 10), 600)
    return f"{minutes}:{tenths / 10:04.1f}"
