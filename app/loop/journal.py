"""Pass a run's events to its listeners and its folder, and count its model calls."""

import os
from collections.abc import Callable, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, Self

from planproof import events
from planproof.domains import Pack
from planproof.llm.model import Exchange, Usage
from planproof.methods.method import Method
from planproof.record.run_folder import RunFolder
from planproof.report import write_report


class Journal:
    """A context manager: however the run ends, its report is written."""

    def __init__(
        self,
        method: Method,
        pack: Pack,
        clock: Callable[[], float],
        out: str | PathLike[str] | None,
        listeners: Sequence[events.Listener],
    ) -> None:
        self._method = method
        self._listeners = list(listeners)
        self.folder: RunFolder | None = None
        if out is not None:
            self.folder = RunFolder(Path(out), pack, clock)
            self._listeners.insert(0, self.folder)
        self.usage = Usage()
        self.report: Path | None = None

    def __enter__(self) -> Self:
        for model in self._method.models.values():
            model.listeners.append(self._asked)
        return self

    def __exit__(self, *_: object) -> None:
        for model in self._method.models.values():
            model.listeners.remove(self._asked)
        if self.folder:
            self.report = write_report(self.folder.path)

    def start(
        self,
        command: events.Command,
        instruction: str,
        robot: str | None,
        camera: str,
        /,
        **settings: Any,
    ) -> None:
        method = self._method
        settings |= {
            "method": method.name,
            "repair": method.repairs,
            "checkers": method.own_checkers,
            "options": dict(method.options),
        }
        models = {role: model.describe() for role, model in method.models.items()}
        critic = method.critic.name if method.critic else None
        self.tell(
            events.Started(
                instruction,
                method.proposer.name,
                robot,
                camera,
                settings,
                command,
                critic,
                models,
                os.getcwd(),
            )
        )

    def tell(self, event: events.Event) -> None:
        for listener in self._listeners:
            listener(event)

    def _asked(self, exchange: Exchange) -> None:
        self.usage.count(exchange)
        self.tell(events.Asked(exchange))
