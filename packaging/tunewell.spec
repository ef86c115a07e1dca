# The PyInstaller specification. bundle.py runs it in an environment where Tunewell's wheel is installed.
import re
import sys
from importlib.metadata import version
from pathlib import Path

from pydantic_monty._binary import find_monty_binary
from PyInstaller.utils.hooks import collect_data_files, collect_dynamic_libs, collect_submodules, copy_metadata
from PySide6.QtGui import QImageReader

sys.path.append(SPECPATH)
from notices import build_license_notices

ICON_SCALE = 16
# PyInstaller finds `lazy import` like any other import statement. It cannot find an import by name, or one in a
# compiled extension, so every module of these packages is collected.
FULLY_COLLECTED_PACKAGES = (
    "tunewell",
    "chardet",
    "huggingface_hub",
    "lucide.data",
    "phonenumbers",
    "pydantic_monty",
    "rapidfuzz",
    "textual.widgets",
)
TEST_MODULE_PATTERN = re.compile(r"\.(tests|conftest|__pyinstaller)(\.|$)")
# Qt's plugins for embedded screens, GTK and photographs each need system libraries that a desktop may lack.
UNUSED_QT_FILE_PATTERN = re.compile(
    "(?i)eglfs|egldevice|linuxfb|libqvnc|vkkhr|minimalegl|gtk3|qtiff|qwebp|plugins.generic|Qt.translations"
)


def render_icon():
    path = Path(workpath, "tunewell.png")
    reader = QImageReader(str(Path(SPECPATH).parent / "resources" / "icons" / "tunewell.svg"))
    reader.setScaledSize(reader.size() * ICON_SCALE)
    assert reader.read().save(str(path)), f"The icon could not be rendered to {path}."
    return str(path)


def write_license_notices():
    path = Path(workpath, "LICENCES.txt")
    path.write_text(build_license_notices(), encoding="utf-8")
    return str(path)


def collect_hidden_imports():
    names = []
    for package in FULLY_COLLECTED_PACKAGES:
        names += collect_submodules(package, filter=lambda name: not TEST_MODULE_PATTERN.search(name))
    return names


def remove_unused_qt_files(entries):
    return [entry for entry in entries if not UNUSED_QT_FILE_PATTERN.search(entry[0])]


icon_path = render_icon()
analysis = Analysis(
    [str(Path(SPECPATH, "launcher.py"))],
    binaries=[
        *collect_dynamic_libs("llama_cpp", search_patterns=["*.dll", "*.dylib", "*.so", "*.so.?"]),
        (find_monty_binary(), "."),
    ],
    datas=[
        *collect_data_files("tunewell"),
        *collect_data_files("tunewell._bundled", include_py_files=True),
        *collect_data_files("chardet"),
        *collect_data_files("lucide"),
        *collect_data_files("stdnum", includes=["iban.dat"]),
        *copy_metadata("tunewell", recursive=True),
        (write_license_notices(), "."),
    ],
    hiddenimports=collect_hidden_imports(),
    hooksconfig={"matplotlib": {"backends": ["Agg", "QtAgg", "svg", "pdf"]}},
    excludes=["tkinter", "readline", "pip", "setuptools", "PySide6.QtNetwork"],
)
analysis.binaries = remove_unused_qt_files(analysis.binaries)
analysis.datas = remove_unused_qt_files(analysis.datas)
if sys.platform == "linux":
    # The Debian package depends on these libraries instead, and so gets the system's security updates.
    analysis.exclude_system_libraries()

has_console_by_name = {"tunewell": False}
if sys.platform == "win32":
    # On Windows, an executable that opens no console cannot print to one either.
    has_console_by_name["tunewell-cli"] = True

module_archive = PYZ(analysis.pure)
interpreter_options = [("X utf8", None, "OPTION")]
executables = [
    EXE(
        module_archive,
        analysis.scripts,
        interpreter_options,
        exclude_binaries=True,
        name=name,
        console=has_console,
        icon=icon_path,
        upx=False,
    )
    for name, has_console in has_console_by_name.items()
]
collection = COLLECT(*executables, analysis.binaries, analysis.datas, name="tunewell", upx=False)
if sys.platform == "darwin":
    BUNDLE(
        collection, name="Tunewell.app", icon=icon_path, bundle_identifier="app.tunewell", version=version("tunewell")
    )
