"""Finding the datasets that a stored record refers to."""

from collections.abc import Iterator, Mapping

from tunewell.core.model import FrozenModel
from tunewell.versioning.definition import WorkflowDefinition
from tunewell.workflows.config import PipelineConfig


def find_dataset_digests(value: object) -> Iterator[str]:
    """Yield the dataset digests of every `WorkflowDefinition` and `PipelineConfig` nested in `value`.

    No other type refers to a dataset, so a digest that only appears in some text is not a reference.
    """
    match value:
        case WorkflowDefinition():
            yield value.train.digest
            yield value.held_out.digest
            if value.prompt_examples_digest is not None:
                yield value.prompt_examples_digest
        case PipelineConfig():
            yield value.train_set_digest
        case FrozenModel():
            yield from find_dataset_digests(dict(value))
        case Mapping():
            yield from find_dataset_digests(list(value.values()))
        case list() | tuple():
            for item in value:
                yield from find_dataset_digests(item)
