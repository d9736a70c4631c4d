"""Turn a model's float NCHW frame back into uint8 HWC pixels, in one pass.

python examples/frame_to_image.py [PHOTO] [--output frame.png]
"""

import argparse
from pathlib import Path

import numpy as np
import numpy.typing as npt
from photos import load, sample
from PIL import Image

import restride as rs


def model(batch: npt.NDArray[np.float32]) -> npt.NDArray[np.float32]:
    """Stands for a network: it adds contrast, and like a real one it overshoots 0 and 1."""
    return batch * np.float32(1.5) - np.float32(0.25)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("photo", nargs="?", type=Path)
    parser.add_argument("--output", type=Path, default=Path("frame.png"))
    options = parser.parse_args()
    photo = load(options.photo or sample("coffee.png"), "RGB")
    frame = model(rs.normalize([photo.transpose(2, 0, 1)], divisor=255))

    # This rounds and saturates. A bare astype(uint8) would wrap the overshoot into speckles.
    pixels = rs.quantize(frame[0].transpose(1, 2, 0), scale=255)

    Image.fromarray(pixels).save(options.output)
    print(f"{frame.shape} {frame.dtype} -> {pixels.shape} {pixels.dtype}")
    print(f"saved {options.output}")


if __name__ == "__main__":
    main()
