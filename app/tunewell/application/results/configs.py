"""Results that describe pipeline configs: versions, proposals and evolved programs."""

from datetime import datetime
from typing import Any, Self

from pydantic import Field

from tunewell.application.results.base import ResultModel
from tunewell.tuning.pareto_front import Program
from tunewell.versioning.version import WorkflowVersion
from tunewell.workflows.config import Candidate, PipelineConfig
from tunewell.workflows.diff import describe_changes


class SkillResult(ResultModel):
    title: str
    when: str
    do: str


class ConfigResult(ResultModel):
    """A pipeline config. The Python API accepts this object back as part of a proposal."""

    model: str
    encoders: tuple[str, ...]
    train_set_digest: str = Field(serialization_alias="examples")
    instruction: str
    hints: tuple[str, ...]
    skills: list[SkillResult]
    steps: list[dict[str, Any]]
    """The parameters of each component, whose keys the component defines."""
    code: str | None

    @classmethod
    def from_config(cls, config: PipelineConfig) -> Self:
        return cls(
            model=config.model,
            encoders=config.encoders,
            train_set_digest=config.train_set_digest,
            instruction=config.instruction,
            hints=config.hints,
            skills=[SkillResult.from_attributes(skill) for skill in config.skills],
            steps=[step.model_dump(mode="json") for step in config.steps],
            code=config.code,
        )


class VersionResult(ResultModel):
    """An approved version."""

    number: int
    config: ConfigResult = Field(serialization_alias="recipe")
    approved_by: str
    approved_at: datetime
    workflow_digest: str = Field(serialization_alias="workflow")
    round_number: int | None = Field(serialization_alias="round")
    replaced_version: int | None = Field(serialization_alias="replaced")

    @classmethod
    def from_version(cls, version: WorkflowVersion) -> Self:
        return cls(
            number=version.number,
            config=ConfigResult.from_config(version.config),
            approved_by=version.approved_by,
            approved_at=version.approved_at,
            workflow_digest=version.workflow_digest,
            round_number=version.round_number,
            replaced_version=version.replaced_version,
        )


class ProposalResult(ResultModel):
    """A candidate, with its differences from the active version."""

    config: ConfigResult = Field(serialization_alias="recipe")
    hypothesis: str
    changes: list[str]

    @classmethod
    def from_candidate(cls, candidate: Candidate, active_config: PipelineConfig) -> Self:
        return cls(
            config=ConfigResult.from_config(candidate.config),
            hypothesis=candidate.hypothesis,
            changes=describe_changes(active_config, candidate.config),
        )


class ProposalListResult(ResultModel):
    proposals: list[ProposalResult]


class SubmittedProposalResult(ResultModel):
    """A stored candidate, identified by the digest of its config."""

    digest: str = Field(serialization_alias="proposal")
    changes: list[str]


class ProgramResult(ResultModel):
    """A program from skill evolution, with its score on the train set."""

    hypothesis: str
    number: int
    created: datetime
    parent: int | None
    skill: SkillResult | None
    row_count: int = Field(serialization_alias="rows")
    accuracy: float
    tokens_per_row: float = Field(serialization_alias="tokens")
    fixed_count: int = Field(serialization_alias="fixed")
    broken_count: int = Field(serialization_alias="broke")
    state: str
    reviewed_by: str
    summary: str
    skills: list[SkillResult]
    is_redacted: bool = Field(default=False, serialization_alias="rows_withheld")

    @classmethod
    def from_program(cls, program: Program) -> Self:
        return cls(
            hypothesis=program.hypothesis,
            number=program.number,
            created=program.created,
            parent=program.parent,
            skill=SkillResult.from_attributes(program.skill) if program.skill else None,
            row_count=program.rows,
            accuracy=program.accuracy,
            tokens_per_row=program.tokens,
            fixed_count=program.fixed,
            broken_count=program.broke,
            state=program.state,
            reviewed_by=program.reviewed_by,
            summary=program.config.format_summary(),
            skills=[SkillResult.from_attributes(skill) for skill in program.config.skills],
        )

    def redact_rows(self) -> Self:
        """Remove the skills and the hypothesis, which are generated from failed rows and can quote them."""
        return self.copy_with(skills=[], skill=None, hypothesis="", is_redacted=True)


class ProgramListResult(ResultModel):
    programs: list[ProgramResult]


class ParetoFrontResult(ResultModel):
    programs: list[ProgramResult] = Field(serialization_alias="frontier")
