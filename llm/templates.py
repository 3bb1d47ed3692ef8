"""The prompts: the templates in `prompts/`, and a user's own in their place."""

import os
import traceback
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from jinja2 import (
    FunctionLoader,
    StrictUndefined,
    TemplateNotFound,
    TemplateSyntaxError,
)
from jinja2.sandbox import ImmutableSandboxedEnvironment

from planproof.verifier import InputError, read_text
from planproof.verifier.finding import did_you_mean

BUILT_IN = Path(__file__).parent / "prompts"


def read_prompts(folder: str | os.PathLike[str]) -> dict[str, str]:
    """The texts by file name.

    A file that would replace nothing is refused, since it would go unnoticed.
    """
    ours = [file.name for file in BUILT_IN.glob("*.txt")]
    fix = f"copy the prompts to change from {BUILT_IN}"
    try:
        files = sorted(filter(_is_meant, Path(folder).iterdir()))
    except OSError as error:
        message = f"cannot read this folder of prompts: {error.strerror}"
        raise InputError.of("bad-prompt", message, folder, fix=fix) from None
    if not files:
        raise InputError.of(
            "bad-prompt", "this folder holds no prompts", folder, fix=fix
        )
    for file in files:
        if file.name not in ours:
            fix = did_you_mean(file.name, ours, "prompts")
            raise InputError.of(
                "bad-prompt", "no built-in prompt has this name", file, fix=fix
            )
    return {file.name: read_text(file) for file in files}


def _is_meant(file: Path) -> bool:
    """Editors and file managers leave hidden files and backups."""
    return not (file.name.startswith(".") or file.name.endswith("~"))


class Templates:
    """Sandboxed, because a run folder from someone else brings its prompts along."""

    def __init__(
        self, own: Mapping[str, str], folder: str | os.PathLike[str] | None = None
    ) -> None:
        self.own = dict(own)
        self._paths = {name: os.path.join(folder or "", name) for name in own}
        self._environment = ImmutableSandboxedEnvironment(
            loader=FunctionLoader(self._load),
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        for name in own:
            try:
                self._environment.get_template(name)
            except TemplateSyntaxError as error:
                message = f"this prompt is not a Jinja template: {error.message}"
                raise InputError.of(
                    "bad-prompt", message, self._paths[name], error.lineno
                ) from None

    def _load(self, name: str) -> tuple[str, str, None] | None:
        if name in self.own:
            return self.own[name], self._paths[name], None
        ours = {file.name: file for file in BUILT_IN.glob("*.txt")}
        if name not in ours:
            return None
        return ours[name].read_text(encoding="utf-8"), str(ours[name]), None

    def render(self, name: str, values: Mapping[str, Any]) -> str:
        file_name = name.removesuffix(".txt") + ".txt"
        try:
            return self._environment.get_template(file_name).render(values)
        except Exception as error:
            # A template can raise anything. Jinja puts its lines into the traceback.
            frames = traceback.extract_tb(error.__traceback__)
            theirs = [
                frame for frame in frames if frame.filename in self._paths.values()
            ]
            if not theirs:
                raise
            reason = str(error)
            if isinstance(error, TemplateNotFound):
                reason = f"there is no prompt '{error.name}'"
            fix = None
            if values:
                fix = f"its values are {', '.join(sorted(values))}"
            raise InputError.of(
                "bad-prompt",
                f"this prompt cannot be filled in: {reason}",
                theirs[-1].filename,
                theirs[-1].lineno,
                fix=fix,
            ) from None
