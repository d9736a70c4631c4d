"""Turn a batch of BGR photographs into a normalised RGB NCHW blob, in one pass.

python examples/bgr_to_blob.py [PHOTO ...] [--output blob.npy]
"""

import argparse
from pathlib import Path

import numpy as np
from photos import load, sample

import restride as rs

SAMPLES = ("astronaut.png", "chelsea.png", "coffee.png", "rocket.jpg")
MEAN, STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)  # ImageNet's, in RGB order


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("photos", nargs="*", type=Path)
    parser.add_argument("--output", type=Path, default=Path("blob.npy"))
    options = parser.parse_args()
    # Contiguous BGR, as OpenCV and most cameras deliver it.
    paths = options.photos or map(sample, SAMPLES)
    images = [rs.copy(load(path, "RGB", 224)[..., ::-1]) for path in paths]

    # The flip and the transpose are free views. The one call stacks, casts and scales them.
    views = [image[..., ::-1].transpose(2, 0, 1) for image in images]
    blob = rs.normalize(views, divisor=255, mean=MEAN, std=STD, axis=1)

    np.save(options.output, blob)
    print(f"{len(images)} x {images[0].shape} uint8 BGR -> {blob.shape} {blob.dtype} RGB")
    print(f"saved {options.output}")


if __name__ == "__main__":
    main()
