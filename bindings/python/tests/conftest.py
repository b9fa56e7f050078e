import subprocess
import sys

import pytest


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def command():
    def run(line, status=0):
        ran = subprocess.run([sys.executable, "-m", "noisekiln", *line.split()], capture_output=True, text=True)
        assert ran.returncode == status, ran.stderr
        return ran

    return run
