import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[2]
INSTALLED_AS = {"dags": "vte_dags", "jobs": "jobs", "sql": "vte_sql", "vte_models": "vte_models"}


def test_the_wheel_carries_every_module_query_and_data_file_and_nothing_stale(tmp_path):
    for folder in INSTALLED_AS:
        shutil.copytree(ROOT / folder, tmp_path / folder, ignore=shutil.ignore_patterns("__pycache__", ".*"))
    for file in ("pyproject.toml", "setup.py", "README.md", "LICENSE"):
        shutil.copy(ROOT / file, tmp_path)
    expected = {
        f"{package}/{file.relative_to(tmp_path / folder)}"
        for folder, package in INSTALLED_AS.items()
        for file in (tmp_path / folder).rglob("*")
        if file.is_file()
    }
    stale = tmp_path / "build" / "lib" / "vte_models" / "rules" / "of_an_earlier_release.py"
    stale.parent.mkdir(parents=True)
    stale.touch()
    build = "from setuptools.build_meta import build_wheel; build_wheel('dist')"
    subprocess.run([sys.executable, "-c", build], cwd=tmp_path, check=True, capture_output=True)

    [wheel] = (tmp_path / "dist").iterdir()
    with zipfile.ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if ".dist-info/" not in name} == expected
