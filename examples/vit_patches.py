"""Cut a photograph into the flat, scaled patches that a vision transformer embeds.

python examples/vit_patches.py [PHOTO] [--output patches.npy]
"""

import argparse
from pathlib import Path

import numpy as np
from photos import load, sample

import restride as rs

PATCH, GRID = 16, 14  # ViT-B/16 at 224 x 224


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("photo", nargs="?", type=Path)
    parser.add_argument("--output", type=Path, default=Path("patches.npy"))
    options = parser.parse_args()
    photo = load(options.photo or sample("astronaut.png"), "RGB", GRID * PATCH)

    # A patch is (channel, y, x), which is how a convolution's weights flatten.
    view = photo.reshape(GRID, PATCH, GRID, PATCH, 3).transpose(0, 2, 4, 1, 3)
    patches = rs.normalize(view, divisor=255, mean=0.5, std=0.5).reshape(GRID * GRID, -1)

    np.save(options.output, patches)
    print(f"{photo.shape} uint8 -> {patches.shape} {patches.dtype}")
    print(f"saved {options.output}")


if __name__ == "__main__":
    main()
