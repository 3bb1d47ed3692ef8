"""From code to a plan: each call of a device's operation is a step, noted when the call returns.

So a method that first calls others, to meet its prerequisites, comes after them in the plan.
"""

import ast
import copy
from collections.abc import Mapping, Sequence
from typing import Any

from planproof.domains.thing_description.thing import (
    Call,
    Operation,
    Thing,
    python_name,
)
from planproof.llm.papers.coding.confinement import Caps, Stopped, parsed, run_confined

_NOTE = "_note_step"
ACTIONS_MODULE = "actions"


def definitions(code: str) -> str:
    """Without the example of use that models like to add, which would act on the device. Raises `Stopped`."""
    body = parsed(code).body
    classes = [
        index for index, node in enumerate(body) if isinstance(node, ast.ClassDef)
    ]
    if not classes:
        raise Stopped("syntax", "the reply defines no class")
    lines, helpers = (
        code.split("\n"),
        [node for node in body[classes[-1] :] if isinstance(node, ast.FunctionDef)],
    )
    return "\n".join(
        [*lines[: body[classes[-1]].end_lineno], *map(ast.unparse, helpers)]
    )


def trace_class(thing: Thing, definition: str, program: str, caps: Caps) -> list[Call]:
    """`definition` is a class with a method for each operation. Raises `Stopped`."""
    tree = ast.Module([*parsed(definition).body, *_started(parsed(program).body)], [])
    names = {_bare(each.name): each.name for each in thing.operations}
    for number, node in enumerate(
        [each for each in ast.walk(tree) if isinstance(each, ast.ClassDef)]
    ):
        methods = [
            each
            for each in node.body
            if isinstance(each, ast.FunctionDef) and not each.name.startswith("_")
        ]
        for method in methods:
            if (operation := names.get(_bare(method.name))) and method.args.args:
                node.body.append(
                    _wrapper(
                        method, operation, f"_{number}_{len(node.body)}_{method.name}"
                    )
                )
    return _trace(thing, tree, caps)


def trace_functions(thing: Thing, program: str, caps: Caps) -> list[Call]:
    """Each operation is a function, which the program may import from `actions`. Raises `Stopped`."""
    body = [
        node
        for node in parsed(program).body
        if not (isinstance(node, ast.ImportFrom) and node.module == ACTIONS_MODULE)
    ]
    stubs = "\n".join(
        f"def {each.name}(*args, **named):\n    {_NOTE}({each.name!r}, list(args), named)"
        for each in thing.operations
    )
    return _trace(
        thing, ast.Module([*ast.parse(stubs).body, *_started(body)], []), caps
    )


def read_calls(thing: Thing, texts: Sequence[str]) -> list[Call]:
    """Steps such as `brew('small')`, which are read and not run. Raises `Stopped`."""
    calls = []
    for text in texts:
        try:
            match parsed(text.strip()).body:
                case [ast.Expr(ast.Name(name))]:
                    calls.append(_call(thing, name, [], {}))
                case [ast.Expr(ast.Call(ast.Name(name), args, keywords))]:
                    named = {
                        str(each.arg): ast.literal_eval(each.value) for each in keywords
                    }
                    calls.append(
                        _call(thing, name, [*map(ast.literal_eval, args)], named)
                    )
                case _:
                    raise ValueError
        except (ValueError, TypeError):
            raise Stopped(
                "syntax", f"{text[:100]!r} is not a call with plain values"
            ) from None
    return calls


def _started(body: list[ast.stmt]) -> list[ast.stmt]:
    """A program that only defines functions means its last one to be called."""
    functions = [node for node in body if isinstance(node, ast.FunctionDef)]
    if functions and functions == body and not functions[-1].args.args:
        return [*body, *ast.parse(f"{functions[-1].name}()").body]
    return body


def _bare(name: str) -> str:
    return python_name(name).replace("_", "")


def _wrapper(method: ast.FunctionDef, operation: str, inner: str) -> ast.FunctionDef:
    """Takes the method's name and parameters, so that defaults show in the step."""
    arguments = method.args
    owner, *positional = (
        each.arg for each in (*arguments.posonlyargs, *arguments.args)
    )
    keywords = [each.arg for each in arguments.kwonlyargs]
    rest, more = (
        each.arg if each else None for each in (arguments.vararg, arguments.kwarg)
    )
    passed = [
        *positional,
        *[f"*{rest}"] * bool(rest),
        *(f"{name}={name}" for name in keywords),
        *[f"**{more}"] * bool(more),
    ]
    named = ", ".join(
        [
            *(f"{name!r}: {name}" for name in (*positional, *keywords)),
            *[f"**{more}"] * bool(more),
        ]
    )
    wrapper = copy.copy(method)
    wrapper.body = ast.parse(
        f"_step = {operation!r}, list({rest or '()'}), {{{named}}}\n"
        f"_result = {owner}.{inner}({', '.join(passed)})\n"
        f"{_NOTE}(*_step)\n"
        "return _result"
    ).body
    method.name = inner
    return wrapper


def _trace(thing: Thing, tree: ast.Module, caps: Caps) -> list[Call]:
    noted: list[tuple[Any, ...]] = []
    run_confined(tree, {_NOTE: lambda *step: noted.append(step)}, caps)
    calls = []
    for step in noted:
        match step:
            case (str(name), list(args), dict(named)):
                calls.append(_call(thing, name, args, named))
            case _:
                raise Stopped("forbidden", f"`{_NOTE}` is not the program's to call")
    return calls


def _call(
    thing: Thing, name: str, args: Sequence[Any], named: Mapping[Any, Any]
) -> Call:
    operation = next(
        (each for each in thing.operations if _bare(each.name) == _bare(name)), None
    )
    if operation is None:
        raise Stopped("exception", f"the device has no action '{name[:100]}'")
    return Call(
        operation.name,
        {
            key: value
            for key, value in _bound(operation, args, named).items()
            if value is not None
        },
    )


def _bound(
    operation: Operation, args: Sequence[Any], named: Mapping[Any, Any]
) -> dict[str, Any]:
    """By name where the names are the description's, and the rest in order. One dict may hold them all."""
    inputs = {_bare(field.name): field.name for field in operation.inputs}
    given = [*args, *named.values()]
    if (
        len(given) == 1
        and isinstance(given[0], dict)
        and given[0]
        and {_bare(str(k)) for k in given[0]} <= inputs.keys()
    ):
        args, named = (), given[0]
    values = {
        inputs[_bare(str(key))]: value
        for key, value in named.items()
        if _bare(str(key)) in inputs
    }
    others = [
        *args,
        *(value for key, value in named.items() if _bare(str(key)) not in inputs),
    ]
    free = [name for name in inputs.values() if name not in values]
    if any(value is not None for value in others[len(free) :]):
        raise Stopped(
            "exception",
            f"{operation.name} takes {', '.join(inputs.values()) or 'no input'}, and was given more",
        )
    values |= dict(zip(free, others, strict=False))
    return {name: values[name] for name in inputs.values() if name in values}
