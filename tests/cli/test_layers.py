"""The check of the layers, on a tree that breaks them."""

import shutil
import subprocess
import sys
from pathlib import Path

from program import ProgramTest

ROOT = Path(__file__).parents[2]


class LayerTest(ProgramTest):
    def test_breaches_are_named(self):
        shutil.copytree(ROOT / "docs", self.folder / "docs")
        self.write("src/files/a.h", '#include "base/error.h"\n#include "catalog/entry.h"\n')
        self.write("src/cli/b.cpp", '#include "jobs/errors.h"\n#include "engine/spark/site.h"\n')
        command = [sys.executable, ROOT / "tools/check_layers.py", self.folder]
        done = subprocess.run(command, capture_output=True, text=True)
        self.assertEqual(done.returncode, 1)
        self.assertEqual(
            done.stderr.splitlines(),
            [
                "src/cli/b.cpp:2: cli may not include engine/spark/site.h",
                "src/files/a.h:2: files may not include catalog/entry.h",
            ],
        )
