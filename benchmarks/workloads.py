"""The `workloads` suite: what users run today."""

import numpy as np

from . import cases
from .problems import Case


def _upscaling(channels: int, height: int, width: int, dtype: str, block: int) -> list[Case]:
    """One model's last layer as PyTorch, TensorFlow and XNNPACK lay it out."""
    planar, packed = (1, channels, height, width), (1, height, width, channels)
    return [
        cases.depth("depth_to_space", planar, dtype, block, "NCHW", "CRD", "NCHW"),
        cases.depth("depth_to_space", packed, dtype, block, "NHWC", "DCR", "NHWC"),
        cases.depth("depth_to_space", planar, dtype, block, "NCHW", "DCR", "NHWC"),
    ]


CASES = [
    *_upscaling(12, 540, 960, "f4", 2),
    *_upscaling(27, 360, 640, "f2", 3),
    *_upscaling(48, 270, 480, "u1", 4),
    *_upscaling(256, 64, 64, "f4", 2),
    *_upscaling(16, 32, 32, "f4", 2),
    cases.pixels("pixel_unshuffle", (1, 1, 2848, 4256), "u2", 2),
    cases.pixels("pixel_unshuffle", (4, 3, 640, 640), "f4", 2),
    cases.unstack((120000, 4), "f4", 1),
    cases.unstack((2880000, 2), "i2", 1),
    cases.unstack((1080, 1920, 3), "u1", 2),
    cases.unstack((256, 256, 31), "f4", 2),
    cases.unstack((30000, 384), "i2", 1),
    cases.unstack((32, 3, 224, 224), "f4", 0),
    cases.select((1024,), "f4", "i4", 0.5),
    cases.select((100_000,), "f4", "f4", 0.5),
    cases.select((1_000_000,), "f4", "f4", 0.01),
    cases.select((1_000_000,), "f4", "f4", 0.5),
    cases.select((1_000_000,), "f4", "f4", 0.99),
    cases.select((1_000_000,), "u1", "u1", 0.5),
    cases.select((16_000_000,), "f4", "f4", 0.5),
    cases.select_rows((120000, 4), "f4", 0.6),
    cases.select_rows((25200, 85), "f4", 0.02),
    cases.transpose((512, 512), "f4"),
    cases.transpose((1000, 1000), "f4"),
    cases.transpose((4096, 4096), "f4"),
    cases.transpose((4096, 4096), "u1"),
    cases.transpose((3001, 3001), "f8"),
    cases.transpose((256, 256, 256), "i2", (2, 1, 0)),
    cases.transpose((8, 64, 56, 56), "f4", (0, 2, 3, 1)),
    cases.transpose((1080, 1920, 3), "u1", (2, 0, 1)),
    cases.transpose((3, 1080, 1920), "u1", (1, 2, 0)),
    cases.transpose((2, 3, 37, 2, 14, 37, 2, 14), "u1", (2, 5, 3, 6, 1, 0, 4, 7)),
    cases.copy((1080, 1920, 3), "u1", np.s_[..., ::-1]),
    cases.copy((1080, 1920, 4), "u1", np.s_[..., 2::-1]),
    cases.copy((1080, 1920, 3), "u1", np.s_[:, ::-1]),
    cases.stack(3, (921600,), "f4", 1),
    cases.to_blocks((8, 64, 56, 56), "i1", 4),
    cases.to_blocks((8, 64, 56, 56), "i1", 32),
    cases.relayout(
        (8, 2, 56, 56, 32),
        "i1",
        "NCHW32",
        "NCHW4",
        split=(8, 2, 56, 56, 8, 4),
        axes=(0, 1, 4, 2, 3, 5),
        result=(8, 16, 56, 56, 4),
    ),
    cases.from_blocks((8, 8, 56, 56, 8), "f4"),
    cases.relayout(
        (256, 256, 3, 3),
        "f4",
        "NCHW",
        "NCHW88",
        split=(32, 8, 32, 8, 3, 3),
        axes=(0, 2, 4, 5, 3, 1),
    ),
    cases.linspace(1000, "f4"),
    cases.linspace(1_000_000, "f4"),
    cases.normalize(8, (640, 640, 3), "f4", flip=True, planar=True),
    cases.normalize(1, (1080, 1920, 3), "f4", flip=True, planar=True),
    cases.normalize(1, (224, 224, 3), "f4", flip=True, planar=True),
    cases.quantize((4, 3, 768, 1344), "f4", "u1", "NHWC"),
    cases.copy((1440000, 2), "i2", axes=(1, 0), to="f4"),
    cases.copy((2048, 2048), "f4", axes=(1, 0), to="f2"),
]
