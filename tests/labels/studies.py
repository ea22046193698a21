"""A study of 500 labels in 10 groups of 5 groups, with synthetic sounds."""

import numpy as np
import soundfile

RATE = 8000
SCENES = """soundscapes:
  {per_cell: 2, duration: 3, sample_rate: 8000, event_count: 2, labels: [siren, knock]}
"""


def write_labels(folder):
    """The scenes' two classes come first in their groups. The first 20 labels have examples."""
    names = [f"kind_{n}" for n in range(500)]
    names[0], names[50], names[499] = "siren", "knock", "Mésange"
    (folder / "sounds").mkdir()
    rows = ["Category;Subcategory;Label;Definition;Example"]
    for n, name in enumerate(names):
        example = f"sounds/{n}.wav" if n < 20 else ""
        rows.append(f"family {n // 50};genus {n // 10};{name};Sounds like tone{n}x.;{example}")
        if example:
            tone = np.sin(2 * np.pi * (300 + 20 * n) * np.arange(RATE) / RATE)
            soundfile.write(folder / example, 0.9 * tone, RATE)
    (folder / "labels.csv").write_bytes("\r\n".join(rows).encode("cp1252"))
    return f"labels: labels.csv\n{SCENES}"
