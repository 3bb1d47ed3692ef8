"""Closed-loop success on the built-in scenes, judged by the simulator's true state.

    python benchmarks/episodes.py --first-seed 0 --episodes 50 [--disturb each]

With `--disturb each`, episodes take slip, tamper and collision in turn. With `all`, each has all three.
"""

import argparse
import os
import sys
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass

# Threads in each process would only fight over the cores.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

from planproof import events
from planproof.bench.judge import misplaced
from planproof.robot.disturbance import KINDS, Fault
from planproof.robot.sim.scenes import STATES, TASKS
from planproof.running import run


@dataclass(frozen=True)
class Episode:
    scene: str
    seed: int
    state: str
    disturb: tuple[str, ...]


@dataclass(frozen=True)
class Judged:
    episode: Episode
    said_complete: bool
    reason: str
    wrong: list[str]
    fired: bool
    """Whether each fault that was asked for fired before the last look."""
    actions: int

    @property
    def succeeded(self) -> bool:
        return self.said_complete and not self.wrong and self.fired


def play(episode: Episode) -> Judged:
    task, history = TASKS[episode.scene], list[events.Event]()

    def note(event: events.Event) -> None:
        if isinstance(event, Fault | events.Looked):
            history.append(event)

    result = run(task.instruction, **vars(episode), listeners=[note])
    last_look = max((i for i, event in enumerate(history) if isinstance(event, events.Looked)), default=0)
    fired = {event.kind for event in history[:last_look] if isinstance(event, Fault)} == set(episode.disturb)
    wrong = misplaced(task, result.world)
    return Judged(episode, result.outcome == "complete", result.reason, wrong, fired, result.actions)


def table(results: Sequence[Judged], key: Callable[[Episode], str]) -> None:
    groups = defaultdict(list)
    for result in results:
        groups[key(result.episode)].append(result)
    for name, group in groups.items():
        successes, fired = sum(each.succeeded for each in group), sum(each.fired for each in group)
        false = sum(each.said_complete and bool(each.wrong) for each in group)
        actions = [each.actions for each in group]
        faults = f"  faults fired {fired}" if group[0].episode.disturb else ""
        print(
            f"{name:22} {successes}/{len(group)} ({successes / len(group):.1%})  falsely complete {false}"
            f"  actions {min(actions)} to {max(actions)}{faults}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--episodes", type=int, default=50, help="for each scene")
    parser.add_argument("--state", choices=STATES, default="initial")
    parser.add_argument("--disturb", choices=("none", "each", "all"), default="none")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    args = parser.parse_args()
    episodes = []
    for scene in TASKS:
        for _ in range(args.episodes):
            number = len(episodes)
            disturb = {"none": (), "each": (KINDS[number % len(KINDS)],), "all": KINDS}[args.disturb]
            episodes.append(Episode(scene, args.first_seed + number, args.state, disturb))
    results = []
    with ProcessPoolExecutor(args.jobs) as pool:
        for result in pool.map(play, episodes):
            results.append(result)
            if not result.succeeded:
                print(result, file=sys.stderr, flush=True)
    table(results, lambda episode: episode.scene)
    if args.disturb == "each":
        table(results, lambda episode: episode.disturb[0])
    table(results, lambda _: "all")


if __name__ == "__main__":
    main()
