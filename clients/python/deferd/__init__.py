"""Client for deferd, a headless rendering server.

    with deferd.connect() as server:
        frame = server.render({"scene": {"objects": [{"model": "chair.glb"}]}})
        frame["color"].save("chair.png")
"""

from .batch import Batch, BatchError
from .client import Server, connect
from .errors import Error, JobWarning
from .frames import Frame, Output, Stream
from .job import Job
from .models import render_models
from .notebook import show
from .video import save_video

__all__ = [
    "Batch", "BatchError", "Error", "Frame", "Job", "JobWarning", "Output", "Server", "Stream",
    "connect", "render_models", "save_video", "show",
]
