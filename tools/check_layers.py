"""Checks every include under src/ against the table of layers in docs/architecture.md."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROW = re.compile(r"^\| `(\w+)` \|.*\|([^|]*)\|$", re.MULTILINE)
INCLUDE = re.compile(r'#include "((\w+)/[^"]+)"')
# Nothing above the engine may learn which one runs.
ENGINES = ("engine/duckdb/", "engine/spark/")


def reach_of_layers(architecture: str) -> dict[str, set[str]]:
    """A layer may include itself, those that its row names, and whatever they may."""
    reach: dict[str, set[str]] = {}
    for layer, allowed in ROW.findall(architecture):
        below = list(reach) if allowed.strip() == "all" else re.findall(r"`(\w+)`", allowed)
        reach[layer] = {layer}.union(*(reach[name] for name in below))
    return reach


def breaches(root: Path) -> Iterator[str]:
    table = (root / "docs/architecture.md").read_text().split("\n## ")[0]
    reach = reach_of_layers(table)
    for path in sorted([*root.glob("src/**/*.h"), *root.glob("src/**/*.cpp")]):
        name = path.relative_to(root)
        layer = name.parts[1]
        for number, line in enumerate(path.read_text().splitlines(), 1):
            if found := INCLUDE.match(line):
                is_hidden = layer != "engine" and found[1].startswith(ENGINES)
                if is_hidden or found[2] not in reach.get(layer, ()):
                    yield f"{name}:{number}: {layer} may not include {found[1]}"


if __name__ == "__main__":
    sys.exit("\n".join(breaches(Path(sys.argv[1]))) or None)
