"""The options that choose a model and say how it is asked."""

import argparse
from dataclasses import replace
from typing import TYPE_CHECKING

from planproof.verifier import InputError

if TYPE_CHECKING:
    from planproof.llm.model import Model, Settings

# Each option's destination, and the setting that it gives.
SETTINGS = {
    "model_name": "name",
    "temperature": "temperature",
    "top_p": "top_p",
    "model_seed": "seed",
    "max_tokens": "max_tokens",
    "timeout": "timeout",
    "retries": "retries",
    "prompts": "prompts",
    "device": "device",
    "api_key_env": "api_key_env",
}
CRITIC = ("critic_model", "critic_model_name", "critic_api_key_env")


def add_model_options(
    parser: argparse.ArgumentParser, critic: bool = True, several: bool = False
) -> None:
    add = parser.add_argument_group("model").add_argument
    parser.set_defaults(**dict.fromkeys(CRITIC))
    action = "append" if several else "store"
    more = "; repeatable" if several else ""
    about = "an OpenAI-compatible base URL, or a Hugging Face name or folder"
    add("--model", action=action, metavar="URL|NAME", help=about + more)
    add(
        "--model-name",
        action=action,
        metavar="NAME",
        help=f"which of the server's models (default: its only one){more}",
    )
    add(
        "--temperature",
        type=float,
        metavar="T",
        help="from 0 to 2 (default: 0, or a hosted model's own)",
    )
    add(
        "--top-p",
        type=float,
        metavar="P",
        help="sample from this share of the probability",
    )
    add("--model-seed", type=int, metavar="N", help="the seed for sampling")
    add("--max-tokens", type=int, metavar="N", help="the longest reply (default: 4096)")
    add(
        "--timeout",
        type=float,
        metavar="SECONDS",
        help="for one attempt at a reply (default: 300)",
    )
    add(
        "--retries",
        type=int,
        metavar="N",
        help="further attempts if a server fails (default: 2)",
    )
    add(
        "--prompts",
        metavar="DIR",
        help="a folder whose files replace the built-in prompts of their names",
    )
    add(
        "--device",
        help="for a model in this process: cpu, cuda, cuda:1, mps (default: "
        "a GPU if any)",
    )
    key = "the variable with the key of the first server (default: PLANPROOF_API_KEY)"
    add("--api-key-env", action=action, metavar="VARIABLE", help=key + more)
    if not critic:
        return
    add("--critic-model", metavar="URL|NAME", help="another model for the critic")
    add(
        "--critic-model-name",
        metavar="NAME",
        help="which of the server's models is the critic",
    )
    add(
        "--critic-api-key-env",
        metavar="VARIABLE",
        help="the variable with the key of the critic's server",
    )


def settings_of(args: argparse.Namespace) -> "Settings":
    from planproof.llm.model import Settings

    given = {}
    for option, setting in SETTINGS.items():
        value = getattr(args, option)
        if value is not None:
            given[setting] = value
    return Settings(**given)


def _refuse_options_without_model(args: argparse.Namespace) -> None:
    for option in (*SETTINGS, *CRITIC):
        if option == "device" and getattr(args, "detector", None):
            # A detector runs on the device too.
            continue
        if getattr(args, option) is not None:
            message = f"--{option.replace('_', '-')} needs a model"
            fix = "add --model with a server's URL or a Hugging Face name"
            raise InputError.of("no-model", message, fix=fix)


def open_models(args: argparse.Namespace) -> "tuple[Model | None, Model | None]":
    """The planner's model, and the critic's if it has one of its own."""
    if args.model is None:
        _refuse_options_without_model(args)
        return None, None

    from planproof.llm.model import open_model, with_key_for

    settings = settings_of(args)
    if all(getattr(args, option) is None for option in CRITIC):
        return open_model(args.model, settings), None

    spec = args.model if args.critic_model is None else args.critic_model
    name = args.critic_model_name or None
    if name is None and spec == args.model:
        name = settings.name
    critic = with_key_for(spec, [args.model, spec], replace(settings, name=name))
    if args.critic_api_key_env is not None:
        critic = replace(critic, api_key_env=args.critic_api_key_env)
    planner = open_model(args.model, settings)
    if spec == args.model and critic == settings:
        return planner, None
    return planner, open_model(spec, critic)


def open_several(args: argparse.Namespace) -> "list[Model]":
    """One server may have several names.

    Otherwise each name and key goes with the `--model` in its place.
    """
    if args.model is None:
        _refuse_options_without_model(args)
        return []

    from planproof.llm.model import open_model, with_key_for

    specs = args.model
    names = args.model_name or [None] * len(specs)
    variables = args.api_key_env or []
    if len(specs) == 1:
        specs = specs * len(names)
    if len(specs) != len(names):
        raise InputError.of("usage", "give --model-name for every --model, or for none")
    if len(variables) not in (0, 1, len(specs)):
        fix = 'write --api-key-env "" for a server that takes no key'
        raise InputError.of(
            "usage",
            "give --api-key-env for every --model, or only for the first",
            fix=fix,
        )
    first = variables[0] if variables and variables[0] else None
    options = vars(args) | {"model_name": None, "api_key_env": first}
    shared = settings_of(argparse.Namespace(**options))
    models = []
    for index, (spec, name) in enumerate(zip(specs, names, strict=True)):
        settings = with_key_for(spec, specs, replace(shared, name=name))
        if len(variables) == len(specs):
            settings = replace(settings, api_key_env=variables[index] or None)
        models.append(open_model(spec, settings))
    return models
