"""Collecting the licenses of everything in a bundle into one text."""

import re
import sys
import sysconfig
from collections.abc import Iterator
from importlib.metadata import Distribution, distributions
from pathlib import Path
from urllib.request import urlopen

_LICENSE_FILE_PATTERN = re.compile(r"licen[cs]e|copying|notice", re.IGNORECASE)
_SECTION_SEPARATOR = "=" * 80
_TIMEOUT_SECONDS = 60
_QT_NOTICE = (
    "Qt and PySide6 are used unchanged under the GNU LGPL version 3, which follows with the GPL that it adds to. Their "
    "libraries are separate files in this folder, which you may replace. Their source is at https://download.qt.io."
)


def build_license_notices() -> str:
    """Return the licenses of Python, of Qt, and of every distribution in the current environment."""
    python_directory = sys.base_prefix if sys.platform == "win32" else sysconfig.get_path("stdlib")
    texts_by_title = {
        "Python": [Path(python_directory, "LICENSE.txt").read_text(encoding="utf-8")],
        # PySide6's wheels do not include the text of their license.
        "Qt": [_QT_NOTICE, _load_gnu_license("LGPL"), _load_gnu_license("GPL")],
    }
    for distribution in sorted(distributions(), key=lambda distribution: distribution.name.lower()):
        texts_by_title[f"{distribution.name} {distribution.version}"] = list(_iterate_license_texts(distribution))
    paragraphs = []
    for title, texts in texts_by_title.items():
        paragraphs += [f"{_SECTION_SEPARATOR}\n{title}", *texts]
    return "\n\n".join(paragraphs)


def _iterate_license_texts(distribution: Distribution) -> Iterator[str]:
    """Yield the license that the metadata declares, and then the content of each license file."""
    metadata = distribution.metadata.json
    classifiers = [line for line in metadata.get("classifier", ()) if line.startswith("License")]
    yield str(metadata.get("license_expression") or metadata.get("license") or "\n".join(classifiers))
    for file in distribution.files or ():
        if _LICENSE_FILE_PATTERN.search(file.as_posix()) and file.suffix not in (".py", ".pyc"):
            yield file.read_binary().decode(errors="replace")


def _load_gnu_license(name: str) -> str:
    """Return version 3 of the license `name`, from the system's copy or else from gnu.org."""
    system_path = Path("/usr/share/common-licenses", f"{name}-3")
    if system_path.exists():
        return system_path.read_text(encoding="utf-8")
    with urlopen(f"https://www.gnu.org/licenses/{name.lower()}-3.0.txt", timeout=_TIMEOUT_SECONDS) as response:
        return str(response.read().decode())
