"""`duskwatch demo`: the real service, with the simulator as its one camera."""

from pathlib import Path
from tempfile import TemporaryDirectory

from alarms.behaviour.scorer import BehaviourScorer
from detectors.ground import GroundLearner
from service import learned
from service.cameras.live import Feed
from service.config.site import SENSORS, CameraSettings
from service.demo.simulator import live_frames, normal_paths
from service.demo.station import rails_zone
from service.server import serve
from service.workers.messages import Assignment
from service.workers.process import WorkerProcess

CAMERA = "platform-1"


def demo_settings() -> CameraSettings:
    """The sources are only names: the frames come from the simulator's feed."""
    guard = {"zones": {"rails": rails_zone()}, "rules": [{"kind": "intrusion", "zone": "rails"}]}
    return CameraSettings.model_validate(dict.fromkeys(SENSORS, "simulator") | guard)


def serve_demo(port: int, worker: WorkerProcess) -> None:
    with TemporaryDirectory(prefix="duskwatch-demo-") as folder:
        data = Path(folder)
        behaviour = BehaviourScorer(normal_paths())
        learned.save(learned.learned_path(data, CAMERA), GroundLearner(), behaviour)
        assignment = Assignment(CAMERA, demo_settings(), data, [Feed(SENSORS, live_frames)])
        serve([assignment], data, "127.0.0.1", port, worker, simulated=True)
