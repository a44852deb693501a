"""Rewrites the list in docs/ops.md from what the built compiler supports."""

import re
import subprocess
import textwrap
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# From the sentence that introduces the list up to the next heading.
LIST = re.compile(r"(?<=from `tfaot ops`\.\n\n).*?(?=^## )", re.DOTALL | re.MULTILINE)


def main() -> None:
    ops = subprocess.check_output([ROOT / "build/bin/tfaot", "ops"], text=True).split()
    listing = textwrap.fill(", ".join(f"`{op}`" for op in ops), width=100)
    page = ROOT / "docs/ops.md"
    page.write_text(LIST.sub(listing + "\n\n", page.read_text(), count=1))


if __name__ == "__main__":
    main()
