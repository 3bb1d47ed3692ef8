"""Seeded disturbances. Each waits for its moment in the physics, and fires once."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from planproof.domains.words import with_article
from planproof.robot.disturbance import Fault
from planproof.robot.sim.prop import Prop
from planproof.robot.sim.scenes import on_the_table
from planproof.robot.sim.world import PhysicsWorld, TrueObject

LIFTED = 0.08
"""An object whose centre is higher than this is being carried."""
KNOCK_FORCE, KNOCK_SECONDS = 110.0, 0.06
SLIP_SECONDS = 0.2


class Disturbances:
    """Each kind strikes during one of the arm's first `moves` carries."""

    def __init__(
        self,
        world: PhysicsWorld,
        kinds: Sequence[str],
        moves: int,
        random: np.random.Generator,
    ) -> None:
        self.fired: list[Fault] = []
        self.listeners: list[Callable[[Fault], None]] = []
        self._world = world
        self._random = random
        self._due = {
            kind: (int(random.integers(max(moves, 1))) + 1, random.uniform(0.05, 0.9))
            for kind in kinds
        }
        self._carried: int | None = None
        self._carries = 0
        self._last_carried = 0
        self._since = 0.0
        self._undo: list[tuple[float, Callable[[], None]]] = []
        if kinds:
            world.watchers.append(self._watch)

    def strike_early(self) -> None:
        """At the first carry: for a task that may need no second one."""
        self._due = {kind: (1, delay) for kind, (_, delay) in self._due.items()}

    def _watch(self) -> None:
        now = self._world.time
        while self._undo and self._undo[0][0] <= now:
            _, undo = self._undo.pop(0)
            undo()
        if not self._due or self._undo or round(now * 100) % 5:
            return
        self._follow_the_hand(now)
        for kind, (carry, delay) in self._due.items():
            if self._carries < carry:
                continue
            if description := self._strike(kind, now - self._since, delay):
                del self._due[kind]
                self.fired.append(Fault(kind, now, description))
                for listener in self.listeners:
                    listener(self.fired[-1])
                return

    def _follow_the_hand(self, now: float) -> None:
        held = self._world.gripped()
        if held is None and self._carried is not None:
            self._carried = None
            self._since = now
        elif (
            held is not None
            and self._carried is None
            and self._world.truth()[held].position[2] > LIFTED
        ):
            self._carried = self._last_carried = held
            self._since = now
            self._carries += 1

    def _strike(self, kind: str, waited: float, delay: float) -> str | None:
        if kind == "tamper":
            # A person reaches in once the hand has let go and is out of the way.
            if self._carried is None and waited > 1.0:
                return self._tamper()
            return None
        if self._carried is None or waited < delay:
            return None
        if kind == "slip":
            return self._slip(self._carried)
        return self._knock()

    def _slip(self, index: int) -> str:
        data = self._world.data
        squeeze = data.ctrl[7:9].copy()
        data.ctrl[7:9] = data.qpos[7:9] + 0.003
        self._after(SLIP_SECONDS, lambda: np.copyto(data.ctrl[7:9], squeeze))
        return f"{with_article(str(self._world.props[index]))} slips out of the fingers"

    def _knock(self) -> str:
        angle = self._random.uniform(0, 2 * np.pi)
        push = self._world.data.body("hand").xfrc_applied
        push[:2] = KNOCK_FORCE * np.cos(angle), KNOCK_FORCE * np.sin(angle)
        self._after(KNOCK_SECONDS, lambda: push.fill(0))
        return "something knocks the hand"

    def _tamper(self) -> str | None:
        world = self._world
        truth = world.truth()
        # Round footprints that cover each object however it lies now.
        standing = [_as_it_lies(each.prop, each.position[:2]) for each in truth]
        loose = _loose(truth)
        if not loose:
            return None
        choice = int(self._random.integers(3))
        if choice < 2 and self._last_carried in loose:
            index = self._last_carried
        else:
            index = int(self._random.choice(loose))
        try:
            prop = on_the_table(
                truth[index].prop, standing, world.workspace, self._random
            )
        except LookupError:
            return None
        if choice == 0:
            world.add(prop)
            return f"a person adds {with_article(str(prop))}"
        world.set_down(index, prop.position, prop.yaw)
        way = "back onto" if index == self._last_carried else "across"
        return f"a person moves {with_article(str(prop))} {way} the table"

    def _after(self, seconds: float, undo: Callable[[], None]) -> None:
        self._undo.append((self._world.time + seconds, undo))


def _loose(truth: Sequence[TrueObject]) -> list[int]:
    """The indices of the objects that are no containers or fixtures, and have nothing on top."""
    loose = []
    for index, thing in enumerate(truth):
        is_covered = any(_is_on(other.position, thing.position) for other in truth)
        if not (thing.prop.category.holds or thing.joints or is_covered):
            loose.append(index)
    return loose


def _as_it_lies(prop: Prop, position: tuple[float, float]) -> Prop:
    if prop.category.holds:
        return replace(prop, position=position)
    side = 1.2 * max(prop.category.size)
    return replace(
        prop,
        category=replace(prop.category, shape="cylinder", size=(side, side, side)),
        position=position,
    )


def _is_on(high: Sequence[float], low: Sequence[float]) -> bool:
    return (
        high[2] > low[2] + 0.02
        and float(np.hypot(high[0] - low[0], high[1] - low[1])) < 0.025
    )
