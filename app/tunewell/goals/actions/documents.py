"""The actions that read and search documents."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from pydantic import Field

from tunewell.core.errors import InvalidInputError, NotFoundError, TunewellError
from tunewell.core.formatting import format_count, truncate_text
from tunewell.core.jobs import Job, ProgressTracker
from tunewell.formats.documents.chunking import split_passages
from tunewell.formats.documents.reader import DOCUMENT_EXTENSIONS, read_document
from tunewell.goals.actions.base import Action, ActionContext, Preview, Result, given
lazy from tunewell.features.ngrams import NgramVectorizer

_MAX_DOCUMENT_COUNT = 5000
_MAX_CHUNK_COUNT = 100_000


class ReadFile(Action):
    """Returns the text of a document."""

    name = "read_file"
    title = "Read a file"
    operation = "retrieve"
    metrics = ("characters",)
    path: str = given("File", "file")

    def preview(self, context: ActionContext) -> Preview:
        return Preview(summary=f"Read {context.path(self.path)}.")

    def perform(self, context: ActionContext) -> Result:
        text = read_document(context.path(self.path))
        return Result(text=text, metrics={"characters": len(text)})


class _Chunk(NamedTuple):
    file_name: str
    text: str


class SearchDirectory(Action):
    """Returns the chunks in a directory tree that are most similar to `query`, by character n-grams."""

    name = "search_folder"
    title = "Search a folder's documents"
    operation = "retrieve"
    metrics = ("documents",)
    prompt_field = "query"
    # `folder` and `most` are the documented keys of this action's params.
    folder: str = given("Folder", "folder")
    query: str = given("Look for", "text")
    most: int = Field(default=5, ge=1, le=100, title="Passages")

    def preview(self, context: ActionContext) -> Preview:
        return Preview(summary=f"Search the documents in {context.path(self.folder)}.")

    def perform(self, context: ActionContext) -> Result:
        directory = context.path(self.folder)
        paths = _list_documents(directory, context)
        chunks, unreadable_names = _read_chunks(paths, context.job)
        if not chunks:
            raise NotFoundError(
                f"There is no document with any text in {directory}.", code="documents_not_found", directory=directory
            )
        matches = _find_similar_chunks(chunks, self.query, self.most)
        warning = ""
        if unreadable_names:
            name_list = truncate_text(", ".join(unreadable_names))
            warning = f"{format_count(len(unreadable_names), 'file')} could not be read: {name_list}."
        return Result(
            text="\n\n".join(f"[{chunk.file_name}] {chunk.text}" for chunk in matches),
            metrics={"documents": len(paths) - len(unreadable_names)},
            warning=warning,
        )


def _list_documents(directory: Path, context: ActionContext) -> list[Path]:
    """Return the documents under `directory` that the run may read, sorted by path."""
    if not directory.is_dir():
        raise NotFoundError(f"There is no folder {directory}.", code="search_directory_missing", directory=directory)
    paths = []
    for path in directory.rglob("*"):
        context.job.raise_if_cancelled()
        is_document = path.suffix.lower() in DOCUMENT_EXTENSIONS and path.is_file()
        # A symbolic link that leads out of the directory is not followed.
        if is_document and path.resolve().is_relative_to(directory):
            paths.append(path)
        if len(paths) > _MAX_DOCUMENT_COUNT:
            raise InvalidInputError(
                f"{directory} has more than {_MAX_DOCUMENT_COUNT:,} documents. Pick a smaller folder.",
                code="too_many_documents",
                directory=directory,
            )
    return sorted(path for path in paths if context.access is None or context.access.is_readable(path))


def _read_chunks(paths: Sequence[Path], job: Job) -> tuple[list[_Chunk], list[str]]:
    """Return the chunks of all readable documents, and the file names of the unreadable ones."""
    chunks: list[_Chunk] = []
    unreadable_names = []
    progress = ProgressTracker(job, "Reading the documents", len(paths))
    for path in paths:
        try:
            chunks += [_Chunk(path.name, text) for text in split_passages(read_document(path))]
        except TunewellError, OSError:
            unreadable_names.append(path.name)
        if len(chunks) > _MAX_CHUNK_COUNT:
            raise InvalidInputError(
                f"The documents have more than {_MAX_CHUNK_COUNT:,} passages. Pick a smaller folder.",
                code="too_many_search_passages",
            )
        progress.advance_progress()
    return chunks, unreadable_names


def _find_similar_chunks(chunks: Sequence[_Chunk], query: str, max_count: int) -> list[_Chunk]:
    """Return at most `max_count` chunks that share an n-gram with `query`, by decreasing cosine similarity."""
    vectorizer = NgramVectorizer([chunk.text for chunk in chunks])
    similarities = (vectorizer.train_features @ vectorizer.transform([query]).T).toarray().ravel()
    top_indices = (-similarities).argsort()[:max_count]
    return [chunks[index] for index in top_indices if similarities[index] > 0]
