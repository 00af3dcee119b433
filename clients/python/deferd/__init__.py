"""Client for deferd, a headless rendering server.

    with deferd.connect() as server:
        frame = server.render({"scene": {"objects": [{"model": "chair.glb"}]}})
        frame["color"].save("chair.png")
"""

from .client import Server, connect
from .errors import Error, JobWarning
from .frames import Frame, Output
from .job import Job

__all__ = ["Error", "Frame", "Job", "JobWarning", "Output", "Server", "connect"]
