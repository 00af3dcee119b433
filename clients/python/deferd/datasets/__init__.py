"""Writes frames as labelled datasets. Needs numpy.

    with CocoWriter("coco") as writer:
        for frame in server.stream(job):
            writer.add(frame)
"""

from .bop import BopWriter
from .coco import CocoWriter
from .masks import decode_mask
from .preview import save_preview

__all__ = ["BopWriter", "CocoWriter", "decode_mask", "save_preview"]
