"""Valid study files drawn from a seed, with the synthetic recordings that they name."""

import csv
import itertools
import math
import random
from pathlib import Path

import numpy as np
import soundfile
import yaml

ORDERS = ["balanced-latin-square", "permutations", "random", "fixed"]
LEVELS = [
    "low",
    "1",
    "01",
    "1.0",
    "NA",
    "null",
    "=x",
    "é 犬",
    "a, b",
    'q"t',
    "true",
    "-6 dB",
    "x × y",
]
OWN_FACTORS = ["wording", "Hint Shown", "group", "score", "mean", "level", "a", "outcome", "n"]
COLUMNS = ["habitat", "Site name", "cell", "factor", "term", "index", "count", "b"]
CLASSES = ["dog", "siren", "knock"]
OWN_CLASSES = ["owl", "NA", "1", "-call", "Wren, song", "犬"]
SCENE_FACTORS = {
    "event_count": [1, [2, 3], 4],
    "snr": [-6, [0, 3], 12],
    "max_polyphony": [1, 2, [2, 3]],
}
RATE = 8000
MOST_TRIALS = 150


class Draw:
    """`file` is the study file. `inert` names the factors that change nothing about a trial."""

    def __init__(self, seed: int, folder: Path | None = None, task: str = "annotate") -> None:
        self.seed, self.task, self.rng = seed, task, random.Random(f"{task} {seed}")
        self.recorded = task != "search" and self.chance(0.4)
        self.has_truth = not self.recorded or self.chance(0.65)
        self.classes = self.rng.sample(OWN_CLASSES if self.recorded else CLASSES, 3)
        self.duration = 20 if task == "search" else self.rng.choice([2, 3, 3.27])
        while self._draw_design() > (16 if task == "search" else MOST_TRIALS):
            pass
        self.file["steps"] = self._steps()
        if any(len(own) > 1 for own in self.levels.values()) and self.chance(0.4):
            self.file["analysis"] = self._analysis()
        if self.recorded:
            self.file["recordings"] = {
                "folder": "sounds",
                "table": "table.csv",
                "labels": self.classes,
            }
        else:
            self.file["soundscapes"] = self._soundscapes()
        if self.recorded and folder:
            self._record(folder)

    @property
    def text(self) -> str:
        return yaml.safe_dump(
            self.file, allow_unicode=True, sort_keys=False, default_flow_style=None
        )

    def chance(self, share: float) -> bool:
        return self.rng.random() < share

    def _named(self, values: list, count: int) -> dict:
        return dict(
            zip(self.rng.sample(LEVELS, count), self.rng.sample(values, count), strict=True)
        )

    def _levels(self, factor: str, count: int) -> list | dict:
        first, second, third = self.classes
        if self.task == "search" and factor in ("task", "interface"):
            return self.rng.sample(
                CLASSES if factor == "task" else ["manual", "interactive", "ised"], count
            )
        if factor == "visualization":
            return self.rng.sample(["waveform", "spectrogram", "none"], count)
        values = SCENE_FACTORS | {
            "interface": [{"aids": {aid: False}} for aid in ("zoom", "loop", "undo")],
            "task": [
                {"labels": [first]},
                {"labels": [third, second]}
                | ({"proximity": False} if self.task == "annotate" else {}),
                {"prompt": "Go."},
            ],
            "plays": [1, 2, 5],
        }
        return (
            self._named(values[factor], count)
            if factor in values
            else self.rng.sample(LEVELS, count)
        )

    def _draw_design(self) -> int:
        """The factors and sizes. Gives the number of main trials."""
        rng = self.rng
        self.own = rng.choice(OWN_FACTORS)
        of_stimuli = [rng.choice(COLUMNS)] if self.recorded else rng.sample(list(SCENE_FACTORS), 2)
        kinds = {"annotate": ["visualization", "interface", "task"], "count": ["plays", "task"]}
        if self.task == "search":
            of_stimuli = ["task"]
            names = [
                "task",
                *rng.choice([["interface"]] * 3 + [[self.own], ["interface", self.own], []]),
            ]
        else:
            names = rng.sample(
                [self.own, *of_stimuli, *kinds[self.task]], rng.choice([0, 1, 1, 2, 2, 2, 3])
            )
        within = [name for name in names if self.chance(0.55)]
        crossed = len(within) > 1 and self.chance(0.5)
        counts = {name: rng.choice([1, 2, 2, 2, 2, 3, 3]) for name in names}
        counts |= dict.fromkeys(within if crossed else (), rng.choice([2, 3]))
        self.levels = {name: self._levels(name, counts[name]) for name in names}
        self.of_stimuli = [name for name in names if name in of_stimuli]
        self.inert = set(names) - {"task", *SCENE_FACTORS}
        blocks = counts[within[0]] if crossed else math.prod(counts[name] for name in within)
        pools = math.prod(counts[name] for name in within if name in of_stimuli)
        repeats, each = self.chance(0.25), rng.randint(1, 2 if self.task == "search" else 5)
        self.per_cell = each * (1 if repeats else max(1, blocks // pools))
        self.settings = {"order": rng.choice(ORDERS), "repeat_stimuli": repeats}
        if self.chance(0.4):
            self.settings["trials"] = each = rng.randint(1, each)
        people = rng.choice([1, 2, 3, 4, 5, 6, 8])
        self.file = {
            "name": f"{self.task}-{self.seed}",
            "seed": self.seed,
            "participants_per_cell": people,
            "between": {name: self.levels[name] for name in names if name not in within},
            "within": {name: self.levels[name] for name in within},
            "within_design": "crossed" if crossed else "factorial",
            "within_order": rng.choice(ORDERS),
        }
        cells = math.prod(counts[name] for name in names if name not in within)
        scenes = self.per_cell * math.prod(counts[name] for name in self.of_stimuli)
        return max(people * cells * blocks * each, 4 * scenes)

    def _steps(self) -> list:
        rng, settings = self.rng, self.settings
        if self.chance(0.35):
            settings["time_limit"] = rng.choice([15, 30, 45])
        if self.has_truth and self.task != "search" and self.chance(0.35):
            settings["checks"] = 1
        if self.task == "annotate":
            settings["proximity"] = self.chance(0.5)
            # Spectrograms would take most of the time.
            settings["visualization"] = rng.choice(["waveform", "none"])
        block = [{self.task: settings}]
        if self.own in self.levels:
            when = {self.own: self.levels[self.own][0]}
            block.insert(0, {"instructions": {"text": "A hint.", "when": when}})
        if self.chance(0.4):
            block.append({"questionnaire": [{"id": "ease", "type": "likert", "text": "Easy?"}]})
        steps = [{"each_block": block}]
        if self.chance(0.35):
            practice = {"feedback": self.chance(0.5)}
            if self.has_truth and self.task != "search" and self.chance(0.4):
                practice |= {"min_score": 0.3, "tries": 2}
            rng.choice([steps, block]).insert(0, {"practice": practice})
        if self.chance(0.15):
            steps.insert(0, {"screening": "tones"})
        if self.chance(0.5):
            steps.insert(0, {"consent": "Do you agree?"})
        if self.chance(0.3):
            age = {"id": "age", "type": "number", "text": "Age?", "min": 18}
            uses = {
                "id": "uses",
                "type": "multiple",
                "text": "Which?",
                "options": rng.sample(LEVELS, 3),
            }
            steps.append({"questionnaire": [age, uses]})
        return steps

    def _analysis(self) -> dict:
        rng, varied = self.rng, [name for name, own in self.levels.items() if len(own) > 1]
        scores = {"annotate": ["segment_f", "event_f"], "search": ["time_to_80", "recall"]}
        outcomes = ["log_seconds", *(scores.get(self.task, ["score"]) if self.has_truth else ())]
        compared = rng.sample(varied, rng.randint(1, min(2, len(varied))))
        compare = {name: rng.sample(list(self.levels[name]), 2) for name in compared}
        plan = {"outcome": rng.choice(outcomes), "contrasts": [{"compare": compare}]}
        covariates = [{"column": "duration"}] if self.recorded else []
        if "questionnaire" in self.file["steps"][-1]:
            covariates.append({"question": "age"})
        options = {
            "covariates": covariates,
            "exclude": [{"flag": rng.choice(["speeding", "not_listening"])}],
            "smallest_effect": 0.1,
        }
        return plan | {key: value for key, value in options.items() if self.chance(0.6)}

    def _soundscapes(self) -> dict:
        section = {"per_cell": self.per_cell, "duration": self.duration, "sample_rate": RATE}
        section |= {"labels": self.classes, "event_duration": [0.2, 0.5]}
        if self.task == "search":
            return section | {"events_per_class": 2, "max_polyphony": 1}
        # Three sounds at once take three events.
        if {"max_polyphony", "event_count"} <= self.levels.keys():
            counts = self.levels["event_count"]
            counts.update(zip(counts, [3, 4, 5], strict=False))
        return section | ({} if "event_count" in self.levels else {"event_count": [3, 4]})

    def _record(self, folder: Path) -> None:
        """Noise with made-up truth. Some recordings have no event."""
        rng, noise = self.rng, np.random.default_rng(self.seed)
        cells = itertools.product(*(self.levels[name] for name in self.of_stimuli))
        rows = [("main", *cell) for cell in cells for _ in range(self.per_cell)]
        rows += [(role, *[""] * len(self.of_stimuli)) for role in ("practice", "check") * 27]
        (folder / "sounds").mkdir()
        for number, (role, *_) in enumerate(rows):
            seconds = self.duration + rng.choice([0, 0, 0.55])
            samples = 0.05 * noise.standard_normal(int(seconds * RATE))
            soundfile.write(folder / f"sounds/{number:03}.wav", samples, RATE)
            onsets = [rng.uniform(0, seconds - 0.7) for _ in range(rng.randint(role != "main", 4))]
            lines = (
                f"{at:.3f}\t{at + rng.uniform(0.05, 0.7):.3f}\t{rng.choice(self.classes)}\n"
                for at in onsets
            )
            if self.has_truth:
                (folder / f"sounds/{number:03}.txt").write_text("".join(lines), "utf-8")
        with (folder / "table.csv").open("w", encoding="utf-8", newline="") as table:
            listed = ((f"{number:03}.wav", *row) for number, row in enumerate(rows))
            csv.writer(table).writerows([("file", "role", *self.of_stimuli), *listed])
