"""Bundles the front end into every wheel, so that an install needs no further step."""

import shutil
import subprocess
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class FrontEnd(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        npm, frontend = shutil.which("npm"), Path(self.root) / "frontend"
        if not npm:
            raise RuntimeError("Building Earmark needs Node 26 or later, with npm on the PATH.")
        if not (frontend / "node_modules").exists():
            subprocess.run([npm, "ci", "--omit=dev", "--no-audit"], cwd=frontend, check=True)
        shutil.rmtree(Path(self.root) / "platform/earmark/server/bundle", ignore_errors=True)
        subprocess.run([npm, "run", "build"], cwd=frontend, check=True)
