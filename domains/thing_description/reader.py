"""Read a Thing Description or Thing Model, and keep what says how the device behaves.

Forms, links and security are dropped unread, so no address in a description is ever
contacted or stored.
"""

import json
import os
from collections.abc import Mapping
from typing import Any

from planproof.verifier import Finding, InputError, Position, read_text
from planproof.verifier.files.json_files import is_number, parse_json

_TELLTALE_KEYS = {"properties", "actions", "events", "@context"}
_LABELS = ("title", "description")
_TEXTS = (*_LABELS, "type", "unit")
_LIMITS = ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum")
_VALUES = (*_LIMITS, "enum", "const", "default", "required")
_TYPES = ("boolean", "integer", "number", "string", "object", "array", "null")
_DEEPEST = 6


def read_description(
    path: str | os.PathLike[str],
) -> tuple[dict[str, Any], list[Finding]]:
    """The description cut down, with a warning for each part that was left out."""
    name = os.fspath(path)
    data = parse_json(read_text(path), "bad-thing", name)
    if isinstance(data, list) and len(data) == 1:
        data = data[0]
    if not isinstance(data, dict) or not data.keys() & _TELLTALE_KEYS:
        fix = "give one JSON object with a title, and properties or actions"
        raise InputError.of(
            "bad-thing", "this is not a Thing Description", name, fix=fix
        )
    reader = _Reader(data, name)
    return reader.thing(), reader.warnings


class _Reader:
    def __init__(self, root: Mapping[str, Any], file: str) -> None:
        self._root = root
        self._file = file
        self.warnings: list[Finding] = []

    def thing(self) -> dict[str, Any]:
        self._warn_of_links()
        description = self._root.get("description")
        if not isinstance(description, str):
            description = ""
        properties = {
            key: self._schema(each, key)
            for key, each in self._members(self._root, "properties", "")
        }
        actions = {
            key: self._action(each, key)
            for key, each in self._members(self._root, "actions", "")
        }
        return {
            "title": self._title(),
            "description": description,
            "properties": properties,
            "actions": actions,
        }

    def _warn_of_links(self) -> None:
        links = self._root.get("links")
        if not isinstance(links, list):
            return
        for link in links:
            if isinstance(link, dict) and link.get("rel") in (
                "tm:extends",
                "tm:submodel",
            ):
                self._warn(
                    f"it takes parts from another model ({link['rel']}), "
                    "and no link is followed"
                )

    def _title(self) -> str:
        stem = os.path.basename(self._file).partition(".")[0]
        for title in (self._root.get("title"), self._root.get("name"), stem):
            if isinstance(title, str) and title.strip():
                return title
        return "thing"

    def _action(self, given: Any, where: str) -> dict[str, Any]:
        action = self._resolved(given, where)
        kept: dict[str, Any] = {
            key: action[key] for key in _LABELS if isinstance(action.get(key), str)
        }
        if action.get("input") is not None:
            kept["input"] = self._schema(action["input"], where)
        if variables := self._members(action, "uriVariables", where):
            kept["uriVariables"] = {
                key: self._schema(each, f"{where}.{key}") for key, each in variables
            }
        return kept

    def _schema(self, given: Any, where: str, depth: int = 0) -> dict[str, Any]:
        schema = self._resolved(given, where)
        kept: dict[str, Any] = {
            key: schema[key] for key in _TEXTS if isinstance(schema.get(key), str)
        }
        kept |= {key: schema[key] for key in _VALUES if key in schema}
        kept |= self._plainer(schema, where)
        # Early drafts said `writable`.
        if schema.get("readOnly") is True or schema.get("writable") is False:
            kept["readOnly"] = True
        if depth < _DEEPEST and (members := self._members(schema, "properties", where)):
            kept["properties"] = {
                key: self._schema(each, f"{where}.{key}", depth + 1)
                for key, each in members
            }
        return kept

    def _plainer(self, schema: Mapping[str, Any], where: str) -> dict[str, Any]:
        """The type and the range, where they are put in a roundabout way.

        What is lost draws a warning.
        """
        found: dict[str, Any] = {}
        listed = schema.get("type", [])
        written = listed if isinstance(listed, list) else [listed]
        types = [str(each).lower() for each in written]
        types = [each for each in types if each != "null"] or types
        if len(types) == 1 and types[0] in _TYPES:
            found["type"] = types[0]
        elif types:
            self._warn(f"'{where}' has the type {listed!r}, and is taken for text")
        options = schema.get("oneOf")
        if isinstance(options, list) and all(
            isinstance(each, dict) and "const" in each for each in options
        ):
            found["enum"] = [each["const"] for each in options]
        lost = [key for key in _LIMITS if key in schema and not is_number(schema[key])]
        lost += [key for key in ("multipleOf", "pattern") if key in schema]
        if "oneOf" in schema and "enum" not in found:
            lost.append("oneOf")
        for key in lost:
            self._warn(
                f"the '{key}' of '{where}' is left out: {json.dumps(schema[key])[:60]}"
            )
        return found

    def _members(
        self, holder: Mapping[str, Any], key: str, where: str
    ) -> list[tuple[str, Any]]:
        members = holder.get(key)
        if isinstance(members, dict):
            return list(members.items())
        if members and not where:
            raise InputError.of(
                "bad-thing",
                f"'{key}' must be an object, with an entry for each",
                self._file,
            )
        if members:
            self._warn(f"the '{key}' of '{where}' is not an object, and is left out")
        return []

    def _resolved(self, given: Any, where: str, depth: int = 0) -> Mapping[str, Any]:
        """A reference is followed only within the file."""
        if not isinstance(given, dict):
            self._warn(f"'{where}' is not described, and is taken for text")
            return {}
        if not isinstance(reference := given.get("tm:ref"), str):
            return given
        target = self._pointed_at(reference)
        if not isinstance(target, dict) or depth > _DEEPEST:
            self._warn(
                f"'{where}' refers to a part that is not in this file, "
                "and no link is followed"
            )
            return given
        return {**self._resolved(target, where, depth + 1), **given}

    def _pointed_at(self, reference: str) -> Any:
        """What a JSON Pointer such as `#/properties/on` names, or None."""
        if not reference.startswith("#/"):
            return None
        target: Any = self._root
        for key in reference.split("/")[1:]:
            if not isinstance(target, dict):
                return None
            target = target.get(key.replace("~1", "/").replace("~0", "~"))
        return target

    def _warn(self, message: str) -> None:
        self.warnings.append(
            Finding(
                "left-out", message, position=Position(self._file), severity="warning"
            )
        )
