"""Options of the commands whose work runs in local processes or on Dask."""

from typing import Annotated

import typer

JobsOption = Annotated[
    int | None, typer.Option(min=1, help="Local processes.", show_default="one a core")
]
SchedulerOption = Annotated[
    str | None, typer.Option(help="Address of a Dask scheduler to use instead.")
]
