import os
import shutil
import subprocess

import pytest

from verify.coq.folder import FLAGS, with_library
from verify.coq.spec_export import imports


class Coq:
    """Compiles modules in one folder, and each module of the library once."""

    def __init__(self, folder):
        self.folder, self.compiled, self.count = folder, {}, 0

    def errors(self, modules, wanted=()):
        """What Coq says of the first module that it rejects; None if it accepts them all."""
        for name, text in with_library(modules, wanted).items():
            if name in modules or self.compiled.get(name) != text:
                (self.folder / f"{name}.v").write_text(text, encoding="utf-8")
                command = ["coqc", *FLAGS, f"{name}.v"]
                done = subprocess.run(
                    command, cwd=self.folder, capture_output=True, text=True, timeout=300, check=False
                )
                if done.returncode:
                    return done.stderr
                self.compiled[name] = text
        return None

    def errors_in(self, proofs):
        """The same, of a ProofFile."""
        self.count += 1
        return self.errors({f"Test{self.count}": "\n\n".join([imports(proofs.modules), *proofs.commands])})


@pytest.fixture(scope="session")
def coq(tmp_path_factory):
    if not shutil.which("coqc"):
        if os.environ.get("VERIFY_REQUIRE_COQ"):
            pytest.fail("coqc is required, and is not installed")
        pytest.skip("coqc is not installed")
    return Coq(tmp_path_factory.mktemp("coq"))
