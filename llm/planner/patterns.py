"""Regular expressions for the well-typed facts and steps of a task, for constrained decoding.

They keep to what vLLM, llama.cpp and llguidance all accept: groups, alternatives, classes and counts.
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
    return array(matching(options), least, most) if options else array(text(), most=0)


def names_for(form: Form, parameter: Parameter) -> list[str]:
    fits = form.task.pack.domain.fits
    return [name for name, kind in form.objects.items() if fits(kind, parameter)]


def calls(form: Form, signatures: Iterable[Signature]) -> list[str]:
    """`(name argument ...)`, for each signature that some objects fit."""
    return [
        call
        for each in signatures
        if (call := _call(each.name, _slots(form, each.parameters)))
    ]


def calls_about(
    form: Form, signatures: Iterable[Signature], kind: str
) -> Iterator[str]:
    """Those that have the variable, of this type, in one place."""
    for name, parameters in signatures:
        slots = _slots(form, parameters)
        for index, parameter in enumerate(parameters):
            if form.task.pack.domain.fits(kind, parameter) and (
                call := _call(
                    name, [*slots[:index], escaped(VARIABLE), *slots[index + 1 :]]
                )
            ):
                yield call


def signed(options: Iterable[str]) -> list[str]:
    atoms = list(options)
    return [either(atoms), rf"\(not {either(atoms)}\)"] if atoms else []


def _slots(form: Form, parameters: Sequence[Parameter]) -> list[str]:
    choices = [names_for(form, parameter) for parameter in parameters]
    return [
        NAME
        if form.names_freely or len(names) > _MOST_NAMES
        else either(map(escaped, names))
        if names
        else ""
        for names in choices
    ]


def _call(name: str, slots: Sequence[str]) -> str | None:
    return rf"\({' '.join([escaped(name), *slots])}\)" if all(slots) else None
