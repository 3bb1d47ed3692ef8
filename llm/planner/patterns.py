"""Regular expressions for a task's well-typed facts and steps, to constrain decoding.

They keep to what vLLM, llama.cpp and llguidance all accept: groups, alternatives,
classes and counts.
"""

import re
from collections.abc import Iterable, Iterator, Sequence

from planproof.llm.backend import Schema
from planproof.llm.planner.form import Form
from planproof.llm.replies.schemas import array, text
from planproof.verifier import Parameter, Signature

NAME = "[a-z][a-z0-9_-]{0,39}"
NUMBER = r"-?[0-9]{1,6}(\.[0-9]{1,4})?"
VARIABLE = "?x"
_MOST_NAMES = 80
"""Beyond this, listing the names costs a grammar engine more than it saves."""


def escaped(literal: str) -> str:
    """`re.escape` also escapes hyphens, which llama.cpp refuses."""
    return re.sub(r"[.^$*+?()\[\]{}|\\]", r"\\\g<0>", literal)


def either(options: Iterable[str]) -> str:
    return f"({'|'.join(options)})"


def matching(options: Iterable[str]) -> Schema:
    return {"type": "string", "pattern": f"^{either(options)}$"}


def list_matching(
    options: Sequence[str], least: int = 0, most: int | None = None
) -> Schema:
    if not options:
        return array(text(), most=0)
    return array(matching(options), least, most)


def names_for(form: Form, parameter: Parameter) -> list[str]:
    fits = form.task.pack.domain.fits
    return [name for name, kind in form.objects.items() if fits(kind, parameter)]


def calls(form: Form, signatures: Iterable[Signature]) -> list[str]:
    """`(name argument ...)`, for each signature that some objects fit."""
    found = []
    for name, parameters in signatures:
        if call := _call(name, _slots(form, parameters)):
            found.append(call)
    return found


def calls_about(
    form: Form, signatures: Iterable[Signature], kind: str
) -> Iterator[str]:
    """Those that have the variable, of this type, in one place."""
    for name, parameters in signatures:
        slots = _slots(form, parameters)
        for index, parameter in enumerate(parameters):
            if not form.task.pack.domain.fits(kind, parameter):
                continue
            with_variable = list(slots)
            with_variable[index] = escaped(VARIABLE)
            if call := _call(name, with_variable):
                yield call


def signed(options: Iterable[str]) -> list[str]:
    atoms = list(options)
    if not atoms:
        return []
    return [either(atoms), rf"\(not {either(atoms)}\)"]


def _slots(form: Form, parameters: Sequence[Parameter]) -> list[str]:
    return [_slot(form, parameter) for parameter in parameters]


def _slot(form: Form, parameter: Parameter) -> str:
    """Empty if no object fits."""
    names = names_for(form, parameter)
    if form.names_freely or len(names) > _MOST_NAMES:
        return NAME
    if not names:
        return ""
    return either(map(escaped, names))


def _call(name: str, slots: Sequence[str]) -> str | None:
    if not all(slots):
        return None
    return rf"\({' '.join([escaped(name), *slots])}\)"
