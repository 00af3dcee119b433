"""OpenEXR files, through OpenCV."""

import os

import numpy as np

os.environ["OPENCV_IO_ENABLE_OPENEXR"] = "1"

import cv2  # noqa: E402

COMPRESSIONS = ["no", "rle", "zips", "zip", "piz", "pxr24", "b44", "b44a", "dwaa", "dwab"]


def swap_red_and_blue(pixels):
    return pixels if pixels.ndim == 2 else pixels[..., [2, 1, 0, 3][: pixels.shape[2]]]


def read_exr(data):
    return swap_red_and_blue(cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_UNCHANGED))


def exr_file(pixels, compression="zip", half=False):
    options = [cv2.IMWRITE_EXR_COMPRESSION, COMPRESSIONS.index(compression)]
    options += [cv2.IMWRITE_EXR_TYPE, 1 if half else 2]
    return cv2.imencode(".exr", swap_red_and_blue(np.float32(pixels)), options)[1].tobytes()
