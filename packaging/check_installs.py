"""Installs a wheel, and then the last commit by git+file://, each in a clean environment outside
the checkout. Each must do all that uses.py asks. Run it under on-screen."""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from outside import ROOT, Account
from uses import check_uses


def check(requirement: str, folder: Path, kernels: Path) -> None:
    print(f"Installing {requirement}", flush=True)
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    options = ["--quiet", "--disable-pip-version-check", "--no-compile"]
    install = ["install", *options, "--constraint", ROOT / "requirements.lock", requirement]
    subprocess.run([folder / "bin" / "python", "-m", "pip", *install], cwd=folder, check=True)
    account = Account(folder / "home", folder / "bin" / "leapscope")
    account.environment["LEAPSCOPE_CACHE"] = str(kernels)
    check_uses(account)


def main(scratch: Path) -> None:
    build = ["wheel", "--quiet", "--no-deps", "--wheel-dir", scratch, ROOT]
    subprocess.run([sys.executable, "-m", "pip", *build], check=True)
    (wheel,) = scratch.glob("*.whl")
    kernels = scratch / "kernels"  # stamped with their sources, so they need compiling only once
    check(str(wheel), scratch / "from-wheel", kernels)
    check(f"git+{ROOT.as_uri()}", scratch / "from-git", kernels)


if __name__ == "__main__":
    with TemporaryDirectory() as name:
        main(Path(name))
