"""An FR3 and its hand, from the published kinematics and primitive shapes."""

from typing import Any

import mujoco
import numpy as np

from planproof.perception.workspace import Hand

QUARTER = np.pi / 2

# Modified Denavit-Hartenberg a, d and alpha; joint range; torque limit; link mass.
JOINTS = (
    (0.0, 0.333, 0.0, (-2.7437, 2.7437), 87, 2.9),
    (0.0, 0.0, -QUARTER, (-1.7837, 1.7837), 87, 2.9),
    (0.0, 0.316, QUARTER, (-2.9007, 2.9007), 87, 2.2),
    (0.0825, 0.0, QUARTER, (-3.0421, -0.1518), 87, 2.6),
    (-0.0825, 0.384, -QUARTER, (-2.8065, 2.8065), 12, 2.3),
    (0.0, 0.0, QUARTER, (0.5445, 4.5169), 12, 1.8),
    (0.088, 0.0, QUARTER, (-3.0159, 3.0159), 12, 0.6),
)
FLANGE = 0.107
PALM_DEPTH = 0.066
READY = (0.0, -0.5, 0.0, -2.0, 0.0, 1.5, np.pi / 4)

STIFFNESS = (6000, 6000, 5000, 5000, 2000, 2000, 1000)
SERVO_LAG = 0.06
"""Damping over stiffness, in seconds. Commands lead by this much to cancel it."""

GRIP_FORCE = 20.0
PAD = 0.0005
CAMERA_IN_HAND = np.array(
    [[0, -1, 0, 0.068], [1, 0, 0, 0], [0, 0, 1, 0.062], [0, 0, 0, 1]], dtype=float
)

WHITE, DARK = (0.93, 0.93, 0.92, 1), (0.16, 0.17, 0.19, 1)

# Capsules in each link's frame: from, to, radius, colour.
LINKS = (
    [((0, 0, -0.19), (0, 0, -0.02), 0.058, WHITE)],
    [
        ((0, 0, -0.045), (0, 0, 0.045), 0.06, DARK),
        ((0, 0, 0), (0, -0.17, 0), 0.055, WHITE),
    ],
    [
        ((0, 0, -0.15), (0, 0, -0.06), 0.053, WHITE),
        ((0, 0, -0.06), (0.0825, 0, 0), 0.052, WHITE),
    ],
    [
        ((0, 0, -0.04), (0, 0, 0.04), 0.056, DARK),
        ((0, 0, 0), (-0.0825, 0.1, 0), 0.05, WHITE),
    ],
    [
        ((0, 0, -0.28), (0, 0, -0.2), 0.05, WHITE),
        ((0, 0.01, -0.2), (0, 0.06, 0), 0.038, WHITE),
    ],
    [
        ((0, 0, -0.03), (0, 0, 0.02), 0.047, DARK),
        ((0, 0, 0), (0.088, 0, 0), 0.043, WHITE),
    ],
    [((0, 0, -0.02), (0, 0, 0.07), 0.042, WHITE)],
)

# Parts of the robot touch the world, but not each other.
ROBOT = {"contype": 2, "conaffinity": 1}


def add_arm(spec: Any, hand: Hand) -> None:
    """Add the arm at the origin.

    Its joints come first in the state: seven, then the two fingers.
    """
    _add_hand(spec, add_links(spec), hand)


def add_links(spec: Any) -> Any:
    """Returns the last."""
    body = spec.worldbody.add_body(name="base")
    body.add_geom(
        type=mujoco.mjtGeom.mjGEOM_CYLINDER,
        size=(0.08, 0.07, 0),
        pos=(0, 0, 0.07),
        rgba=DARK,
        **ROBOT,
    )
    for index, (a, d, alpha, limits, torque, mass) in enumerate(JOINTS):
        name = f"joint{index + 1}"
        body = body.add_body(
            name=f"link{index + 1}",
            pos=(a, -d * np.sin(alpha), d * np.cos(alpha)),
            quat=(np.cos(alpha / 2), np.sin(alpha / 2), 0, 0),
            gravcomp=1,
        )
        body.add_joint(
            name=name, axis=(0, 0, 1), range=limits, armature=0.2, damping=0.2
        )
        for start, end, radius, color in LINKS[index]:
            body.add_geom(
                type=mujoco.mjtGeom.mjGEOM_CAPSULE,
                fromto=(*start, *end),
                size=(radius, 0, 0),
                rgba=color,
                mass=mass / len(LINKS[index]),
                **(ROBOT if index else {"contype": 0, "conaffinity": 0}),
            )
        _add_servo(spec, name, STIFFNESS[index], STIFFNESS[index] * SERVO_LAG, torque)
    return body


def _add_hand(spec: Any, wrist: Any, hand: Hand) -> None:
    box = mujoco.mjtGeom.mjGEOM_BOX
    turn = (np.cos(np.pi / 8), 0, 0, -np.sin(np.pi / 8))
    palm = wrist.add_body(name="hand", pos=(0, 0, FLANGE), quat=turn, gravcomp=1)
    half = (hand.palm[0] / 2, hand.palm[1] / 2, PALM_DEPTH / 2)
    palm.add_geom(
        type=box, size=half, pos=(0, 0, half[2]), rgba=WHITE, mass=0.7, **ROBOT
    )
    palm.add_geom(
        type=box,
        size=(0.024, 0.045, 0.0125),
        pos=(0.056, 0, 0.047),
        rgba=DARK,
        mass=0.07,
        **ROBOT,
    )
    palm.add_site(name="grip", pos=(0, 0, PALM_DEPTH + hand.palm_above_grip))
    palm.add_site(name="wrist")
    spec.add_sensor(
        type=mujoco.mjtSensor.mjSENS_FORCE,
        objtype=mujoco.mjtObj.mjOBJ_SITE,
        objname="wrist",
    )
    length = hand.palm_above_grip + hand.tip_below_grip
    for name, side in (("left", 1), ("right", -1)):
        finger = palm.add_body(name=name, pos=(0, 0, PALM_DEPTH), gravcomp=1)
        finger.add_joint(
            name=name,
            type=mujoco.mjtJoint.mjJNT_SLIDE,
            axis=(0, side, 0),
            range=(0, hand.max_opening / 2),
            armature=0.5,
            damping=60,
            solref_limit=(0.005, 1),
        )
        # A rubber pad stands proud of each finger's inner face. The other faces are
        # plastic, with a softer contact: MuJoCo makes a sliding box hop, and each
        # landing would be a knock on the wrist.
        for inset, offset, friction, lag in (
            (PAD, 0.0, 1.2, 0.002),
            (0.0, PAD, 0.4, 0.012),
        ):
            thickness = hand.finger_thickness - PAD
            finger.add_geom(
                type=box,
                size=(hand.finger_width / 2 - inset, thickness / 2, length / 2),
                pos=(0, side * (offset + thickness / 2), length / 2),
                rgba=DARK,
                mass=0.015,
                # The finger's friction, and not the object's, decides a grasp.
                priority=2,
                condim=4,
                friction=(friction, 0.01 if inset else 0.001, 0),
                solref=(lag, 1),
                solimp=(0.98, 0.995, 0.001, 0.5, 2),
                **ROBOT,
            )
        _add_servo(spec, name, 4000, 20, GRIP_FORCE)
    spec.add_equality(
        type=mujoco.mjtEq.mjEQ_JOINT,
        name1="left",
        name2="right",
        solref=(0.005, 1),
        solimp=(0.98, 0.995, 0.001, 0.5, 2),
    )


def _add_servo(
    spec: Any, joint: str, stiffness: float, damping: float, limit: float
) -> None:
    servo = spec.add_actuator(
        target=joint, trntype=mujoco.mjtTrn.mjTRN_JOINT, forcerange=(-limit, limit)
    )
    servo.set_to_position(kp=stiffness, kv=damping)


def new_spec() -> Any:
    spec = mujoco.MjSpec()
    spec.compiler.degree = False
    return spec
