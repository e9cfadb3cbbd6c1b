"""Ways to observe machiyomi from outside, used alike to make the golden files and to test them."""

import inspect
import json
from collections import defaultdict
from contextlib import chdir, contextmanager
from dataclasses import fields, is_dataclass
from enum import Enum, EnumType
from importlib import import_module
from pathlib import Path
from typing import get_args
from unittest.mock import patch

import numpy as np
import onnxruntime
import typer
from typer.testing import CliRunner

from machiyomi.cli.main import app
from machiyomi.crawler.collections import read_logs
from machiyomi.game.mjai import write_mjai

FILES = Path(__file__).with_name("files")
BUNDLES = {1: FILES.parents[1] / "support/features-1.zip", 2: FILES / "features-2.zip"}
MATCH = "arena", "features-2.zip", "greedy", "--east", "--out", "match", "--jobs", 1, "--no-track"

PUBLIC_NAMES = {
    "agent.hand_reader": "HandReader",
    "agent.interface": "Agent",
    "agent.mahjongai": "AIInterface Meld Tile OpponentPlayer",
    "arena.play": "play_game",
    "crawler.collections": "read_logs",
    "game.errors": "MachiyomiError MalformedLogError UnsupportedGameError IllegalEventError",
    "game.events": "Discard Call CallType Riichi Win NoWin Pass Move",
    "game.formats": "parse_game",
    "game.hand": "acceptance_without",
    "game.mjai": "write_mjai",
    "game.mjlog_writer": "write_mjlog",
    "game.replay": "verify",
    "game.seat": "Seat",
    "game.tiles": "NAMES KIND_OF kinds_in parse_tiles",
    "search.deals": "Deals Hand",
    "search.mcts": "mcts ismcts Estimate MoveStats",
    "search.minimax": "greedy minimax alphabeta Choice WIN",
    "search.state": "State IllegalMoveError",
}


def run(*arguments, cwd=FILES, stdin=None):
    """A command's standard output."""
    with chdir(cwd):
        result = CliRunner().invoke(app, list(map(str, arguments)), stdin, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def bot_answers(events, *options):
    """The answers that are moves, by the number of the line that they answer."""
    answers = map(json.loads, run("bot", *options, stdin=events).splitlines())
    return {str(line): each for line, each in enumerate(answers) if each["type"] != "none"}


def play_along(bundle):
    """The bot's moves from one seat of each game, and each row that a model saw meanwhile."""
    with _recording() as rows:
        moves = [
            bot_answers(write_mjai(log.game()), number % 4, "--bundle", bundle)
            for number, log in enumerate(read_logs([FILES / "logs.db"]))
        ]
    return moves, {
        model: {name: np.concatenate(parts) for name, parts in arrays.items()}
        for model, arrays in rows.items()
    }


@contextmanager
def _recording():
    """Yields each model's inputs and outputs by name, as lists of batches."""
    rows = defaultdict(lambda: defaultdict(list))
    real_run = onnxruntime.InferenceSession.run

    def recorded_run(session, wanted, inputs, *options):
        outputs = real_run(session, wanted, inputs, *options)
        names = wanted or [each.name for each in session.get_outputs()]
        arrays = inputs | dict(zip(names, outputs, strict=True))
        if "state" in arrays:  # The LSTM. A row is a turn, however many turns a call takes.
            turns = {name: arrays[name] for name in ("planes", "facts", "reading")}
            model, arrays = "reader", {name: np.concatenate(each) for name, each in turns.items()}
        elif "inputs" in arrays:
            model = "riichi" if arrays["inputs"].shape[1] == 47 else "calls"
        else:
            model = "policy" if "kinds" in arrays else "blend" if "ron" in arrays else "danger"
        for name, array in arrays.items():
            rows[model][name].append(np.array(array, np.float32))
        return outputs

    with patch.object(onnxruntime.InferenceSession, "run", recorded_run):
        yield rows


def review():
    options = "--game", 1, "--seat", 1, "--bundle", BUNDLES[2], "--jobs", 1
    return json.loads(run("review", "logs.db", "--json", *options))


def metrics():
    return json.loads(
        run("evaluate", "logs.db", "--bundle", "features-2.zip", "--json", "--jobs", 1)
    )


def commands():
    """For each command, its flags by name and its arguments by place."""
    described = {}
    for name, command in typer.main.get_command(app).commands.items():
        arguments = [each for each in command.params if each.param_type_name == "argument"]
        parameters = {f"argument {place}": each for place, each in enumerate(arguments)}
        for option in command.params:
            if option not in arguments:
                parameters |= dict.fromkeys([*option.opts, *option.secondary_opts], option)
        described[name] = {key: _parameter(each) for key, each in parameters.items()}
    return described


def _parameter(parameter):
    annotation = parameter.type_descriptor.annotation
    enums = [each for each in (annotation, *get_args(annotation)) if isinstance(each, EnumType)]
    return {
        "required": parameter.required,
        "default": None if parameter.default is None else str(parameter.default),
        "is_flag": getattr(parameter, "is_flag", False),
        "repeats": parameter.multiple or parameter.nargs == -1,
        "choices": [choice.value for enum in enums for choice in enum],
    }


def signatures():
    """The parameters of each name in docs/api.md and of its methods; None if it has none."""
    described = {}
    for module, names in PUBLIC_NAMES.items():
        for name in names.split():
            found, path = getattr(import_module(f"machiyomi.{module}"), name), f"{module}.{name}"
            described[path] = None
            if not inspect.isclass(found):
                described[path] = _signature(found)
            elif issubclass(found, Enum):
                described |= {f"{path}.{each.name}={each.value}": None for each in found}
            elif name != "Seat":  # Only some of its attributes are public.
                described[path] = _signature(found.__init__)
                members = {key: getattr(found, key) for key in vars(found) if key[0] != "_"}
                members |= (
                    {each.name: None for each in fields(found)} if is_dataclass(found) else {}
                )
                described |= {f"{path}.{key}": _signature(each) for key, each in members.items()}
    return described


def _signature(function):
    if not inspect.isfunction(function := inspect.unwrap(function)):
        return None
    return [
        {"name": each.name, "kind": each.kind.name, "required": each.default is each.empty}
        for each in inspect.signature(function).parameters.values()
        if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)
    ]
