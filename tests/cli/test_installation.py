"""The packaged Kontor needs nothing of the checkout."""

import os
import re
import subprocess
import sys
from pathlib import Path

from program import PROGRAM, ProgramTest

ROOT = Path(__file__).resolve().parents[2]
sys.path.append(str(ROOT / "tests/packages"))
from builder import package  # noqa: E402
from script_parts import basic, csharp  # noqa: E402

SANITIZERS = {name: value for name, value in os.environ.items() if name.endswith("SAN_OPTIONS")}


class Installation(ProgramTest):
    def output_of(self, *words, stream="stdout"):
        done = subprocess.run(
            words,
            cwd=self.folder,
            env={"PATH": f"{self.prefix}/bin:/usr/bin:/bin", "HOME": self.folder} | SANITIZERS,
            capture_output=True,
            text=True,
        )
        self.assertEqual(done.returncode, 0, done.stderr)
        return getattr(done, stream)

    def test_it_runs_from_another_place(self):
        script = [sys.executable, "-B", ROOT / "packaging/package.py"]
        subprocess.run([*script, "archive", PROGRAM, self.folder], check=True)
        (archive,) = self.folder.glob("kontor-*.tar.gz")
        self.prefix = self.folder / "unpacked here"
        self.prefix.mkdir()
        self.output_of("tar", "-xzf", archive, "-C", self.prefix, "--strip-components=1")
        own, shared = self.prefix / "lib/kontor", self.prefix / "share/kontor"
        for binary in ("kontor", "libtdsodbc.so"):
            paths = re.findall(r"=> (.+) \(|=> not found", self.output_of("ldd", own / binary))
            self.assertEqual(
                [p for p in paths if not p.startswith((str(own), "/lib", "/usr/lib"))], []
            )
        toolchain = bytes((ROOT / ".toolchain").resolve())
        self.assertEqual([p.name for p in own.glob("lib*") if toolchain in p.read_bytes()], [])

        shop = shared / "examples/bookshop"
        mount = f"https://bookshop.example/landing={shop / 'data'}"
        self.assertTrue(
            self.output_of("kontor", "run", *sorted(shop.glob("*.sql")), "--mount", mount)
        )
        orc = """CREATE TABLE o STORED AS ORC AS SELECT TIMESTAMP '2024-02-29 01:02:03' AS t;
                 SELECT * FROM o"""
        self.assertIn(
            "2024-02-29 01:02:03", self.output_of("kontor", "sql", orc, "--dialect", "spark")
        )
        home = 'MessageBox.Show("In " + typeof(object).Assembly.Location);'
        self.write("Scripts.dtsx", package(csharp(home), basic("MsgBox(CInt(1.5))", "Basic")))
        log = self.output_of("kontor", "run", "Scripts.dtsx", stream="stderr")
        self.assertIn(f"In {own}/mono/", log)
        for name in ("kontor", "duckdb", "libarrow", "openssl", "mono"):
            self.assertTrue((shared / "licences" / name).exists(), name)

        for words, choices in (("li", "lineage"), ("lineage a --dow", "--downstream")):
            completing = f"""source "$0"; COMP_WORDS=(kontor {words})
                COMP_CWORD={len(words.split())}; _kontor; echo "${{COMPREPLY[@]}}" """
            completion = self.prefix / "share/bash-completion/completions/kontor"
            self.assertEqual(self.output_of("bash", "-c", completing, completion).strip(), choices)
