"""Use cases that inspect and change the labels of a workflow with a closed label set."""

from collections.abc import Mapping
from dataclasses import dataclass

from tunewell.core.jobs import Job
from tunewell.datasets.example import Example
from tunewell.learning.groups import Group, Topic
from tunewell.learning.label_renaming import LabelRename, LabelRenamer
from tunewell.learning.label_service import LabelAnalysis, LabelInfo, LabelService
from tunewell.learning.topics import TopicFinder
from tunewell.versioning.example_service import ExampleService
from tunewell.versioning.service import WorkflowService


@dataclass(frozen=True, kw_only=True)
class LabelUseCases:
    """A rename applies to every version at once. Any other change takes effect with the next data update."""

    workflow_service: WorkflowService
    example_service: ExampleService
    label_service: LabelService
    renamer: LabelRenamer
    topic_finder: TopicFinder

    def list_labels(self, name: str) -> list[LabelInfo]:
        """Return the labels without precision and recall, which takes no model."""
        return self.label_service.list_labels(self.workflow_service.get_workflow(name))

    def find_label(self, name: str, label: str) -> str | None:
        """Return the workflow's spelling of `label`, or None if it is new."""
        return self.label_service.find_label(self.workflow_service.get_workflow(name), label)

    def analyze_labels(self, name: str, job: Job) -> LabelAnalysis:
        return self.label_service.analyze_labels(self.workflow_service.get_workflow(name), job)

    def relabel_examples(self, name: str, labels_by_input: Mapping[str, str]) -> list[str]:
        """Correct train examples, and return messages about the change."""
        return self.example_service.relabel_examples(name, labels_by_input)

    def keep_label(self, name: str, text: str, label: str, *, is_kept: bool = True) -> None:
        """Set whether the example is exempt from being a suspect."""
        self.label_service.keep_label(name, text, label, is_kept=is_kept)

    def rename_label(self, name: str, old_label: str, new_label: str, actor: str) -> LabelRename:
        """Rename a label, or merge it into `new_label` if that exists."""
        return self.renamer.rename_label(name, old_label, new_label, actor)

    def undo_rename(self, rename: LabelRename, actor: str) -> None:
        self.renamer.undo_rename(rename, actor)

    def describe_label(self, name: str, label: str, description: str) -> None:
        """Set the description of `label`, and add the label if it is new."""
        self.label_service.describe_label(name, label, description)

    def retire_label(self, name: str, label: str, actor: str) -> list[Example]:
        """Remove a label, and return the examples that are removed with it."""
        return self.label_service.retire_label(name, label, actor)

    def propose_split(self, name: str, label: str, job: Job) -> list[Group]:
        """Move the held-out examples of `label` to the train set, and cluster all its examples into two groups."""
        return self.label_service.propose_split(name, label, job)

    def suggest_topics(self, name: str, job: Job) -> list[Topic]:
        """Return groups of recently predicted rows that no example covers."""
        return self.topic_finder.suggest_topics(self.workflow_service.get_workflow(name), job)
