"""Finds a user's agent class from its name on the command line."""

import importlib
import sys
from pathlib import Path

from machiyomi.agent.interface import Agent
from machiyomi.game.errors import MachiyomiError


def load_agent_class(spec: str) -> type[Agent]:
    """`package.module:Class`, looked for in the working folder too, or `path/to/file.py:Class`."""
    module, _, name = spec.rpartition(":")
    if not module or not name.isidentifier():
        raise MachiyomiError(f"{spec}: name an agent as module:Class or file.py:Class")
    folder, file = Path.cwd(), None
    if module.endswith(".py"):
        file = Path(module).resolve()
        if not file.is_file():
            raise MachiyomiError(f"{spec}: no such file")
        folder, module = file.parent, file.stem
    if str(folder) not in sys.path:
        sys.path.append(str(folder))
    try:
        loaded = importlib.import_module(module)
    except Exception as error:
        raise MachiyomiError(f"{spec}: cannot import: {type(error).__name__}: {error}") from error
    if file and Path(getattr(loaded, "__file__", None) or "").resolve() != file:
        raise MachiyomiError(f"{spec}: another module is called {module}; rename the file")
    found = getattr(loaded, name, None)
    if not isinstance(found, type) or not callable(getattr(found, "choose", None)):
        raise MachiyomiError(f"{spec}: {module} has no class {name} with a choose method")
    return found


def load_agent(spec: str) -> Agent:
    """An instance of the class, which takes no arguments."""
    agent_class = load_agent_class(spec)
    try:
        return agent_class()
    except Exception as error:
        raise MachiyomiError(f"{spec}: cannot create: {type(error).__name__}: {error}") from error
