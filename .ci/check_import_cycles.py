"""Fails if any Python files import each other in a circle. Late and type-only imports count."""

import sys
from pathlib import Path

import grimp

ROOT = Path(__file__).resolve().parents[1]

packages = [f"earmark.{path.parent.name}" for path in ROOT.glob("*/earmark/*/__init__.py")]
graph = grimp.build_graph(*packages, cache_dir=None)
circles = {}
for module in sorted(graph.modules):
    for imported in sorted(graph.find_modules_directly_imported_by(module) - {module}):
        if way_back := graph.find_shortest_chain(imported, module):
            circles.setdefault(frozenset(way_back), " -> ".join([module, *way_back]))
if circles:
    sys.exit("\n".join(["These files import each other in a circle:", *circles.values()]))
print(f"No circle among the imports of {len(graph.modules)} files.")
