"""Paints a jointed figure in mid-stride."""

import math
from random import Random

import numpy as np

from detectors.boxes import Floats
from service.demo.camera import Canvas, Surface, project
from service.demo.people import Walk

_COATS = [
    (150, 40, 44),
    (36, 62, 120),
    (40, 44, 50),
    (190, 150, 60),
    (52, 104, 78),
    (206, 206, 212),
]
_TROUSERS = [(34, 42, 66), (30, 30, 34), (74, 66, 56), (56, 76, 112)]
_SKINS = [(226, 184, 156), (190, 140, 104), (124, 86, 62)]
_HAIRS = [(34, 28, 26), (84, 58, 36), (150, 122, 80)]
# Lengths and radii are shares of the figure's height.
HIP_Y, SHOULDER_Y, HEAD_Y = 0.52, 0.8, 0.93
LEG_BONE, ARM_BONE = 0.245, 0.175

_Part = tuple[Floats, Floats, tuple[float, float], Surface]


def paint_figure(canvas: Canvas, walk: Walk, time_s: float) -> None:
    height_m, foot = walk.height_m, np.array(walk.position(time_s))
    velocity = np.subtract(walk.position(time_s + 0.2), walk.position(time_s - 0.2)) / 0.4
    speed_mps = math.hypot(velocity[0], velocity[2])
    heading = math.atan2(velocity[2], velocity[0]) if speed_mps > 0.05 else -math.pi / 2
    cos, sin = math.cos(heading), math.sin(heading)
    to_world = np.array([[cos, 0, sin], [0, 1, 0], [-sin, 0, cos]]) * height_m
    stride_m = 2.6 if speed_mps > 2.5 else 1.4
    parts = _body(walk.seed, 2 * math.pi * walk.distance_m(time_s) / stride_m, speed_mps)

    shadow = [foot - (0.22, 0, 0), foot + np.array((0.22, 0, 0))]
    canvas.limb(shadow, (0.05, 0.05), Surface((104, 101, 100), 72))
    ends = np.array([part[:2] for part in parts]) @ to_world + foot
    # Far side first. Level ends keep the head in front of the neck from any angle.
    depths = project(ends.mean(1) * (1, 0, 1))[1]
    for index in np.argsort(-depths, kind="stable"):
        _, _, (start, end), surface = parts[index]
        canvas.limb(ends[index], (start * height_m, end * height_m), surface)


def _body(seed: int, phase: float, speed_mps: float) -> list[_Part]:
    """Limbs as (start, end, radii, surface), in coordinates of forward, up and sideways."""
    random = Random(seed)
    coat = Surface(random.choice(_COATS), random.randint(155, 185))
    sleeve = Surface(
        (coat.rgb[0] * 4 // 5, coat.rgb[1] * 4 // 5, coat.rgb[2] * 4 // 5), coat.heat + 14
    )
    trousers = Surface(random.choice(_TROUSERS), random.randint(180, 205))
    skin, hair = Surface(random.choice(_SKINS), 245), Surface(random.choice(_HAIRS), 205)
    swing, lean = min(0.3 * speed_mps, 0.75), 0.02 * speed_mps

    def bone(start: Floats, angle: float, length: float) -> Floats:
        end: Floats = start + np.array((math.sin(angle), -math.cos(angle), 0)) * length
        return end

    head = np.array((1.4 * lean + 0.01, HEAD_Y, 0))
    parts: list[_Part] = [
        (np.array((lean, SHOULDER_Y, 0)), head, (0.03, 0.026), skin),
        (
            head + np.array((-0.006, 0.012, 0)),
            head + np.array((-0.012, 0, 0)),
            (0.057, 0.054),
            hair,
        ),
        (
            head + np.array((0.012, -0.004, 0)),
            head + np.array((0.016, -0.026, 0)),
            (0.046, 0.038),
            skin,
        ),
    ]
    for side in (-1, 1):
        beat = math.sin(phase) * side
        hip, shoulder = np.array((0, HIP_Y, 0.05 * side)), np.array((lean, SHOULDER_Y, 0.11 * side))
        knee = bone(hip, swing * beat + swing / 4, LEG_BONE)
        flex = swing * (0.5 + 1.3 * max(math.cos(phase) * side, 0))
        ankle = bone(knee, swing * beat + swing / 4 - flex, LEG_BONE)
        elbow = bone(shoulder + np.array((0, 0, 0.02 * side)), -0.9 * swing * beat, ARM_BONE)
        hand = bone(elbow, -0.9 * swing * beat + 0.15 + 2.2 * swing**2, ARM_BONE * 0.9)
        chest = shoulder * (1, 0.96, 0.42)
        parts += [
            (hip, knee, (0.052, 0.037), trousers),
            (knee, ankle, (0.037, 0.026), trousers),
            (ankle, bone(ankle, 1.3, 0.07), (0.024, 0.018), Surface((26, 24, 24), 140)),
            (chest, hip * (1, 1.06, 0.7), (0.074, 0.066), coat),
            (shoulder, elbow, (0.035, 0.029), sleeve),
            (elbow, hand, (0.029, 0.022), sleeve),
            (hand, hand, (0.023, 0.023), skin),
        ]
    return parts
