"""Video files for tests."""

import av

from service.demo.simulator import Simulator
from service.demo.station import rails_zone

CLIP_STARTS_S = 27
RAILS = " ".join(f"{x},{y}" for x, y in rails_zone())


def write_video(path, pictures, fps=10, **options):
    with av.open(str(path), "w", options=options) as container:
        stream = container.add_stream("libx264", fps, {"preset": "veryfast", "g": str(fps)})
        stream.height, stream.width = pictures[0].shape[:2]
        for pixels in pictures:
            frame = av.VideoFrame.from_ndarray(pixels, "rgb24" if pixels.ndim == 3 else "gray")
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def read_video(path, layout):
    with av.open(str(path)) as container:
        return [frame.to_ndarray(format=layout) for frame in container.decode(video=0)]


def write_platform_clip(folder, start_s, duration_s):
    simulator = Simulator()
    frames = [simulator.render(start_s + index / 10) for index in range(10 * duration_s)]
    for sensor in ("rgb", "thermal"):
        write_video(folder / f"{sensor}.mp4", [f[sensor] for f in frames], movflags="faststart")
    return folder
