"""Rewrites the table in docs/ops.md from what the built compiler supports."""

import json
import re
import subprocess
from collections import defaultdict
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
HEADER = "| Area | Family | Ops |\n|---|---|---|\n"
TABLE = re.compile(re.escape(HEADER) + r"(?:\|.*\n)*")
# Each folder of ops, in the order of the table.
AREAS = {
    "array": "Arrays",
    "math": "Math",
    "nn": "Neural networks",
    "quantized": "Eight-bit ops of TensorFlow 1",
    "image": "Images",
    "linalg": "Linear algebra",
    "sparse": "Sparse and ragged",
    "random": "Random numbers",
    "state": "State and control",
    "operators": "TensorFlow Lite",
}


def table_of(families: dict[str, str]) -> str:
    """`families` maps each op to its family, as in "Pad": "array/Pad"."""
    folders: dict[str, dict[str, list[str]]] = {folder: defaultdict(list) for folder in AREAS}
    for op, family in sorted(families.items()):
        folder, name = family.split("/")
        folders[folder][name].append(f"`{op}`")

    rows = []
    for folder, members in folders.items():
        for number, (name, ops) in enumerate(sorted(members.items())):
            area = f"**{AREAS[folder]}**" if number == 0 else ""
            rows.append(f"| {area} | {name} | {', '.join(ops)} |\n")
    return HEADER + "".join(rows)


def main() -> None:
    families = json.loads(subprocess.check_output([ROOT / "build/bin/tfaot", "ops", "--json"]))
    page = ROOT / "docs/ops.md"
    page.write_text(TABLE.sub(table_of(families), page.read_text(), count=1))


if __name__ == "__main__":
    main()
