"""The person network: a MobileNetV4 trunk, a small feature pyramid and one anchor-free head."""

import math
from typing import cast

import timm
import torch
from torch import Tensor, nn
from torch.nn import functional

from detectors.regions import CELL_PX

BACKBONE = "mobilenetv4_conv_small.e2400_r224_in1k"
MIDDLE_CHANNELS, PYRAMID_CHANNELS = 96, 64
# The trunk's last stage has six blocks; the first three give it context for a third of the cost.
COARSE_BLOCKS = 3
# Brings 8-bit pixels to about the spread that the ImageNet weights were trained on.
PIXEL_SCALE = 1 / 58
# The score every cell starts with, so that the background does not swamp the first steps.
PRIOR_SCORE = 0.01


def _convolution(inputs: int, outputs: int, size: int = 1, groups: int = 1) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, size, padding=size // 2, groups=groups, bias=False),
        nn.BatchNorm2d(outputs),
    )


def _dense(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(_convolution(inputs, outputs, 3), nn.ReLU())


def _separable(channels: int) -> nn.Sequential:
    return nn.Sequential(
        _convolution(channels, channels, 3, groups=channels),
        _convolution(channels, channels),
        nn.ReLU(),
    )


def _four_channel_stem(colour: nn.Conv2d) -> nn.Conv2d:
    """Add a thermal input whose filters start as the colour filters' response to grey."""
    stem = nn.Conv2d(4, colour.out_channels, 3, stride=2, padding=1, bias=False)
    with torch.no_grad():
        stem.weight.copy_(torch.cat([colour.weight, colour.weight.sum(1, keepdim=True)], 1))
    return stem


class PersonNetwork(nn.Module):
    """Finds people in red, green, blue and thermal planes; an absent sensor is zeros.

    There is no global pooling, so regions packed into one input are judged independently.
    """

    def __init__(self, pretrained: bool) -> None:
        super().__init__()
        trunk = cast(timm.models.MobileNetV3, timm.create_model(BACKBONE, pretrained=pretrained))
        stages = [cast(nn.Sequential, stage) for stage in trunk.blocks]
        stem = _four_channel_stem(cast(nn.Conv2d, trunk.conv_stem))
        self.stem: nn.Module = nn.Sequential(stem, trunk.bn1, stages[0])
        self.fine = stages[1]
        self.middle = stages[2]
        self.coarse = stages[3][:COARSE_BLOCKS]
        self.from_coarse = _convolution(128, MIDDLE_CHANNELS)
        self.merge_middle = nn.Sequential(
            _separable(MIDDLE_CHANNELS), _convolution(MIDDLE_CHANNELS, PYRAMID_CHANNELS, 3)
        )
        self.from_fine = _convolution(64, PYRAMID_CHANNELS)
        self.head = nn.Sequential(
            nn.ReLU(), _separable(PYRAMID_CHANNELS), _dense(PYRAMID_CHANNELS, PYRAMID_CHANNELS)
        )
        self.predict = nn.Conv2d(PYRAMID_CHANNELS, 5, 1)
        nn.init.normal_(self.predict.weight, std=0.01)
        prior = math.log(PRIOR_SCORE / (1 - PRIOR_SCORE))
        self.predict.bias = nn.Parameter(torch.tensor([prior, 0.3, 1.0, 0.3, 1.0]))

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        """Score each cell of `pixels`: uint8 (batch, height, width, 4), sides a multiple of 32.

        Returns logits (batch, 1, rows, columns), and the distances in pixels from each cell's
        centre to its box's left, top, right and bottom (batch, 4, rows, columns).
        """
        fine = self.fine(self.stem(pixels.permute(0, 3, 1, 2).float() * PIXEL_SCALE))
        middle = self.middle(fine)
        coarse = self.from_coarse(self.coarse(middle))
        middle = self.merge_middle(middle + functional.interpolate(coarse, scale_factor=2.0))
        features = self.head(
            self.from_fine(fine) + functional.interpolate(middle, scale_factor=2.0)
        )
        with torch.autocast("cpu", enabled=False):  # bfloat16 is too coarse for box edges
            cells = self.predict(features.float())
        return cells[:, :1], cells[:, 1:].clamp(max=4).exp() * CELL_PX
