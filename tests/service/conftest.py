import pytest

from tests.evaluating import drawn
from tests.footage import write_video


@pytest.fixture
def walk(tmp_path):
    """Two seconds at 30 frames a second, larger than the pipeline's working size."""
    folder = tmp_path / "walk"
    folder.mkdir()
    boxes = [(100 + 6 * frame, 100, 140 + 6 * frame, 200) for frame in range(60)]
    write_video(folder / "thermal.mp4", [drawn(box, (1280, 240)) for box in boxes], fps=30)
    rows = (f"{frame},1,{box[0]},100,40,100,1,1,1\n" for frame, box in enumerate(boxes, 1))
    (folder / "gt.txt").write_text("".join(rows))
    return folder
