"""Days of passers-by leave the pipeline no larger than it was."""

import gc
import sys
from types import FunctionType, ModuleType

import numpy as np

from alarms.incidents import Ended
from tests.builders import detections, pair, standing
from tests.watching import new_pipeline

# People cross a narrow view in waves, one in each lane. The top lane is guarded.
LANES, LANE_PX, WIDTH_PX, PERSON_PX = 10, 32, 96, 28
GUARDED = [(0, 0), (1, 0), (1, 1.2 / LANES), (0, 1.2 / LANES)]
FPS, WAVE_FRAMES = 3, 12
HOUR_S = 3600


class Passage:
    """Draws the people for a pipeline, and stands in for its detector."""

    def __init__(self):
        self.pipeline = new_pipeline(self, "thermal", GUARDED, FPS)
        self.ids, self.incidents = set(), 0
        self._random, self._boxes = np.random.default_rng(0), []
        self._ground = self._random.integers(40, 80, (LANES * LANE_PX, WIDTH_PX), np.uint8)

    def detect(self, view, regions, minimum_score):
        return detections(*self._boxes if regions else ()), detections()

    def cross(self, waves, start_s):
        """The guarded lane is used by every third wave, so that each incident has time to end."""
        for wave in range(waves):
            lanes = range(wave % 3 != 0, LANES)
            clothes = self._random.integers(120, 255, (LANES, PERSON_PX, 1), np.uint8)
            for index, x in enumerate(np.linspace(8, WIDTH_PX - 8, WAVE_FRAMES)):
                self._boxes = [standing(x, (lane + 1) * LANE_PX - 2, PERSON_PX) for lane in lanes]
                self._step(start_s + (wave * WAVE_FRAMES + index) / FPS, clothes)

    def _step(self, time_s, clothes):
        picture = self._ground.copy()
        for box, own in zip(self._boxes, clothes, strict=False):
            left, top, right, bottom = map(round, box)
            picture[top:bottom, left:right] = own
        analysis = self.pipeline.step(pair(time_s, thermal=picture))
        self.ids |= {track.id for track in analysis.scene.tracks}
        self.incidents += sum(isinstance(change, Ended) for change in analysis.changes)

    def pipeline_bytes(self):
        """The size of all that the pipeline can reach, other than code and this stand-in."""
        total, waiting, counted = 0, [self.pipeline], {id(self): self}
        while waiting:
            thing = waiting.pop()
            if id(thing) not in counted and not isinstance(thing, type | ModuleType | FunctionType):
                counted[id(thing)] = thing
                total += sys.getsizeof(thing)
                waiting += (
                    [thing.base] if isinstance(thing, np.ndarray) else gc.get_referents(thing)
                )
        return total


def test_the_pipeline_stops_growing_after_thousands_of_people():
    """Two days with a rush each hour fill every store, and a third day must then add nothing.

    That day ends in an unbroken rush, since a gap in the pictures might clear what would leak.
    """
    passage = Passage()
    for hour in range(47):
        passage.cross(waves=5, start_s=hour * HOUR_S)
    passage.cross(waves=15, start_s=47 * HOUR_S)
    size, people, incidents = passage.pipeline_bytes(), len(passage.ids), passage.incidents
    for hour in range(48, 71, 2):
        passage.cross(waves=5, start_s=hour * HOUR_S)
    passage.cross(waves=60, start_s=71 * HOUR_S)
    newcomers = len(passage.ids) - people
    assert people > 2000
    assert newcomers > 1000
    assert passage.incidents > incidents + 30
    # To keep as little as one number for each person would take 32 bytes.
    assert passage.pipeline_bytes() - size < 12 * newcomers
