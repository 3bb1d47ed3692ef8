"""From frames to scenes, look after look, by whichever way suits what is on the
table."""

from collections.abc import Iterable
from dataclasses import replace

from planproof.domains.category import Category
from planproof.perception.detectors import Detector, finds_objects
from planproof.perception.detectors.siglip import open_embedder
from planproof.perception.frame import Frame
from planproof.perception.naming.asking import Choose
from planproof.perception.naming.namer import Namer
from planproof.perception.scene import Scene, SceneObject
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
        has_fixtures: bool = False,
    ) -> None:
        """Every model is loaded now, so that nothing fails after a motion.

        `table` is None for frames from an unknown cell. `primitive` is whether they
        show only plain shapes. With `has_fixtures`, drawers and knobs are looked for.
        """
        self._categories = list(categories)
        self._table = table
        self._tracker = tracker
        self._has_fixtures = has_fixtures
        self._survey: ShapeSurvey | MaskSurvey = ShapeSurvey(self._categories, table)
        if detector and finds_objects(detector, primitive):
            is_taught = any(category.pictures for category in self._categories)
            embedder = None
            if is_taught or not detector.names_alone:
                embedder = open_embedder(detector.device)
            self._detector = detector
            self._namer = Namer(self._categories, embedder)
            self._survey = MaskSurvey(
                detector, self._namer, table, has_fixtures=has_fixtures
            )

    @property
    def frames(self) -> tuple[Frame, ...]:
        """Of this look."""
        return tuple(self._survey.frames)

    def begin_look(self) -> None:
        if isinstance(self._survey, MaskSurvey):
            known = self._tracker.on_the_table()
            self._survey = MaskSurvey(
                self._detector,
                self._namer,
                self._table,
                known,
                self._survey,
                self._has_fixtures,
            )
        else:
            self._survey = ShapeSurvey(self._categories, self._table)

    def add(self, frame: Frame) -> None:
        self._survey.add(frame)

    def scene(self) -> Scene:
        """What this look's frames show."""
        scene = self._tracker.scene(self._survey)
        if self._table is None:
            return scene
        return replace(scene, centre=(sum(self._table.x) / 2, sum(self._table.y) / 2))

    def clarified(self, scene: Scene, choose: Choose) -> Scene:
        """With each close call about the instruction's nouns put to a person."""
        if not isinstance(self._survey, MaskSurvey):
            return scene
        for category in self._categories:
            if not category.mention:
                continue
            candidates = [
                thing
                for thing in scene.objects
                if thing.is_a(category.name) is not False
            ]
            if not any(_is_close_call(thing, category) for thing in candidates):
                continue
            chosen = choose(category.phrase, candidates)
            if chosen is not None:
                for thing in candidates:
                    self._survey.tell(thing, category.name, thing.name in chosen)
                scene = self.scene()
        return scene


def _is_close_call(thing: SceneObject, category: Category) -> bool:
    if not thing.naming or thing.naming.is_blank:
        return False
    return thing.is_a(category.name) is None
