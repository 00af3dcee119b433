"""The data that the first release stored."""

import os
import shutil
import time

from wire import ROOT

VERSION_1 = ROOT / "tests/fixtures/version-1"


def copy_version_1(folder):
    """Git keeps no times, so all files get the same one, a minute ago."""
    then = time.time() - 60
    shutil.copytree(VERSION_1, folder, dirs_exist_ok=True, copy_function=shutil.copyfile)
    for path in folder.rglob("*"):
        os.utime(path, (then, then))
    return folder
