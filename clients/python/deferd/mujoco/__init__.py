"""A stand-in for mujoco.Renderer: a script changes one import.

    from deferd.mujoco import Renderer
"""

from .renderer import Renderer

__all__ = ["Renderer"]
