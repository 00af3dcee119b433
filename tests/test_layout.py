"""Tests share code through tests/helpers, and never by importing each other."""

import re

from wire import ROOT

IMPORT_OF_A_TEST = re.compile(r"^\s*(?:from|import)\s.*\b(?:test_\w+|conftest)\b", re.M)


def test_no_module_imports_a_test_module():
    modules = (ROOT / "tests").rglob("*.py")
    assert [module for module in modules if IMPORT_OF_A_TEST.search(module.read_text())] == []
