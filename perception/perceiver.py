"""From frames to scenes, look after look, by whichever way suits what is on the table."""

from collections.abc import Iterable

from planproof.domains.category import Category
from planproof.perception.detectors import Detector, finds_objects
from planproof.perception.detectors.siglip import open_embedder
from planproof.perception.frame import Frame
from planproof.perception.naming.asking import Choose
from planproof.perception.naming.namer import Namer
from planproof.perception.scene import Scene
from planproof.perception.shapes.survey import ShapeSurvey
from planproof.perception.survey import MaskSurvey
from planproof.perception.tracking.tracker import Tracker
from planproof.perception.workspace import Area


class Perceiver:
    def __init__(
        self,
        categories: Iterable[Category],
        table: Area | None,
        tracker: Tracker,
        detector: Detector | None = None,
        primitive: bool = False,
    ) -> None:
        """Every model is loaded now, so that nothing fails after a motion.

        `table` is None for frames from an unknown cell. `primitive` is whether they show only plain shapes.
        """
        self._categories, self._table, self._tracker = list(categories), table, tracker
        self._survey: ShapeSurvey | MaskSurvey = ShapeSurvey(self._categories, table)
        if detector and finds_objects(detector, primitive):
            is_taught = any(category.pictures for category in self._categories)
            embedder = (
                None
                if detector.names_alone and not is_taught
                else open_embedder(detector.device)
            )
            self._detector, self._namer = detector, Namer(self._categories, embedder)
            self._survey = MaskSurvey(detector, self._namer, table)

    @property
    def frames(self) -> tuple[Frame, ...]:
        """Of this look."""
        return tuple(self._survey.frames)

    def begin_look(self) -> None:
        if isinstance(self._survey, MaskSurvey):
            known = self._tracker.on_the_table()
            self._survey = MaskSurvey(
                self._detector, self._namer, self._table, known, self._survey
            )
        else:
            self._survey = ShapeSurvey(self._categories, self._table)

    def add(self, frame: Frame) -> None:
        self._survey.add(frame)

    def scene(self) -> Scene:
        """What this look's frames show."""
        return self._tracker.scene(self._survey)

    def clarified(self, scene: Scene, choose: Choose) -> Scene:
        """With each close call about the instruction's nouns put to a person."""
        for category in self._categories:
            candidates = [
                thing
                for thing in scene.objects
                if thing.is_a(category.name) is not False
            ]
            scored = [
                thing
                for thing in candidates
                if thing.naming and not thing.naming.is_blank
            ]
            is_close = any(thing.is_a(category.name) is None for thing in scored)
            if not (
                category.mention and is_close and isinstance(self._survey, MaskSurvey)
            ):
                continue
            chosen = choose(category.phrase, candidates)
            if chosen is not None:
                for thing in candidates:
                    self._survey.tell(thing, category.name, thing.name in chosen)
                scene = self.scene()
        return scene
