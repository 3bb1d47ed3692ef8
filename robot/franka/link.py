"""The connection to a robot and its hand, with franky's errors turned into ours."""

import re
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from queue import SimpleQueue
from typing import Any, TypeVar

from planproof.robot.arm import Halted, LinkLost
from planproof.robot.franka import realtime
from planproof.robot.franka.reflexes import USER_STOPPED_FIX, interruption
from planproof.robot.franka.settings import ArmSettings
from planproof.verifier import InputError

T = TypeVar("T")

CONNECTING = 2.5
"""Seconds. libfranka itself would wait a minute at an address where nothing answers."""
ANSWERING = 8.0
WATCHING = 0.02
WHEELS = "https://timschneider42.github.io/franky/whl/by-robot-server-version/{}/"
LIBFRANKA = {
    3: "0.7.1",
    4: "0.8.0",
    5: "0.9.2",
    6: "0.12.1",
    7: "0.13.3",
    8: "0.14.2",
    9: "0.17.0",
    10: "0.21.2",
}
"""By robot server version, the libfranka that franky's build for it has."""
REALTIME_FIX = (
    "boot a PREEMPT_RT kernel, "
    "and allow your user rtprio 99 in /etc/security/limits.conf; or set"
    " realtime = false under [robot], and expect communication reflexes"
)


def import_franky() -> Any:
    fix = "run `pip install '.[franka]'` in planproof's source folder"
    try:
        import franky
    except ImportError as error:
        raise InputError.of(
            "missing-extra", f"a real arm needs franky: {error}", fix=fix
        ) from None
    if not hasattr(franky, "JointMotion"):
        message = (
            "the installed 'franky' is an unrelated package; "
            "the robot's is called franky-control"
        )
        raise InputError.of(
            "missing-extra", message, fix=f"pip uninstall franky && {fix}"
        )
    return franky


class Connection:
    """Every call runs on one thread of its own.

    libfranka gives real-time priority to the thread that connects, and a motion
    inherits that of the thread that starts it. On the main thread, perception would run
    at that priority too, and neither a signal nor a time limit could end a call that
    hangs.
    """

    def __init__(self, settings: ArmSettings) -> None:
        if not settings.address:
            fix = "give --robot ADDRESS, or set address under [robot] in planproof.toml"
            raise InputError.of(
                "no-robot",
                "no robot address is given, and there is no default",
                fix=fix,
            )
        self.franky = import_franky()
        self._address = settings.address
        self._calls: SimpleQueue[tuple[Future[Any], Callable[[], Any]] | None] = (
            SimpleQueue()
        )
        self._latest: Future[Any] | None = None
        self._lost: LinkLost | None = None
        self.robot: Any = None
        self.hand: Any = None
        threading.Thread(target=self._serve, name="franky", daemon=True).start()
        try:
            self._connect(settings)
        except BaseException:
            self.close()
            raise

    def call(
        self,
        function: Callable[[], T],
        patience: float = ANSWERING,
        watch: Callable[[], None] | None = None,
    ) -> T:
        """Whatever ends the wait early stops the arm first.

        That goes for a signal, and for an error in `watch` too.
        """
        if self._lost:
            raise self._lost
        try:
            future = self._submit(function)
            deadline = time.monotonic() + patience
            while (
                watch
                and time.monotonic() < deadline
                and not wait([future], WATCHING).done
            ):
                watch()
            return future.result(max(deadline - time.monotonic(), 0))
        except (
            self.franky.NetworkException,
            self.franky.ProtocolException,
            TimeoutError,
        ) as error:
            self.stop()
            raise self._lose(error) from None
        except self.franky.ControlException as error:
            raise interruption(_said(error)) from None
        except (
            self.franky.Exception,
            self.franky.GripperException,
            RuntimeError,
        ) as error:
            self.stop()
            # libfranka lets some of its socket library's errors through as they are.
            if self._answers():
                raise Halted(f"the robot refuses: {_said(error)}") from None
            raise self._lose(error) from None
        except BaseException:
            self.stop()
            raise

    def stop(self) -> None:
        """The hand is left alone: stopping it would end its grip."""
        latest = self._latest
        if latest is None or latest.cancel() or self.robot is None:
            return

        def insist() -> None:
            # A stop that comes just before the motion begins is lost.
            while not latest.done():
                with suppress(Exception):
                    self.robot.stop()
                with suppress(Exception):
                    latest.result(0.05)

        stopper = threading.Thread(target=insist, name="franky stop", daemon=True)
        stopper.start()
        stopper.join(CONNECTING)

    def close(self) -> None:
        self.stop()
        self._lost = self._lost or LinkLost("the link to the robot is closed")
        # The robot takes one client at a time, and lets go only when franky's objects
        # are freed.
        freed = self._submit(lambda: vars(self).update(robot=None, hand=None))
        self._calls.put(None)
        with suppress(TimeoutError):
            freed.result(0.5)

    def _answers(self) -> bool:
        try:
            self._submit(lambda: (self.robot.state, self.hand.state)).result(CONNECTING)
        except Exception:
            return False
        return True

    def _lose(self, error: BaseException) -> LinkLost:
        self._lost = LinkLost(
            f"the link to the robot is lost: {_said(error) or 'it does not answer'}"
        )
        return self._lost

    def _submit(self, function: Callable[[], T]) -> Future[T]:
        self._latest = future = Future[T]()
        self._calls.put((future, function))
        return future

    def _serve(self) -> None:
        while job := self._calls.get():
            future, function = job
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(function())
                except Exception as error:
                    future.set_exception(error)

    def _connect(self, settings: ArmSettings) -> None:
        franky = self.franky
        address = self._address
        if settings.realtime and (lacks := realtime.shortcomings()):
            raise InputError.of("not-realtime", ", and ".join(lacks), fix=REALTIME_FIX)
        # libfranka would refuse a real-time kernel that lacks its flag. It takes the
        # priority either way.
        if settings.realtime and realtime.is_flagged():
            realtime_config = franky.RealtimeConfig.Enforce
        else:
            realtime_config = franky.RealtimeConfig.Ignore
        options = {
            "realtime_config": realtime_config,
            "default_force_threshold": settings.contact_force,
        }
        part = "robot"
        fix = (
            "check the address and the cable, unlock the joints, "
            "and activate FCI in Desk"
        )
        try:
            self.robot = self._submit(lambda: franky.Robot(address, **options)).result(
                CONNECTING
            )
            part = "hand"
            fix = "select the Franka Hand as the end effector in Desk, and power it on"
            self.hand = self._submit(lambda: franky.Gripper(address)).result(CONNECTING)
        except franky.IncompatibleVersionException as error:
            raise _other_version(_said(error)) from None
        except franky.CommandException as error:
            # Connecting sets the collision thresholds, which the robot takes only while
            # it is idle.
            fix = f"let go of the arm, and clear any error in Desk; {USER_STOPPED_FIX}"
            message = f"the robot at {address} takes no commands: {_said(error)}"
            raise InputError.of("robot-not-ready", message, fix=fix) from None
        except franky.RealtimeException as error:
            raise InputError.of(
                "not-realtime", _said(error), fix=REALTIME_FIX
            ) from None
        except (franky.Exception, RuntimeError, TimeoutError) as error:
            if "refused" in str(error):
                cause = "the connection is refused"
            else:
                cause = _said(error) or f"nothing came in {CONNECTING:g} s"
            message = f"no {part} answers at {address}: {cause}"
            raise InputError.of(f"no-{part}", message, fix=fix) from None


def _said(error: BaseException) -> str:
    return " ".join(re.sub(r"^libfranka[a-z ]*: ", "", str(error)).split())


def _other_version(said: str) -> InputError:
    versions = re.search(r"server version: (\d+), library version: (\d+)", said)
    if versions is None:
        return InputError.of("robot-version", said)
    server, ours = map(int, versions.groups())
    message = (
        f"the robot speaks server version {server}, "
        f"but the installed franky speaks {ours}"
    )
    build = f"franky's build for version {server}"
    if server in LIBFRANKA:
        build += f" (libfranka {LIBFRANKA[server]})"
    else:
        build += ", if there is one yet"
    command = (
        "pip install --force-reinstall --no-deps franky-control --index-url "
        f"{WHEELS.format(server)}"
    )
    return InputError.of("robot-version", message, fix=f"install {build}: {command}")
