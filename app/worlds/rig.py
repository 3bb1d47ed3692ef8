"""Set up a run on a problem file."""

from dataclasses import dataclass
from os import PathLike, fspath
from typing import Any

from planproof.domains import Pack
from planproof.loop.rigs import SimOptions
from planproof.loop.situations import problem_for
from planproof.verifier import InputError
from planproof.worlds.site import WorldSite, check_runnable
from planproof.worlds.symbolic import SymbolicWorld
from planproof.worlds.world import UsersWorld, World


@dataclass(frozen=True)
class WorldRig:
    """What `rigs.Rig` is for an arm."""

    world: World
    site: WorldSite
    settings: dict[str, Any]
    simulation = None
    question = "Carry it out?"

    @property
    def names(self) -> tuple[str, str]:
        return self.world.name, "read from the world after each step"

    @property
    def is_harmless(self) -> bool:
        return self.world.simulated

    @property
    def disturbances(self) -> SymbolicWorld | None:
        return self.world if isinstance(self.world, SymbolicWorld) else None

    def clock(self) -> float:
        return self.world.clock()


def world_rig(
    pack: Pack, file: str | PathLike[str], given: object, sim: SimOptions, fail_rate: float
) -> WorldRig:
    problem = problem_for(pack, file)
    check_runnable(pack, problem)
    settings: dict[str, Any] = {"problem": fspath(file)}
    world: World
    if given is None:
        world = SymbolicWorld(pack, problem, sim.seed, sim.disturb, fail_rate)
        settings |= {"seed": sim.seed, "disturb": [*sim.disturb], "fail_rate": float(fail_rate)}
    elif sim.disturb or sim.seed or fail_rate:
        message = "--disturb, --seed and --fail-rate are only for the symbolic world"
        raise InputError.of("bad-option", message, fix="leave them out, or --world")
    else:
        world = UsersWorld(given, pack, problem)
        settings["world"] = given if isinstance(given, str) else world.name
    return WorldRig(world, WorldSite(world, pack, problem), settings)
