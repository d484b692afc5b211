import io
import math
import shutil
from tempfile import NamedTemporaryFile
from typing import IO

import imagesize

from accounts.errors import Invalid, TooLarge
from accounts.names import quoted
from integrations.child import in_child
from mindspace.limits import MOST_PIXELS

SIDE = 480
MIME_TYPE = "image/webp"
FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF", "AVIF")
MEMORY_MIB = 270
ALWAYS_FITS = 8_000_000  # pixels, in that much memory, whatever the format


def has_thumbnail(mime_type: str) -> bool:
    return mime_type.removeprefix("image/").removeprefix("x-ms-").upper() in FORMATS


def thumbnail_of(name: str, content: IO[bytes]) -> bytes | None:
    """Refuses an image that cannot be read. None for one that would take too much memory."""
    with NamedTemporaryFile() as copy:
        content.seek(0)
        shutil.copyfileobj(content, copy)
        copy.flush()
        return in_child(_thumbnail_of, name, copy.name, what="生成缩略图", mib=MEMORY_MIB)


def _thumbnail_of(name: str, path: str) -> bytes | None:
    pixels = 0
    try:
        pixels = math.prod(imagesize.get(path))  # Pillow allocates a WebP's canvas just to open it
        if pixels <= MOST_PIXELS:
            return _shrink(path)
    except Exception:  # decoders raise all kinds, and the same ones when memory runs out
        if pixels > ALWAYS_FITS:
            return None
        raise Invalid(f"图片{quoted(name)}打不开：文件损坏了，或者扩展名不对。") from None
    raise TooLarge(f"图片{quoted(name)}的尺寸太大了，最多 {MOST_PIXELS // 10_000} 万像素。")


def _shrink(path: str) -> bytes:
    """Upright, and without the original's metadata."""
    from PIL import Image, ImageOps

    thumbnail = io.BytesIO()
    with Image.open(path, formats=FORMATS) as opened:
        opened.draft(None, (SIDE, SIDE))  # a JPEG is then decoded at a fraction of its size
        ImageOps.exif_transpose(opened, in_place=True)
        image: Image.Image = opened
        if image.height > 3 * image.width:  # a long image is known by its top
            image = image.crop((0, 0, image.width, image.width))
        if image.mode.startswith("I"):  # 16 bits of grey
            image = image.convert("I").point(lambda value: value / 256)
        if image.mode not in ("RGB", "RGBA"):
            image = image.convert("RGBA" if image.has_transparency_data else "RGB")
        image.thumbnail((SIDE, SIDE))
        image.save(thumbnail, "WEBP", method=2)
    return thumbnail.getvalue()
