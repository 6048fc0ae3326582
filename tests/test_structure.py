"""Rules that hold for all the source. The direction of imports is checked by import-linter."""

import ast
import importlib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PACKAGES = ("capture", "stability", "analysis", "cyclopean")
# These write or read the stored record. No other code may look inside it.
KEEPS_PROVENANCE = {"capture/support/provenance.py", "stability/model/cellfile.py"}


def nodes_of(package):
    for path in sorted((ROOT / package).rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            yield path.relative_to(ROOT).as_posix(), node


def public_names(module_name):
    module = importlib.import_module(module_name)
    return set(getattr(module, "__all__", ())) if hasattr(module, "__path__") else set()


@pytest.mark.parametrize("package", PACKAGES)
def test_a_package_imports_only_the_public_names_of_the_others(package):
    others, private = set(PACKAGES) - {package}, []
    for path, node in nodes_of(package):
        if isinstance(node, ast.ImportFrom) and not node.level and node.module.split(".")[0] in others:
            used = [(node.module, alias.name) for alias in node.names]
        elif isinstance(node, ast.Attribute) and getattr(node.value, "id", None) in others:
            used = [(node.value.id, node.attr)]
        elif isinstance(node, ast.Import):
            used = [alias.name.rsplit(".", 1) for alias in node.names if alias.name.split(".")[0] in others]
            used = [parts for parts in used if len(parts) == 2]
        else:
            continue
        private += [f"{path}: {module}.{name}" for module, name in used if name not in public_names(module)]
    assert not private


def is_provenance(node):
    return "provenance" in (getattr(node, "id", None), getattr(node, "attr", None))


@pytest.mark.parametrize("package", PACKAGES)
def test_no_code_looks_inside_provenance(package):
    readers = []
    for path, node in nodes_of(package):
        looked_in = [node.value] if isinstance(node, ast.Subscript | ast.Attribute) else []
        looked_in += node.comparators if isinstance(node, ast.Compare) else []
        if any(map(is_provenance, looked_in)) and path not in KEEPS_PROVENANCE:
            readers.append(f"{path}:{node.lineno}")
    assert not readers


def test_no_template_looks_inside_provenance():
    templates = list((ROOT / "analysis").rglob("*.html"))
    assert templates and not [path for path in templates if "provenance" in path.read_text(encoding="utf-8")]


@pytest.mark.parametrize("script", sorted((ROOT / "benchmarks").glob("*.py")), ids=lambda path: path.stem)
def test_a_benchmark_imports_only_what_exists(script, monkeypatch):
    """They are too slow to run here, and would otherwise rot unseen."""
    monkeypatch.syspath_prepend(script.parent)
    statements = ast.parse(script.read_text(encoding="utf-8")).body
    imports = [each for each in statements if isinstance(each, ast.Import | ast.ImportFrom)]
    names = {}
    exec(compile(ast.Module(imports, []), script.name, "exec"), names)
    assert len(names) > 1
