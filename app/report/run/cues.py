"""What the player marks on its scrubber and says in its caption."""

from collections.abc import Sequence
from typing import Any

from planproof.report.run.timeline import TimelineEntry


def cues_of(entries: Sequence[TimelineEntry]) -> list[dict[str, Any]]:
    """Each cue has a `kind` (look, action, failure, fault or end), a `start`, an `end`
    and a `text`."""
    cues = []
    idle_since = 0.0
    for entry in entries:
        event = entry.event
        cue = {"anchor": entry.anchor, "start": entry.start, "end": event["time"]}
        match entry.kind:
            case "looked":
                # A look is recorded when it ends; the arm has been looking since it
                # last did anything else.
                cue |= {
                    "kind": "look",
                    "start": idle_since,
                    "text": f"Look {event['number']}",
                }
            case "acted":
                cue |= {
                    "kind": "action",
                    "text": f"Action {event['number']}: {event['english']}",
                }
                if entry.is_setback:
                    cue |= {
                        "kind": "failure",
                        "text": f"{cue['text']} ({event['outcome']})",
                    }
            case "disturbed":
                cue |= {
                    "kind": "fault",
                    "fault": event["kind"],
                    "text": f"Injected: {event['description']}",
                }
            case "finished":
                cue |= {
                    "kind": "end",
                    "text": f"{event['outcome'].capitalize()}: {event['reason']}",
                }
            case _:
                continue
        cues.append(cue)
        if entry.kind != "disturbed":
            idle_since = event["time"]
    return cues
