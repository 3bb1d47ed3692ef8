"""An arm's joints and shapes: a Franka's, or those in a description file."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import mujoco
import numpy as np

from planproof.domains.user_code import Unusable
from planproof.perception.affordances.grasp import CAMERA_ABOVE_PALM, CAMERA_WIDTH
from planproof.perception.frame import Floats
from planproof.perception.workspace import Hand
from planproof.robot.model import fr3

FLANGE, GRIP, HAND = "planproof_flange", "planproof_grip", "planproof_hand"
"""The names of two sites and a body that every model gets."""
FEWEST_JOINTS = 6
LIMIT_MARGIN = 0.02

# What both an FR3 and a Panda allow.
FRANKA_RANGE = np.array(
    [
        (-2.7437, 2.7437),
        (-1.7628, 1.7628),
        (-2.8973, 2.8973),
        (-3.0421, -0.1518),
        (-2.8065, 2.8065),
        (0.5445, 3.7525),
        (-2.8973, 2.8973),
    ]
)
FRANKA_VELOCITY = np.array([2.175, 2.175, 2.175, 2.175, 2.61, 2.61, 2.61])
FRANKA_READY = np.array([0, -1, 0, -3, 0, 2, 1]) * np.pi / 4
FRANKA_REACH = (0.308, 0.79)


@dataclass(frozen=True, eq=False)
class ArmModel:
    spec: Any
    """MuJoCo's, of the arm alone. Its world frame is the base frame."""
    joints: tuple[str, ...]
    ready: Floats
    """Joints with the hand pointing down. They choose among the ways to reach a pose.
    """
    limits: Floats
    """Each joint's lowest and highest position."""
    velocity: Floats
    upright_reach: tuple[float, float] | None = None
    """From and to where the hand can point straight down, if that is known."""

    @cached_property
    def compiled(self) -> Any:
        return self.spec.copy().compile()

    @cached_property
    def addresses(self) -> list[int]:
        """Of the joints, in MuJoCo's `qpos`."""
        return [int(self.compiled.joint(name).qposadr[0]) for name in self.joints]

    @property
    def elbow(self) -> int | None:
        """Of seven joints, the third swings the elbow out.

        That is the one motion that a pose of the hand leaves free.
        """
        return 2 if len(self.joints) == 7 else None


@cache
def franka_model(hand: Hand, any_franka: bool = True) -> ArmModel:
    """Within the limits of an FR3 and a Panda both, or else of an FR3."""
    spec = fr3.new_spec()
    fr3.add_arm(spec, hand)
    spec.body("hand").name = HAND
    spec.site("grip").name = GRIP
    spec.body("link7").add_site(name=FLANGE, pos=(0, 0, fr3.FLANGE))
    # As the fingers then stand in `qpos0`, they take up all the room that they can.
    for finger, side in (("left", 1), ("right", -1)):
        spec.body(finger).pos[1] = side * hand.max_opening / 2
    limits = np.array([joint[3] for joint in fr3.JOINTS])
    if any_franka:
        limits = FRANKA_RANGE + np.array([LIMIT_MARGIN, -LIMIT_MARGIN])
    names = tuple(f"joint{number}" for number in range(1, 8))
    return ArmModel(spec, names, FRANKA_READY, limits, FRANKA_VELOCITY, FRANKA_REACH)


def described_model(
    description: Any,
    flange: str,
    hand: Hand,
    grip_distance: float,
    hand_turn: float,
    ready: Sequence[float],
    velocity: float | Sequence[float],
) -> ArmModel:
    """From a file of MJCF or URDF, or an `MjSpec`. Raises `Unusable`."""
    spec = _read(description)
    mount = _mount(spec, flange)
    _keep_only_the_arm(spec, mount)
    mount.add_site(name=FLANGE)
    _add_hand(mount, hand, grip_distance, hand_turn)
    try:
        model = spec.copy().compile()
    except ValueError as error:
        raise Unusable(f"MuJoCo cannot compile it: {error}") from None
    names = _chain(model)
    limits = np.array([_limits(model, name) for name in names])
    speeds = np.atleast_1d(np.array(velocity, float))
    if len(speeds) == 1:
        speeds = speeds.repeat(len(names))
    for what, values in (("ready", ready), ("joint_speed", speeds)):
        if len(values) != len(names):
            raise Unusable(
                f"{what} has {len(values)} numbers, but the joints from the base to "
                f"{flange!r} are {len(names)}: {', '.join(names)}"
            )
    for name, position, (low, high) in zip(names, ready, limits, strict=True):
        if not low <= position <= high:
            raise Unusable(
                f"ready has {name} at {position:g}, outside {low:.3g} to {high:.3g}",
                "give radians",
            )
    return ArmModel(spec, names, np.array(ready, float), limits, speeds)


def _read(description: Any) -> Any:
    if isinstance(description, mujoco.MjSpec):
        return description.copy()
    path = Path(description)
    if not path.is_file():
        raise Unusable(f"there is no file {str(path)!r}")
    if path.suffix == ".xacro":
        raise Unusable("it is a xacro file", "expand it to URDF with `xacro`")
    try:
        spec = mujoco.MjSpec.from_file(str(path))
    except ValueError as error:
        raise Unusable(f"MuJoCo cannot read {path.name}: {error}") from None
    # A URDF's flange is a link with no joint, which MuJoCo would merge into its parent.
    spec.compiler.fusestatic = False
    for mesh in spec.meshes:
        if mesh.file.startswith("package://"):
            mesh.file = _in_package(mesh.file, path)
            spec.strippath = False
    return spec


def _in_package(address: str, description: Path) -> str:
    """A ROS package is a folder of that name, somewhere above the description."""
    inside = Path(address.removeprefix("package://"))
    for folder in description.resolve().parents:
        for candidate in (folder / inside, folder.joinpath(*inside.parts[1:])):
            if candidate.is_file():
                return str(candidate)
    return address


def _mount(spec: Any, flange: str) -> Any:
    """A new body at the link or the site of that name."""
    if site := spec.site(flange):
        mount = site.parent.add_body(pos=site.pos, quat=site.quat)
        mount.alt = site.alt
        return mount
    if body := spec.body(flange):
        return body.add_body()
    names = [each.name for each in (*spec.bodies[1:], *spec.sites) if each.name]
    raise Unusable(
        f"it has no link or site called {flange!r}",
        f"set flange to one of {', '.join(names)}",
    )


def _keep_only_the_arm(spec: Any, mount: Any) -> None:
    """The file may be a whole scene, which only a camera may tell of."""
    root = mount
    while root.parent.name != "world":
        root = root.parent
    others = [body for body in spec.worldbody.bodies if body is not root]
    for element in (*spec.keys, *others, *spec.worldbody.geoms):
        spec.delete(element)
    # Nothing here is simulated, so a link need have no mass.
    spec.compiler.boundmass = spec.compiler.boundinertia = 1e-3
    spec.compiler.balanceinertia = True


def _add_hand(mount: Any, hand: Hand, grip_distance: float, turn: float) -> None:
    """Boxes for the palm, the open fingers and the camera."""
    depth = grip_distance - hand.palm_above_grip
    if depth <= 0:
        raise Unusable(
            f"grip_distance is {grip_distance:g} m, which is less than the fingers' "
            f"length above the grip point, {hand.palm_above_grip:g} m"
        )
    quat = (np.cos(turn / 2), 0, 0, np.sin(turn / 2))
    body = mount.add_body(name=HAND, quat=quat)
    body.add_site(name=GRIP, pos=(0, 0, grip_distance))
    length = hand.palm_above_grip + hand.tip_below_grip
    finger = (hand.finger_width, hand.finger_thickness, length)
    aside = (hand.max_opening + hand.finger_thickness) / 2
    camera_depth = max(depth - CAMERA_ABOVE_PALM, 0.001)
    camera = (hand.camera_reach, CAMERA_WIDTH, camera_depth)
    for centre, sides in (
        ((0, 0, depth / 2), (*hand.palm, depth)),
        ((0, aside, depth + length / 2), finger),
        ((0, -aside, depth + length / 2), finger),
        ((hand.camera_reach / 2, 0, camera_depth / 2), camera),
    ):
        body.add_geom(
            type=mujoco.mjtGeom.mjGEOM_BOX, pos=centre, size=np.divide(sides, 2)
        )


def _chain(model: Any) -> tuple[str, ...]:
    """The joints from the base to the hand."""
    joints: list[int] = []
    body = model.body(HAND).id
    while body:
        first = model.body_jntadr[body]
        joints[:0] = range(first, first + model.body_jntnum[body])
        body = model.body_parentid[body]
    plain = (int(mujoco.mjtJoint.mjJNT_HINGE), int(mujoco.mjtJoint.mjJNT_SLIDE))
    names = tuple(model.joint(joint).name for joint in joints)
    if not all(names) or any(model.jnt_type[joint] not in plain for joint in joints):
        raise Unusable(
            "each joint up to the flange must have a name, and turn or slide"
        )
    if len(names) < FEWEST_JOINTS:
        raise Unusable(
            f"it has {len(names)} joints up to the flange, and the skills need "
            f"{FEWEST_JOINTS} or more"
        )
    return names


def _limits(model: Any, name: str) -> tuple[float, float]:
    """A joint with no limits is still not wound further than a turn."""
    joint = model.joint(name)
    if not joint.limited[0]:
        return -2 * np.pi, 2 * np.pi
    return joint.range[0] + LIMIT_MARGIN, joint.range[1] - LIMIT_MARGIN
