"""Judge what the simulated robot touches, from MuJoCo's contacts."""

from collections import Counter

from planproof.robot.sim.world import PhysicsWorld

FINGERS = ("left", "right")


class ContactJudge:
    """In each trip, the fingers may touch one object, and no other part of the robot
    any."""

    def __init__(self, world: PhysicsWorld) -> None:
        self._world = world
        self._ticks: Counter[tuple[str, str]] = Counter()
        self.faults: list[str] = []
        world.watchers.append(self._watch)

    def end_trip(self) -> None:
        handled = self._handled()
        for part, body in self._ticks:
            if not body.startswith("prop"):
                self.faults.append(f"{part} touched the table")
                continue
            prop = self._world.props[int(body.removeprefix("prop").partition("/")[0])]
            if (part, body) != ("a finger", handled) or prop.category.holds:
                self.faults.append(f"{part} touched a {prop}")
        self._ticks.clear()

    def _handled(self) -> str | None:
        """What the fingers touched for longest is taken to be what they meant to."""
        for (part, body), _ in self._ticks.most_common():
            if part == "a finger":
                return body
        return None

    def _watch(self) -> None:
        model = self._world.model
        pairs = self._world.data.contact.geom
        is_robot = model.geom_contype[pairs] != 1
        touching = is_robot.any(axis=1)
        robot_geoms = pairs[is_robot]
        other_geoms = pairs[touching][~is_robot[touching]]
        for mine, theirs in set(zip(robot_geoms, other_geoms, strict=True)):
            link = model.body(model.geom_bodyid[mine]).name
            body = model.body(model.geom_bodyid[theirs]).name
            part = "a finger" if link in FINGERS else f"the {link}"
            self._ticks[part, body] += 1
