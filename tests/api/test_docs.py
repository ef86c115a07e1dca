import re
import subprocess
import sys
from pathlib import Path

DOCUMENTATION_PATH = Path(__file__).parents[2] / "docs" / "python.md"


def test_documented_program_runs_without_importing_qt(tmp_path):
    code_blocks = re.findall(r"```python\n(.*?)```", DOCUMENTATION_PATH.read_text(encoding="utf-8"), re.DOTALL)
    final_block = "import sys\nprint(decision['outcome'], [name for name in sys.modules if 'PySide' in name])"
    program_path = tmp_path / "program.py"
    program_path.write_text("\n".join([*code_blocks, final_block]), encoding="utf-8")

    process = subprocess.run([sys.executable, "-W", "error", program_path], capture_output=True, text=True, check=False)

    assert process.stderr == ""
    assert process.stdout == "recommend []\n"
