"""Dispatching the worker's commands to the engines."""

from collections.abc import Iterator
from pathlib import Path

from tunewell.llm.worker.ipc import (
    CompleteCommand,
    ConvertCommand,
    DetectGpuCommand,
    EmbedCommand,
    EmbedWordsCommand,
    ExtractStatesCommand,
    InspectCommand,
    WorkerCommand,
    WorkerMessage,
)

# Lazy, so that a failure to load llama.cpp is reported as the first command's error.
lazy from tunewell.llm.native.embedding import EmbeddingEngine
lazy from tunewell.llm.native.engine import CompletionEngine
lazy from tunewell.llm.native.gguf_conversion import convert_to_gguf
lazy from tunewell.llm.native.llama_model import has_gpu
lazy from tunewell.llm.native.static_embedding import StaticEmbeddingEngine
lazy from tunewell.llm.native.word_embedding import WordEmbeddingEngine

type _Engine = CompletionEngine | EmbeddingEngine | StaticEmbeddingEngine | WordEmbeddingEngine


class CommandHandler:
    """Runs commands, and keeps the most recently used model loaded between them."""

    def __init__(self) -> None:
        self._engines: list[_Engine] = []
        self._file_version: tuple[Path, int, int, int] | None = None

    def run_command(self, command: WorkerCommand) -> Iterator[WorkerMessage]:
        """Yield the messages of `command`, without the final one."""
        match command:
            case CompleteCommand():
                engine = self._load_engine(CompletionEngine, command.model_path)
                yield from engine.generate_completions(command.requests)
            case InspectCommand():
                engine = self._load_engine(CompletionEngine, command.model_path)
                yield WorkerMessage(traits=engine.get_traits())
            case ExtractStatesCommand():
                yield from self._load_engine(CompletionEngine, command.model_path).extract_states(command.requests)
            case EmbedCommand(is_static=True):
                vectors = self._load_engine(StaticEmbeddingEngine, command.model_path).embed_texts(command.texts)
                yield WorkerMessage(vectors=vectors.tobytes())
            case EmbedCommand():
                vectors = self._load_engine(EmbeddingEngine, command.model_path).embed_texts(command.texts)
                yield WorkerMessage(vectors=vectors.tobytes())
            case EmbedWordsCommand():
                for block in self._load_engine(WordEmbeddingEngine, command.model_path).embed_words(command.word_lists):
                    yield WorkerMessage(vectors=block.tobytes())
            case ConvertCommand():
                convert_to_gguf(command.source_directory, command.target_path, command.file_type)
            case DetectGpuCommand():
                yield WorkerMessage(has_gpu=has_gpu())

    def _load_engine[E: (CompletionEngine, EmbeddingEngine, StaticEmbeddingEngine, WordEmbeddingEngine)](
        self, engine_class: type[E], path: Path
    ) -> E:
        """Return the loaded engine if it has `engine_class` and its file is unchanged, or else load one.

        An encoder's text engine and word engine stay loaded together, because a predictor may use both on each batch.
        """
        stat = path.stat()
        file_version = (path, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns)
        while self._engines and file_version != self._file_version:
            self._engines.pop().model.close()
        for loaded_engine in self._engines:
            if isinstance(loaded_engine, engine_class):
                return loaded_engine
        engine = engine_class(path)
        self._engines.append(engine)
        self._file_version = file_version
        return engine
