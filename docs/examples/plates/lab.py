"""The skills and the state reader for the plates pack.

    planproof run --domain . --problem examples/assay.pddl --world lab.py:Lab

A few dictionaries stand in for the instruments. In a real lab, each method would call a driver.
"""

from planproof import SkillFailed


class Lab:
    name = "pretend plate lab (no hardware)"
    # Without this line, `run` shows the plan and asks before the first step.
    simulated = True

    def __init__(self) -> None:
        self.nests: dict[str, str | None] = {"slot-1": "plate-1", "slot-2": "plate-2"}
        self.nests |= dict.fromkeys(("filler", "heat-sealer", "oven", "photometer"))
        self.shut = {"oven"}
        self.doses = 3
        self.sealed: set[str] = set()
        self.results: set[str] = set()
        self.sealer_is_warm = False

    def read(self) -> dict[str, bool | float | None]:
        """A measured fact that is left out is false. None would say that it is not known."""
        facts = [
            f"(at {plate} {nest})" if plate else f"(vacant {nest})" for nest, plate in self.nests.items()
        ]
        facts += [f"(shut {station})" for station in self.shut]
        facts += [f"(sealed {plate})" for plate in self.sealed]
        facts += [f"(measured {plate})" for plate in self.results]
        return {**dict.fromkeys(facts, True), "(doses filler)": self.doses}

    def do_move(self, plate: str, source: str, target: str) -> None:
        self.nests[source], self.nests[target] = None, plate

    def do_open_door(self, station: str) -> None:
        self.shut.remove(station)

    def do_shut_door(self, station: str) -> None:
        self.shut.add(station)

    def do_dispense(self, plate: str, dispenser: str) -> None:
        self.doses -= 1

    def do_seal(self, plate: str, sealer: str) -> None:
        if not self.sealer_is_warm:
            self.sealer_is_warm = True
            raise SkillFailed("not-ready", f"{sealer} is still warming up")
        self.sealed.add(plate)

    def do_incubate(self, plate: str, incubator: str) -> None:
        """Nothing shows afterwards that this happened. It counts because it returns."""

    def do_measure(self, plate: str, reader: str) -> None:
        self.results.add(plate)
