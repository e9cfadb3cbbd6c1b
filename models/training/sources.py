"""The code that a model was made by. When it changes, the model is stale."""

import ast
import hashlib
from functools import cache
from importlib.util import find_spec
from pathlib import Path

_FOLLOWED = (
    "features.inputs.",
    "models.networks.",
    "models.recipes.",
    "models.choices",
    "models.decisions",
    "models.evaluation.baselines",
    "models.training.loader",
    "models.training.optimiser",
    "models.training.trainer",
)
"""Modules that count, as do their imports."""
_COUNTED = (
    "agent.opponents",
    "features.arrays",
    "features.endings",
    "features.facts",
    "game.hand",
    "game.scoring.value",
    "game.shanten",
    "game.scoring.yaku",
    "models.examples",
    "models.training.bootstrap",
)
"""Modules that count, but that serve several models, so their imports are not followed."""
_IGNORED = ("features.inputs.version",)


def source_modules(model: str) -> list[str]:
    """Its recipe, and the inputs and networks that this imports, by name within the package."""
    found: set[str] = set()
    waiting = [f"models.recipes.{model}"]
    while waiting:
        module = waiting.pop()
        if module in found or module in _IGNORED:
            continue
        if module.startswith(_FOLLOWED):
            found.add(module)
            waiting += _imports(module)
        elif module in _COUNTED:
            found.add(module)
    return sorted(found)


def code_digest(model: str) -> str:
    """Comments, docstrings and formatting do not change it."""
    code = "\n".join(ast.unparse(_tree(module)) for module in source_modules(model))
    return hashlib.sha256(code.encode()).hexdigest()[:16]


def _imports(module: str) -> list[str]:
    names = []
    for node in ast.walk(_tree(module)):
        if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("machiyomi."):
            origin = str(node.module).removeprefix("machiyomi.")
            is_package = _path(origin).name == "__init__.py"
            names += [f"{origin}.{each.name}" for each in node.names] if is_package else [origin]
    return [name for name in names if name.startswith(_FOLLOWED) or name in _COUNTED]


def _path(module: str) -> Path:
    spec = find_spec(f"machiyomi.{module}")
    assert spec is not None
    return Path(str(spec.origin))


class _WithoutDocstrings(ast.NodeTransformer):
    def visit_Expr(self, node: ast.Expr) -> ast.Expr | None:
        return None if isinstance(node.value, ast.Constant) else node


@cache
def _tree(module: str) -> ast.AST:
    tree: ast.AST = _WithoutDocstrings().visit(ast.parse(_path(module).read_bytes()))
    return tree
