"""Judge what the simulated robot touches, from MuJoCo's contacts."""

from collections import Counter

from planproof.robot.sim.world import PhysicsWorld

FINGERS = ("left", "right")


class ContactJudge:
    """In each trip, the fingers may touch one object, and no other part of the robot any."""

    def __init__(self, world: PhysicsWorld) -> None:
        self._world = world
        self._ticks: Counter[tuple[str, str]] = Counter()
        self.faults: list[str] = []
        world.watchers.append(self._watch)

    def end_trip(self) -> None:
        """The object that the fingers touched for longest is taken to be the one that they were meant to."""
        handled = next(
            (
                body
                for (part, body), _ in self._ticks.most_common()
                if part == "a finger"
            ),
            "",
        )
        for part, body in self._ticks:
            prop = (
                self._world.props[int(body.removeprefix("prop"))]
                if body.startswith("prop")
                else None
            )
            if (
                (part, body) != ("a finger", handled)
                or prop is None
                or prop.category.holds
            ):
                self.faults.append(
                    f"{part} touched {f'a {prop}' if prop else 'the table'}"
                )
        self._ticks.clear()

    def _watch(self) -> None:
        model = self._world.model
        pairs = self._world.data.contact.geom
        is_robot = model.geom_contype[pairs] != 1
        touching = is_robot.any(axis=1)
        for mine, theirs in set(
            zip(pairs[is_robot], pairs[touching][~is_robot[touching]], strict=True)
        ):
            part, body = (
                model.body(model.geom_bodyid[geom]).name for geom in (mine, theirs)
            )
            self._ticks["a finger" if part in FINGERS else f"the {part}", body] += 1
