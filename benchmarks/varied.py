"""The `varied` suite: the same kinds of work in shapes that no kernel was written for."""

import numpy as np

from . import cases

_DEPTH = [
    cases.depth("depth_to_space", (1, 4, 719, 1279), "u1", 2, "NCHW", "CRD", "NCHW"),
    cases.depth("depth_to_space", (2, 45, 101, 203), "f4", 3, "NCHW", "CRD", "NCHW"),
    cases.depth("depth_to_space", (1, 75, 143, 255), "u2", 5, "NCHW", "CRD", "NCHW"),
    cases.depth("depth_to_space", (1, 32, 97, 131), "f8", 4, "NCHW", "DCR", "NCHW"),
    cases.depth("depth_to_space", (1, 211, 317, 25), "u1", 5, "NHWC", "DCR", "NHWC"),
    cases.depth("depth_to_space", (1, 239, 427, 28), "u1", 2, "NHWC", "DCR", "NHWC"),
    cases.depth("depth_to_space", (3, 67, 129, 54), "f2", 3, "NHWC", "CRD", "NHWC"),
    cases.depth("depth_to_space", (1, 151, 201, 8), "f8", 2, "NHWC", "DCR", "NCHW"),
    cases.depth("depth_to_space", (1, 20, 271, 481), "u1", 2, "NCHW", "DCR", "NHWC"),
    cases.depth("depth_to_space", (1, 128, 75, 113), "f2", 4, "NCHW", "DCR", "NHWC"),
    cases.depth("depth_to_space", (1, 100, 61, 83), "f4", 5, "NCHW", "CRD", "NHWC"),
    cases.depth("depth_to_space", (1, 153, 7, 5), "i4", 3, "NCHW", "DCR", "NHWC"),
    cases.depth("space_to_depth", (1, 1078, 1918, 3), "u1", 2, "NHWC", "DCR", "NHWC"),
    cases.depth("space_to_depth", (1, 723, 1281, 3), "u1", 3, "NHWC", "DCR", "NCHW"),
    cases.depth("space_to_depth", (2, 6, 244, 332), "f4", 4, "NCHW", "CRD", "NHWC"),
    cases.pixels("pixel_shuffle", (16, 288, 13, 13), "f4", 3),
    cases.pixels("pixel_unshuffle", (1, 7, 505, 715), "u1", 5),
    cases.pixels("pixel_unshuffle", (1, 2, 453, 609), "f8", 3),
]

_STACKS = [
    cases.unstack((64, 4), "f4", 1),
    cases.unstack((300007, 2), "f8", 1),
    cases.unstack((719, 1279, 5), "u1", 2),
    cases.unstack((480001, 6), "i2", 1),
    cases.unstack((100003, 7), "f4", 1),
    cases.unstack((21, 64, 128), "f2", 1),
    cases.unstack((37, 13, 2701), "u1", 1),
    cases.unstack((20011, 100), "u1", 1),
    cases.unstack((10000, 96), "f4", 0),
    cases.unstack((250, 10000), "f4", 1),
    cases.stack(2, (1440001,), "i2", 1),
    cases.stack(4, (719, 1279), "u1", 2),
    cases.stack(5, (70001,), "f8", 1),
    cases.stack(7, (200003,), "u2", 1),
    cases.stack(17, (3, 113, 113), "f4", 0),
    cases.stack(12, (1001, 33), "f4", 1),
    cases.stack(200, (5003,), "f4", 1),
    cases.stack(10000, (96,), "f4", 0),
    cases.stack(10000, (250,), "u1", 1),
]

_SELECT = [
    cases.select((257,), "f4", "bool", 0.5),
    cases.select((1_000_003,), "f4", "bool", 0.001),
    cases.select((1_000_003,), "f4", "bool", 0.1),
    cases.select((1_000_003,), "f4", "bool", 0.5, run=1000),
    cases.select((1_000_003,), "f4", "f4", 0.2, run=37),
    cases.select((500_009,), "f8", "f8", 0.3),
    cases.select((700_001,), "i2", "i2", 0.9),
    cases.select((700_001,), "f2", "f2", 0.5),
    cases.select((300_007,), "i8", "i8", 1.0),
    cases.select((4_000_037,), "u1", "bool", 0.5, operator="masked_select"),
    cases.select((2_000_003,), "f4", "f4", 0.7, operator="masked_select"),
    cases.select((4_000_037,), "u1", "bool", 0.05, operator="flatnonzero"),
    cases.select((1_000_003,), "u1", "f4", 0.5, operator="flatnonzero"),
    cases.select((921_601, 3), "u1", "bool", 0.4),
    cases.select((5003, 768), "f2", "bool", 0.5),
    cases.select((501, 4001), "f4", "bool", 0.5, axis=1),
    cases.select_rows((200_003, 3), "f4", 0.5),
    cases.select_rows((60_013, 7), "f8", 0.9),
]

_TRANSPOSES = [
    cases.transpose((16, 16), "f4"),
    cases.transpose((67, 131), "u2"),
    *(cases.transpose((n, n), dtype) for dtype in ("u1", "f4") for n in (1023, 1024, 1025)),
    cases.transpose((1531, 2039), "i2"),
    cases.transpose((701, 997), "f8"),
    cases.transpose((8191, 8193), "f4"),
    cases.transpose((1447, 7177), "u2"),
    # Feature maps whose rows share cache sets in the target, in the source, and in both.
    cases.transpose((2, 512, 28, 28), "f4", (0, 2, 3, 1)),
    cases.transpose((10, 64, 64, 64), "u1", (0, 2, 3, 1)),
    cases.transpose((2, 256, 64, 64), "f2", (0, 2, 3, 1)),
    cases.transpose((200003, 13), "f4"),
    cases.transpose((13, 200003), "u1"),
    cases.transpose((50021, 40), "u2"),
    # Pixels of 3, 6, 12 and 16 bytes.
    cases.transpose((1079, 1919, 3), "u1", (1, 0, 2)),
    cases.transpose((719, 1279, 3), "u2", (1, 0, 2)),
    cases.transpose((601, 803, 3), "f4", (1, 0, 2)),
    cases.transpose((512, 769, 4), "f4", (1, 0, 2)),
    cases.transpose((719, 1279, 5), "u1", (2, 0, 1)),
    cases.transpose((6, 481, 641), "f2", (1, 2, 0)),
    cases.transpose((7, 301, 403), "f4", (1, 2, 0)),
    cases.transpose((4,) * 10, "f4", (7, 2, 9, 0, 5, 3, 8, 1, 6, 4)),
    cases.transpose((3, 5, 4, 7, 2, 6, 3, 5, 4, 7), "u1", (9, 4, 1, 7, 0, 8, 2, 6, 3, 5)),
    cases.transpose((2, 3, 5, 7, 4, 3, 2, 5, 3, 4), "f8", (9, 8, 7, 6, 5, 4, 3, 2, 1, 0)),
    # Patches of 16 and 14 pixels, and attention heads.
    cases.transpose((8, 3, 14, 16, 14, 16), "f4", (0, 2, 4, 1, 3, 5)),
    cases.transpose((4, 37, 14, 37, 14, 3), "u1", (0, 1, 3, 5, 2, 4)),
    cases.transpose((8, 197, 12, 64), "f2", (0, 2, 1, 3)),
    cases.transpose((1000, 1000), "f4", offset=4),
    cases.transpose((1080, 1920, 3), "u1", (2, 0, 1), offset=1),
    cases.transpose((2048, 2048), "u2", offset=2),
]

_COPIES = [
    cases.copy((1_000_003,), "f4"),
    cases.copy((97, 113, 131), "f4", axes=(2, 1, 0)),  # Fortran order
    cases.copy((31, 29, 37, 23), "f8", axes=(3, 2, 1, 0)),
    cases.copy((1080, 1920, 3), "u1", np.s_[101:901, 333:1555]),
    cases.copy((20000, 100), "f4", np.s_[:, 7:18]),
    cases.copy((2160, 3840), "u1", np.s_[::2, ::2]),
    cases.copy((1080, 1920, 3), "u1", np.s_[::2, ::2]),
    cases.copy((3_000_001,), "f4", np.s_[::3]),
    cases.copy((1_000_003,), "f8", np.s_[::-1]),
    cases.copy((719, 1279, 3), "f4", np.s_[::-1, ::-1]),
    cases.copy((719, 1279, 4), "u2", np.s_[..., :3]),
    cases.copy((1079, 1919, 3), "u1", np.s_[:, ::-1], axes=(1, 0, 2)),
    cases.copy((1080, 1920, 3), "u1", np.s_[..., 1]),
    cases.copy((500_009, 5), "f4", np.s_[:, 2]),
    cases.copy((50_021, 100), "f8", np.s_[:, 41]),
    cases.copy((1080, 1920, 1), "u1", broadcast=(1080, 1920, 3)),
    cases.copy((1, 1001), "f4", broadcast=(997, 1001)),
    cases.copy((997, 1), "f4", broadcast=(997, 1001)),
    cases.copy((540, 1, 960, 1, 3), "u1", broadcast=(540, 2, 960, 2, 3)),
    cases.copy((9001, 9973, 3), "u1", np.s_[..., ::-1]),
]

_RELAYOUTS = [
    cases.to_blocks((8, 61, 56, 56), "i1", 32),
    cases.to_blocks((8, 3, 224, 224), "i1", 4),
    cases.to_blocks((4, 48, 57, 57), "f4", 16),
    cases.to_blocks((4, 43, 57, 57), "f4", 16),
    cases.to_blocks((16, 250, 7, 7), "f2", 8),
    cases.from_blocks((4, 3, 57, 57, 16), "f4", 43),
    cases.from_blocks((8, 2, 55, 55, 32), "i1", 61),
    cases.relayout(
        (4, 57, 57, 40), "f2", "NHWC", "NCHW8", split=(4, 57, 57, 5, 8), axes=(0, 3, 1, 2, 4)
    ),
]

_CONVERSIONS = [
    cases.normalize(1, (719, 1279, 3), "f4", flip=False, planar=False),
    cases.normalize(4, (299, 299, 3), "f2", flip=True, planar=False),
    cases.normalize(3, (333, 517, 3), "f2", flip=True, planar=True),
    cases.normalize(2, (481, 641, 4), "f4", flip=False, planar=True),
    cases.normalize(64, (28, 28, 1), "f4", flip=False, planar=True),
    cases.quantize((1, 3, 719, 1279), "f2", "u1", "NHWC"),
    cases.quantize((2, 5, 301, 403), "f4", "i1", "NCHW"),
    cases.quantize((1, 2, 1, 480001), "f4", "i2", "NHWC"),
    cases.lookup((1079, 1919), "u1"),
    cases.lookup((719, 1279), "f4"),
    cases.lookup((481, 641, 3), "f4", per_channel=True),
    cases.copy((719, 1279, 3), "u1", axes=(2, 0, 1), to="f2"),
    cases.copy((1201, 1603), "u2", to="f4"),
    cases.copy((1001, 1003), "f8", axes=(1, 0), to="f4"),
    cases.copy((1024, 1024), "u1", axes=(1, 0), to="f4"),
    cases.copy((1_000_003,), "f2", to="f4"),
    cases.copy((300_007, 3), "f4", axes=(1, 0), to="f8"),
    cases.copy((1201, 1603), ">f4", to="f4"),
]

_GENERATORS = [
    cases.linspace(128, "f8"),
    cases.linspace(500_009, "f8"),
    cases.linspace(50_021, "f2"),
    cases.eye(100, "f8"),
    cases.eye(1001, "f4"),
]

CASES = [
    *_DEPTH,
    *_STACKS,
    *_SELECT,
    *_TRANSPOSES,
    *_COPIES,
    *_RELAYOUTS,
    *_CONVERSIONS,
    *_GENERATORS,
]
