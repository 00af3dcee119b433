"""Image files: those that PIL writes, and those that it reads and cannot write."""

import io
import struct

import numpy as np
from PIL import Image


def image_file(pixels, kind="PNG", **options):
    image = pixels if isinstance(pixels, Image.Image) else Image.fromarray(np.uint8(pixels))
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def png(pixels):
    """16 bits for an array of uint16, and otherwise 8."""
    deep = np.asarray(pixels).dtype == np.uint16
    return image_file(Image.fromarray(pixels) if deep else pixels)


def dds(width, height, data, pixel_format, bits=0):
    """`pixel_format` is a FourCC, a DXGI number, or the masks of red, green, blue and alpha."""
    flags, fourcc, masks, extension = 0x4, b"DX10", (0, 0, 0, 0), b""
    if isinstance(pixel_format, str):
        fourcc = pixel_format.encode()
    elif isinstance(pixel_format, int):
        extension = struct.pack("<5I", pixel_format, 3, 0, 1, 0)
    else:
        flags, fourcc, masks = 0x40 | bool(pixel_format[3]), bytes(4), pixel_format
    header = struct.pack("<4s7I44x", b"DDS ", 124, 0x1007, height, width, 0, 0, 0)
    header += struct.pack("<2I4s5I", 32, flags, fourcc, bits, *masks)
    return header + struct.pack("<I16x", 0x1000) + extension + data


def psd(rgb):
    """Flattened, with planes that are not compressed."""
    height, width, channels = rgb.shape
    header = struct.pack(">4sH6xHIIHH", b"8BPS", 1, channels, height, width, 8, 3)
    return header + bytes(14) + np.uint8(rgb).transpose(2, 0, 1).tobytes()
