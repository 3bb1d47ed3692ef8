"""From code to a plan: each call of a device's operation is a step, noted when the call
returns.

So a method that first calls others, to meet its prerequisites, comes after them in the
plan.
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
    """Without the example of use that models like to add, which would act on the
    device. Raises `Stopped`.
    """
    body = parsed(code).body
    classes = [
        index for index, node in enumerate(body) if isinstance(node, ast.ClassDef)
    ]
    if not classes:
        raise Stopped("syntax", "the reply defines no class")
    last = classes[-1]
    lines = code.split("\n")[: body[last].end_lineno]
    helpers = [node for node in body[last:] if isinstance(node, ast.FunctionDef)]
    return "\n".join([*lines, *map(ast.unparse, helpers)])


def trace_class(thing: Thing, definition: str, program: str, caps: Caps) -> list[Call]:
    """`definition` is a class with a method for each operation. Raises `Stopped`."""
    tree = ast.Module([*parsed(definition).body, *_started(parsed(program).body)], [])
    names = {_bare(each.name): each.name for each in thing.operations}
    classes = [node for node in ast.walk(tree) if isinstance(node, ast.ClassDef)]
    for number, node in enumerate(classes):
        methods = [each for each in node.body if isinstance(each, ast.FunctionDef)]
        for method in methods:
            operation = names.get(_bare(method.name))
            if operation and method.args.args and not method.name.startswith("_"):
                inner = f"_{number}_{len(node.body)}_{method.name}"
                node.body.append(_wrapper(method, operation, inner))
    return _trace(thing, tree, caps)


def trace_functions(thing: Thing, program: str, caps: Caps) -> list[Call]:
    """Each operation is a function, which the program may import from `actions`.

    Raises `Stopped`.
    """
    body = [node for node in parsed(program).body if not _imports_actions(node)]
    stubs = "\n".join(
        f"def {each.name}(*args, **named):\n"
        f"    {_NOTE}({each.name!r}, list(args), named)"
        for each in thing.operations
    )
    tree = ast.Module([*ast.parse(stubs).body, *_started(body)], [])
    return _trace(thing, tree, caps)


def _imports_actions(node: ast.stmt) -> bool:
    return isinstance(node, ast.ImportFrom) and node.module == ACTIONS_MODULE


def read_calls(thing: Thing, texts: Sequence[str]) -> list[Call]:
    """Steps such as `brew('small')`, which are read and not run. Raises `Stopped`."""
    calls = []
    for text in texts:
        try:
            calls.append(_read_call(thing, text))
        except (ValueError, TypeError):
            reason = f"{text[:100]!r} is not a call with plain values"
            raise Stopped("syntax", reason) from None
    return calls


def _read_call(thing: Thing, text: str) -> Call:
    match parsed(text.strip()).body:
        case [ast.Expr(ast.Name(name))]:
            return _call(thing, name, [], {})
        case [ast.Expr(ast.Call(ast.Name(name), args, keywords))]:
            named = {str(each.arg): ast.literal_eval(each.value) for each in keywords}
            return _call(thing, name, list(map(ast.literal_eval, args)), named)
    raise ValueError("it is not a call")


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
    parameters = [each.arg for each in (*arguments.posonlyargs, *arguments.args)]
    owner, *positional = parameters
    # The source of the call to the method, and of the step that is noted.
    passed = list(positional)
    named = [f"{name!r}: {name}" for name in positional]
    unnamed = "()"
    if arguments.vararg:
        unnamed = arguments.vararg.arg
        passed.append(f"*{unnamed}")
    for keyword in arguments.kwonlyargs:
        passed.append(f"{keyword.arg}={keyword.arg}")
        named.append(f"{keyword.arg!r}: {keyword.arg}")
    if arguments.kwarg:
        passed.append(f"**{arguments.kwarg.arg}")
        named.append(f"**{arguments.kwarg.arg}")
    wrapper = copy.copy(method)
    wrapper.body = ast.parse(
        f"_step = {operation!r}, list({unnamed}), {{{', '.join(named)}}}\n"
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
    operation = _operation_named(thing, name)
    values = _bound(operation, args, named)
    given = {key: value for key, value in values.items() if value is not None}
    return Call(operation.name, given)


def _operation_named(thing: Thing, name: str) -> Operation:
    for operation in thing.operations:
        if _bare(operation.name) == _bare(name):
            return operation
    raise Stopped("exception", f"the device has no action '{name[:100]}'")


def _bound(
    operation: Operation, args: Sequence[Any], named: Mapping[Any, Any]
) -> dict[str, Any]:
    """By name where the names are the description's, and the rest in order.

    One dict may hold them all.
    """
    inputs = {_bare(field.name): field.name for field in operation.inputs}
    given = [*args, *named.values()]
    if len(given) == 1 and isinstance(given[0], dict):
        keys = {_bare(str(key)) for key in given[0]}
        if keys and keys <= inputs.keys():
            args, named = (), given[0]
    values = {}
    others = list(args)
    for key, value in named.items():
        bare = _bare(str(key))
        if bare in inputs:
            values[inputs[bare]] = value
        else:
            others.append(value)
    free = [name for name in inputs.values() if name not in values]
    if any(value is not None for value in others[len(free) :]):
        takes = ", ".join(inputs.values()) or "no input"
        reason = f"{operation.name} takes {takes}, and was given more"
        raise Stopped("exception", reason)
    values |= dict(zip(free, others, strict=False))
    return {name: values[name] for name in inputs.values() if name in values}
