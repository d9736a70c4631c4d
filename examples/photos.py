"""Load the examples' photographs."""

from importlib import resources
from pathlib import Path

import numpy as np
import numpy.typing as npt
from PIL import Image, ImageOps

Pixels = npt.NDArray[np.uint8]


def sample(name: str) -> Path:
    """A photograph inside scikit-image's wheel, so that nothing is downloaded."""
    return Path(str(resources.files("skimage") / "data" / name))


def load(path: Path, mode: str | None = None, size: int | None = None) -> Pixels:
    """HWC pixels in `mode`, or else as grey, RGB or RGBA; cropped and scaled square if `size`."""
    try:
        with Image.open(path) as file:
            image = ImageOps.exif_transpose(file)
    except OSError as error:
        raise SystemExit(f"cannot read {path} as a picture: {error}") from None
    if image.mode.startswith("I;16"):  # Pillow would clip these to 255 rather than scale them
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    own_mode = "RGBA" if image.has_transparency_data else "L" if image.mode == "L" else "RGB"
    image = image.convert(mode or own_mode)
    return np.atleast_3d(np.asarray(ImageOps.fit(image, (size, size)) if size else image))
