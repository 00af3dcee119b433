"""deferctl render --plan, against the real daemon."""

import re

import pytest

from command import BOX, deferctl, names_in, write, write_cube


@pytest.fixture
def ctl(daemon, tmp_path):
    def run(*arguments, **options):
        server = f"--server=127.0.0.1:{daemon.port}"
        return deferctl("render", *arguments, server, cwd=tmp_path, **options)

    write(tmp_path / "box.json", BOX)
    return run


def read_tables(text):
    """Cuts each row where the headings start, so it reads only columns that line up."""
    tables = {}
    for block in text.split("\n\n"):
        title, heading, *rows = block.splitlines()
        starts = [word.start() for word in re.finditer(r"\S+", heading)]
        spans = dict(zip(heading.split(), zip(starts, [*starts[1:], None])))
        tables[title.lower()] = [
            {name: row[start:end].rstrip() for name, (start, end) in spans.items()} for row in rows
        ]
    return tables


def as_cell(value):
    return (", ".join(value) if isinstance(value, list) else str(value)) or "-"


def test_the_tables_show_all_of_the_plan_and_no_file_is_written(ctl, client, tmp_path):
    plan = client.ask({"op": "plan", "job": BOX})["plan"]
    run = ctl("box.json", "--plan")
    tables = read_tables(run.out)
    assert (run.err, names_in(tmp_path)) == ("", ["box.json"])
    assert tables.keys() == plan.keys()
    for name, items in plan.items():
        assert len(tables[name]) == len(items) > 0
        for row, item in zip(tables[name], items):
            assert {key: as_cell(value) for key, value in item.items()}.items() <= row.items()


def test_a_model_is_uploaded_and_the_flags_change_its_job(ctl, tmp_path):
    write_cube(tmp_path / "cube.gltf", color=(1, 2, 3))
    run = ctl("cube.gltf", "--plan", "--size=40x30", "--turntable=3", "--frame=2")
    (view,) = read_tables(run.out)["views"]
    assert (view["width"], view["height"], view["opaque_draws"]) == ("40", "30", "1")


@pytest.mark.parametrize(
    "flags, words",
    [
        (["--plan", "--frame=1"], "no frame 1"),
        (["--plan", "--frame=-1"], "--frame takes"),
        (["--plan", "-o", "a.png"], "writes no files"),
        (["--frame=0"], "--frame needs --plan"),
    ],
)
def test_flags_that_do_not_fit_are_explained(ctl, tmp_path, flags, words):
    run = ctl("box.json", *flags, status=2)
    assert words in run.err and not run.out
    assert names_in(tmp_path) == ["box.json"]
