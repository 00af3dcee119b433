"""Small URDF files."""


def attributes(**values):
    def text(value):
        return " ".join(map(str, value)) if isinstance(value, (list, tuple)) else value

    return "".join(f' {name}="{text(value)}"' for name, value in values.items())


def tag(element, inside="", **values):
    return f"<{element}{attributes(**values)}>{inside}</{element}>\n"


DOT = tag("box", size=[0.1] * 3)


def visual(geometry=DOT, material="", **origin):
    return tag("visual", tag("origin", **origin) + tag("geometry", geometry) + material)


def link(name, *visuals):
    return tag("link", "".join(visuals), name=name)


def joint(name, kind, parent, child, axis=None, more="", **origin):
    inside = tag("parent", link=parent) + tag("child", link=child) + tag("origin", **origin)
    inside += tag("axis", xyz=axis) if axis else ""
    return tag("joint", inside + more, name=name, type=kind)


def paint(rgba, name=""):
    return tag("material", tag("color", rgba=rgba), name=name)


def robot(*elements):
    return ('<?xml version="1.0"?>\n' + tag("robot", "".join(elements), name="r")).encode()


def showing(filename, material="", **values):
    return robot(link("base", visual(tag("mesh", filename=filename, **values), material)))


def arm(kind, axis=None, more="", **origin):
    """A small box, 0.75 m along X from the joint "j"."""
    return robot(
        joint("tool", "fixed", "upper", "tip", xyz=[0.75, 0, 0]),
        link("tip", visual()),
        joint("j", kind, "base", "upper", axis, more, **origin),
        link("upper"),
        link("base"),
    )
