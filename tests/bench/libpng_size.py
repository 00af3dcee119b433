"""What the system's libpng makes of a picture at level 1 with the Up filter, as a yardstick."""

import ctypes
import io

from PIL import Image

FILTER_UP = 0x20
COLOR_TYPES = {"L": 0, "RGB": 2, "RGBA": 6}
WRITER = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_size_t)


def level_1_bytes(file: bytes) -> int:
    image = Image.open(io.BytesIO(file))
    wide = image.mode.startswith("I")
    pixels = image.convert("I").tobytes("raw", "I;16B") if wide else image.tobytes()
    sizes: list[int] = []
    writer = WRITER(lambda _png, _data, size: sizes.append(size))

    lib = ctypes.CDLL("libpng16.so.16")
    lib.png_get_libpng_ver.restype = ctypes.c_char_p
    lib.png_create_write_struct.restype = lib.png_create_info_struct.restype = ctypes.c_void_p
    version = lib.png_get_libpng_ver(None)
    png = ctypes.c_void_p(lib.png_create_write_struct(version, None, None, None))
    info = ctypes.c_void_p(lib.png_create_info_struct(png))
    lib.png_set_write_fn(png, None, writer, None)
    lib.png_set_compression_level(png, 1)
    lib.png_set_filter(png, 0, FILTER_UP)
    bits, color_type = (16, 0) if wide else (8, COLOR_TYPES[image.mode])
    lib.png_set_IHDR(png, info, image.width, image.height, bits, color_type, 0, 0, 0)
    lib.png_write_info(png, info)
    stride = len(pixels) // image.height
    for start in range(0, len(pixels), stride):
        lib.png_write_row(png, pixels[start:start + stride])
    lib.png_write_end(png, None)
    lib.png_destroy_write_struct(ctypes.byref(png), ctypes.byref(info))
    return sum(sizes)
