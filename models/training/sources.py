"""The code that a model was made by. When it changes, the model is stale.

That code is found name by name, from the recipe on. So a function that only plays does not count,
even if it shares a file with one that training calls.
"""

import ast
import hashlib
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from pathlib import Path

_IGNORED = (
    "common.",
    "agent.bundle",
    "features.inputs.version",
    "features.tables.schema",
    "game.engine",
    "game.errors",
    "game.events",
    "game.seat",
    "game.table",
    "models.export.",
    "models.records",
    "models.settings",
    "models.training.ranks",
    "models.training.saving",
)
"""These only move data about, follow a game in play, or are recorded in another way."""


def source_modules(model: str) -> list[str]:
    """By their names within the package."""
    return sorted({module for module, _ in _reached(model)})


def code_digest(model: str) -> str:
    """Comments, docstrings, formatting and the order of definitions do not change it."""
    code = sorted(ast.unparse(statement) for _, statement in _reached(model))
    return hashlib.sha256("\n".join(code).encode()).hexdigest()[:16]


def _reached(model: str) -> set[tuple[str, ast.stmt]]:
    """The top-level statements that the recipe refers to, and that those do."""
    found: set[tuple[str, ast.stmt]] = set()
    waiting, seen = [(f"models.recipes.{model}", "RECIPE")], set()
    while waiting:
        module, name = place = waiting.pop()
        if place in seen or module.startswith(_IGNORED):
            continue
        seen.add(place)
        source = _source(module)
        if name in source.imports:
            waiting.append(source.imports[name])
        for statement in source.definitions.get(name, ()):
            found.add((module, statement))
            waiting += source.references(statement)
    return found


class _Source:
    """One module's top-level names."""

    def __init__(self, module: str, text: bytes) -> None:
        self._module = module
        tree = _CodeAlone().visit(ast.parse(text))
        self.definitions: dict[str, list[ast.stmt]] = defaultdict(list)
        for statement in tree.body:
            for name in _defined(statement):
                self.definitions[name].append(statement)
        self.imports: dict[str, tuple[str, str]] = {}
        self._modules: dict[str, str] = {}
        for node in ast.walk(tree):
            if isinstance(node, ast.ImportFrom) and str(node.module).startswith("machiyomi."):
                origin = str(node.module).removeprefix("machiyomi.")
                for each in node.names:
                    if (_path(origin).parent / f"{each.name}.py").exists() and _is_package(origin):
                        self._modules[each.asname or each.name] = f"{origin}.{each.name}"
                    else:
                        self.imports[each.asname or each.name] = origin, each.name

    def references(self, statement: ast.stmt) -> Iterator[tuple[str, str]]:
        for node in ast.walk(statement):
            match node:
                case ast.Attribute(ast.Name(owner), name) if owner in self._modules:
                    yield self._modules[owner], name
                case ast.Name(name):
                    yield self._module, name


def _defined(statement: ast.stmt) -> list[str]:
    """Filling a table, as in `TABLE[row] = 1` or `TABLE.update(rows)`, is part of defining it."""
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return [statement.name]
    targets: list[ast.expr] = []
    for node in ast.walk(statement):
        match node:
            case ast.Assign():
                targets += node.targets
            case ast.AnnAssign() | ast.AugAssign():
                targets.append(node.target)
            case ast.Expr(ast.Call(ast.Attribute(owner))):
                targets.append(owner)
    return [each.id for node in targets for each in ast.walk(node) if isinstance(each, ast.Name)]


class _CodeAlone(ast.NodeTransformer):
    """Drops docstrings and annotations: to name a class as a type is not to run it."""

    def visit_Expr(self, node: ast.Expr) -> ast.Expr | None:
        return None if isinstance(node.value, ast.Constant) else node

    def visit_arg(self, node: ast.arg) -> ast.arg:
        return ast.arg(node.arg)

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        node.returns = None
        return self.generic_visit(node)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST:
        node.annotation = ast.Constant(None)
        return node


def _is_package(module: str) -> bool:
    return _path(module).name == "__init__.py"


@cache
def _path(module: str) -> Path:
    spec = find_spec(f"machiyomi.{module}")
    assert spec is not None
    return Path(str(spec.origin))


@cache
def _source(module: str) -> _Source:
    return _Source(module, _path(module).read_bytes())
