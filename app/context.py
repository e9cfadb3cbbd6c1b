"""What every route shares."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import ParamSpec, TypeVar

from starlette.requests import HTTPConnection

from machiyomi.app.library import Library
from machiyomi.app.worker import Worker

P = ParamSpec("P")
R = TypeVar("R")


@dataclass(frozen=True)
class Context:
    library: Library
    bundle: Path | None
    worker: Worker
    bot_thread: ThreadPoolExecutor = field(default_factory=lambda: ThreadPoolExecutor(1, "bot"))

    async def think(self, work: Callable[P, R], *args: P.args, **kwargs: P.kwargs) -> R:
        """Run `work` on the one thread that uses the bot, so that nothing there needs a lock."""
        return await asyncio.wrap_future(self.bot_thread.submit(work, *args, **kwargs))

    def close(self) -> None:
        self.bot_thread.shutdown(wait=False, cancel_futures=True)
        self.worker.ready.set()  # The thread may be waiting for this.


def context_of(request: HTTPConnection) -> Context:
    context: Context = request.app.state.context
    return context
