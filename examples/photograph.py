"""Take a photograph through space_to_depth and back, split its planes and take its bright pixels.

python examples/photograph.py [PHOTO] [--output photograph.png]
"""

import argparse
from pathlib import Path

import numpy as np
from photos import Pixels, load, sample
from PIL import Image, ImageDraw

import restride as rs

BLOCK = 2
PLANE_NAMES = {1: ["grey"], 3: ["red", "green", "blue"], 4: ["red", "green", "blue", "alpha"]}


def steps(photo: Pixels, threshold: int) -> dict[str, Pixels]:
    """Pictures by their captions, each the size of `photo`."""
    height, width, channels = photo.shape

    # The sides must be multiples of the block, so an odd one repeats its edge.
    padded = np.pad(photo, [(0, -height % BLOCK), (0, -width % BLOCK), (0, 0)], "edge")
    deep = rs.space_to_depth(padded, BLOCK, layout="HWC")
    restored = rs.depth_to_space(deep, BLOCK, layout="HWC")[:height, :width]
    # Each group of channels is the photograph at half size. Lay the four out as a grid.
    groups = deep.reshape(*deep.shape[:2], BLOCK, BLOCK, channels)
    grid = rs.transpose(groups, (2, 0, 3, 1, 4)).reshape(padded.shape)[:height, :width]

    planes = rs.unstack(photo, axis=2)

    # A mask over height and width selects whole pixels, and their flat positions.
    brightness = np.mean(planes[:3], axis=0)
    pixels, positions = rs.cond_take(photo, brightness, ">", threshold)
    bright = np.zeros(photo.shape, np.uint8)
    bright.reshape(-1, channels)[positions] = pixels

    print(f"photograph {photo.shape} -> space_to_depth {deep.shape} -> back {restored.shape}")
    print(f"{len(planes)} plane(s); {len(pixels)} pixels brighter than {threshold}")
    names = (f"unstack: {name}" for name in PLANE_NAMES[channels])
    return {
        "photograph": photo,
        "space_to_depth": grid,
        "depth_to_space of that": restored,
        f"cond_take: brighter than {threshold}": bright,
        **dict(zip(names, planes, strict=True)),
    }


def contact_sheet(pictures: dict[str, Pixels], columns: int = 4) -> Image.Image:
    height, width = next(iter(pictures.values())).shape[:2]
    text = max(14, width // 22)
    gap, caption = text // 2, 2 * text
    cell_width, cell_height = max(width, 14 * text) + gap, height + caption
    rows = -(-len(pictures) // columns)
    sheet = Image.new("RGB", (columns * cell_width + gap, rows * cell_height + gap), "white")
    for position, (title, pixels) in enumerate(pictures.items()):
        row, column = divmod(position, columns)
        left, top = gap + column * cell_width, row * cell_height
        ImageDraw.Draw(sheet).text((left, top + gap), title, "black", font_size=text)
        picture = Image.fromarray(pixels[..., 0] if pixels.shape[2:] == (1,) else pixels)
        sheet.paste(picture, (left, top + caption), picture if picture.mode == "RGBA" else None)
    return sheet


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("photo", nargs="?", type=Path)
    parser.add_argument("--output", type=Path, default=Path("photograph.png"))
    parser.add_argument("--threshold", type=int, default=170, help="of brightness, 0 to 255")
    options = parser.parse_args()
    photo = load(options.photo or sample("astronaut.png"))
    contact_sheet(steps(photo, options.threshold)).save(options.output)
    print(f"saved {options.output}")


if __name__ == "__main__":
    main()
