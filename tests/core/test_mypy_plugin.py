import subprocess
import sys
from pathlib import Path

REPOSITORY_ROOT = Path(__file__).parents[2]
SOURCE = """\
from pydantic import Field
from tunewell.core.model import FrozenModel

class Base[T](FrozenModel):
    value: T

class Child(Base[int]):
    prompt: str = Field(alias="wording")

child = Child(value=1, prompt="Sort.")
copied: Child = child.copy_with(value=2, prompt="Rank.").copy_with()
child.copy_with(wording="Rank.")
child.copy_with(value="2")
"""


def test_copy_with_keywords_are_checked_against_the_fields(tmp_path):
    source_path = tmp_path / "example.py"
    source_path.write_text(SOURCE)
    command = [sys.executable, "-m", "mypy", "--cache-dir", tmp_path / "cache", "--no-error-summary", source_path]
    output = subprocess.run(command, cwd=REPOSITORY_ROOT, capture_output=True, text=True, check=False).stdout
    errors = [line for line in output.splitlines() if ": error: " in line]
    assert len(errors) == 2, output
    assert 'example.py:12: error: Unexpected keyword argument "wording"' in errors[0]
    assert 'example.py:13: error: Argument "value"' in errors[1]
