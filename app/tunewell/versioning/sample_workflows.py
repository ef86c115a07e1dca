"""The sample workflows that are bundled with Tunewell."""

import tomllib
from functools import cache
from pathlib import Path
from typing import NamedTuple

from pydantic import Field

from tunewell.core.model import FrozenModel
from tunewell.core.resources import get_bundled_path
lazy from tunewell.versioning.builder import WorkflowOptions

SAMPLE_SOURCE = "a sample that comes with Tunewell (model-labelled)"


class SampleSheet(NamedTuple):
    """A table of unlabeled rows that belongs to a sample."""

    title: str
    path: Path


class SampleWorkflow(FrozenModel):
    """The settings in a `sample.toml`, and the files beside it."""

    directory: Path
    order: int
    name: str
    description: str = Field(alias="about")
    task_prompt: str = Field(alias="wording")
    minutes: float
    allow_code: bool = False
    model: str | None = None
    """The chat model. None selects the default one."""
    encoders: tuple[str, ...] | None = None
    """None selects them by the language of the examples."""
    sheets: dict[str, str] = {"new rows": "new-messages.csv"}
    """The file name of each table of unlabeled rows, by title."""

    @property
    def examples_path(self) -> Path:
        return self.directory / "examples.csv"

    @property
    def catalog_path(self) -> Path | None:
        path = self.directory / "catalogue.csv"
        return path if path.is_file() else None

    @property
    def unlabeled_rows_path(self) -> Path:
        return self.new_row_sheets[0].path

    @property
    def new_row_sheets(self) -> tuple[SampleSheet, ...]:
        return tuple(SampleSheet(title, self.directory / file_name) for title, file_name in self.sheets.items())

    @property
    def code(self) -> str | None:
        """The initial `main.py` of a sample that allows code."""
        if not self.allow_code:
            return None
        return (self.directory / "main.py").read_text(encoding="utf-8")

    def apply_settings(self, options: WorkflowOptions) -> WorkflowOptions:
        """Return `options` with this sample's task prompt, models and permission for code."""
        return options.copy_with(
            task_prompt=self.task_prompt,
            allow_code=self.allow_code,
            models=(self.model,) if self.model else options.models,
            encoders=self.encoders or options.encoders,
        )


@cache
def list_sample_workflows() -> list[SampleWorkflow]:
    """Return the bundled samples in display order."""
    samples = []
    for path in get_bundled_path("resources", "samples").glob("*/sample.toml"):
        settings = tomllib.loads(path.read_text(encoding="utf-8"))
        samples.append(SampleWorkflow(directory=path.parent, **settings))
    return sorted(samples, key=lambda sample: sample.order)


def find_sample_workflow(task_prompt: str) -> SampleWorkflow | None:
    """Return the sample whose prompt is `task_prompt`, or None."""
    return next((sample for sample in list_sample_workflows() if sample.task_prompt == task_prompt), None)
