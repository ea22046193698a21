"""Filling one cell of the design: which events each scene has, and when.

Clips are assigned evenly. A scene that then cannot reach its target trades events with the cell's
other scenes, failing that takes other clips of the same classes, and last has its events cut
shorter. None of these changes how often a class occurs in the cell.
"""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.random import Generator

from earmark.base import EarmarkError
from earmark.design.stimuli import Distribution, Soundscapes
from earmark.soundscapes.bank import FRAMES_A_SECOND
from earmark.soundscapes.clip_assignment import ClipAssigner, ClipPart, cut, lengths
from earmark.soundscapes.complexity import Frames
from earmark.soundscapes.placement import Placer, Target

GINI_TOLERANCE = 0.02
"""How near a scene comes to a Gini that is given as one value, or drawn."""
GINI_MARGIN = 0.004
"""How far a scene stays inside a range, so that no rounding puts it in the next level."""
ATTEMPTS = 24


@dataclass
class SceneDraft:
    target: Target
    parts: list[ClipPart] = field(default_factory=list)
    onsets: list[int] = field(default_factory=list)

    def shortfall(self) -> float:
        return self.target.shortfall(lengths(self.parts))


class CellFiller:
    def __init__(
        self,
        name: str,
        settings: Soundscapes,
        assigner: ClipAssigner,
        rng: Generator,
        protected: list[str],
    ) -> None:
        self.name, self.settings, self.assigner, self.rng = name, settings, assigner, rng
        self.protected = protected
        self.total = assigner.total
        self.needed = assigner.held_out.label if assigner.held_out else ""
        clips = sum(map(len, assigner.cycles.values())) - bool(assigner.held_out)
        self.most_events = min(
            len(assigner.cycles) if not settings.allow_repeated_label else 10**5,
            clips if not settings.allow_repeated_source else 10**5,
        )

    def fill(self) -> list[SceneDraft]:
        drafts = [self._draft(index, []) for index in range(self.settings.per_cell)]
        waiting = [(index, draft) for index, draft in enumerate(drafts) if not draft.onsets]
        for position, (index, draft) in enumerate(waiting):
            partners = [other for _, other in waiting[position + 1 : position + 31]]
            # Long scenes cost more to try, and chance helps them less.
            for attempt in range(max(2, min(ATTEMPTS, 2000 // len(draft.parts)))):
                if attempt >= ATTEMPTS // 2 and attempt % 2 == 0:
                    fresh = self._draft(index + attempt // 2, draft.parts)
                    draft.target, draft.onsets = fresh.target, fresh.onsets
                    draft.parts = fresh.parts
                elif attempt:
                    self._change_one(draft, partners, retake=attempt > 3)
                if draft.onsets or self._repair_and_place(
                    draft, partners, min(0.05, 0.01 * attempt)
                ):
                    break
            else:
                raise self._refusal(draft)
        return drafts

    def _draft(self, turn: int, parts: list[ClipPart]) -> SceneDraft:
        """Draw a scene's target, and add to `parts` until it has its number of events."""
        settings = self.settings
        for draw in range(200):
            polyphony = self._whole("max_polyphony", settings.max_polyphony, turn + draw)
            count = self._whole("event_count", settings.event_count, None)
            if settings.events_per_class:
                count = settings.events_per_class * len(self.assigner.cycles)
            if (polyphony or 1) <= (count or self.most_events) <= self.most_events:
                break
        else:
            if count and (polyphony or 1) > count:
                raise self._error(
                    f"{polyphony} events cannot sound at once in a scene of {count}. "
                    "Raise event_count or lower max_polyphony."
                )
            rule = "label" if not settings.allow_repeated_label else "source"
            raise self._error(
                f"a scene needs {count or polyphony} events, and allow_repeated_{rule}: false "
                f"leaves the bank only {self.most_events}. Allow repeats, or ask for fewer."
            )
        draft = SceneDraft(Target(self.total, polyphony, *self._gini_range()), parts)
        if count:
            self._resize(draft, count)
        else:
            self._choose_count(draft)
        return draft

    def _whole(self, name: str, distribution: Distribution | None, turn: int | None) -> int | None:
        match distribution:
            case None:
                return None
            case ("between", low, high) if turn is not None:
                return int(low + turn % (high - low + 1))
            case ("between" | "uniform", low, high):
                return int(self.rng.integers(low, high + 1))
        assert distribution
        return round(self.assigner.sampler.value(name, distribution))

    def _gini_range(self) -> tuple[float, float]:
        wanted = self.settings.gini_polyphony or ("between", 0, 1)
        if wanted[0] != "between":
            value = self.assigner.sampler.value("gini_polyphony", wanted)
            low, high = wanted[-2:] if wanted[0] in ("uniform", "truncnorm") else (0, 1)
            return max(low, value - GINI_TOLERANCE), min(high, value + GINI_TOLERANCE)
        _, low, high = wanted
        margin = min(GINI_MARGIN, (high - low) / 4)
        return low + margin * (low > 0), high - margin * (high < 1)

    def _resize(self, draft: SceneDraft, count: int) -> None:
        parts = draft.parts
        while len(parts) > count:
            self.assigner.take_back(parts.pop())
        present, used = {part.clip.label for part in parts}, {part.clip for part in parts}
        while len(parts) < count:
            # A search track always holds its target; whole rounds see to that by themselves.
            first = not parts and not self.settings.events_per_class
            parts.append(self.assigner.assign(present, used, self.needed if first else ""))
            present.add(parts[-1].clip.label)
            used.add(parts[-1].clip)

    def _choose_count(self, draft: SceneDraft) -> None:
        """Choose the number of events too, starting from two to five in 10 s, and place them."""
        target = draft.target
        count = round(self.rng.uniform(0.15, 0.55) * self.settings.duration)
        # Aim well inside a range, or the scenes of neighbouring levels would crowd their border.
        inset = self.rng.uniform(0.04, 0.16) * (target.highest_gini - target.lowest_gini)
        for aim, slack in ((inset, 0.02), (0, 0.05), (0, 0), (0, 0.1)):
            self._find_count(draft, count, target.narrowed(aim + slack))
            draft.target = target.narrowed(aim)
            if not self._faults(draft) and self._place(draft):
                return
        self._find_count(draft, count, target)
        # Too much sound can be cut down, but too little cannot be made up.
        if draft.shortfall() > 0 and len(draft.parts) < self.most_events:
            self._resize(draft, len(draft.parts) + 1)

    def _find_count(self, draft: SceneDraft, count: int, target: Target) -> None:
        least = target.polyphony or 1
        step, direction, passed = max(1, count // 4), 0.0, False
        for _ in range(60):
            self._resize(draft, min(self.most_events, max(least, count)))
            shortfall = target.shortfall(lengths(draft.parts))
            passed |= shortfall * direction < 0
            step = step // 2 if passed else max(1, len(draft.parts) // 8, step)
            stuck = len(draft.parts) == (self.most_events if shortfall > 0 else least)
            if not shortfall or not step or stuck:
                return
            direction = shortfall
            count = len(draft.parts) + (step if shortfall > 0 else -step)

    def _faults(self, draft: SceneDraft) -> float:
        """0 if the scene's events keep the repeat rules and may be able to reach its target."""
        parts, faults = draft.parts, abs(draft.shortfall())
        if not self.settings.allow_repeated_label:
            faults += len(parts) - len({part.clip.label for part in parts})
        if not self.settings.allow_repeated_source:
            faults += len(parts) - len({part.clip for part in parts})
        return faults

    def _repair_and_place(
        self, draft: SceneDraft, partners: list[SceneDraft], slack: float
    ) -> bool:
        """`slack` asks for events that could pass the target by a margin, to ease their placing."""
        target = draft.target
        draft.target = target.narrowed(slack)
        self._repair(draft, partners)
        draft.target = target
        return not self._faults(draft) and self._place(draft)

    def _repair(self, draft: SceneDraft, partners: list[SceneDraft]) -> None:
        count, faults = len(draft.parts), self._faults(draft)
        tries = min(60 + 10 * count, 500_000 // count)
        trading = tries // 4 if partners else 0
        may_cut = self.settings.event_duration is None
        for turn in range(tries):
            if not faults:
                return
            before, at = list(draft.parts), int(self.rng.integers(count))
            if turn < trading:
                self._trade(draft, at, partners, only_if_better=True)
            elif may_cut and turn > tries // 2 and draft.shortfall() < 0:
                self._cut_longest(draft)
            else:
                draft.parts[at] = self.assigner.retake(draft.parts[at])
            if (now := self._faults(draft)) < faults or turn < trading:
                faults = now
            else:
                draft.parts = before

    def _trade(
        self, draft: SceneDraft, at: int, partners: list[SceneDraft], only_if_better: bool
    ) -> None:
        partner = partners[self.rng.integers(len(partners))]
        there = int(self.rng.integers(len(partner.parts)))
        mine, theirs = draft.parts[at], partner.parts[there]
        labels = {mine.clip.label, theirs.clip.label}
        if len(labels) > 1 and (self.settings.events_per_class or self.needed in labels):
            return
        before = self._faults(draft) + self._faults(partner)
        draft.parts[at], partner.parts[there] = theirs, mine
        if only_if_better and self._faults(draft) + self._faults(partner) >= before:
            draft.parts[at], partner.parts[there] = mine, theirs

    def _cut_longest(self, draft: SceneDraft) -> None:
        free = [part.length for part in draft.parts if part.clip.label not in self.protected]
        # Below half a second a sound is hard to name.
        most = max(FRAMES_A_SECOND // 2, int(self.rng.uniform(0.75, 1) * max(free, default=0)))
        draft.parts = [
            part
            if part.length <= most or part.clip.label in self.protected
            else cut(part.clip, part.drawn, most)
            for part in draft.parts
        ]

    def _change_one(self, draft: SceneDraft, partners: list[SceneDraft], retake: bool) -> None:
        at = int(self.rng.integers(len(draft.parts)))
        if retake or not partners:
            draft.parts[at] = self.assigner.retake(draft.parts[at])
        else:
            self._trade(draft, at, partners, only_if_better=False)

    @cached_property
    def _own_times(self) -> Frames:
        assert self.settings.event_time
        times = [
            self.assigner.sampler.value("event_time", self.settings.event_time) for _ in range(2000)
        ]
        return np.rint(np.multiply(times, FRAMES_A_SECOND)).astype(np.int64)

    def _place(self, draft: SceneDraft) -> bool:
        own = self.settings.event_time is not None
        draw = (lambda count: self.rng.choice(self._own_times, count)) if own else None
        labels = [part.clip.label for part in draft.parts]
        placer = Placer(lengths(draft.parts), labels, draft.target, self.rng, draw)
        times = [part.drawn.event_time * FRAMES_A_SECOND for part in draft.parts]
        if not own:
            # Scaper pulls a late event back to end with the scene, which piles them up there.
            times = list(self.rng.random(len(times)) * (self.total - placer.lengths))
        onsets = placer.place(list(map(round, times)))
        if onsets is not None:
            draft.onsets = onsets.tolist()
        return onsets is not None

    def _error(self, reason: str) -> EarmarkError:
        return EarmarkError(f"{self.name} cannot be filled: {reason}")

    def _refusal(self, draft: SceneDraft) -> EarmarkError:
        settings, target, shortfall = self.settings, draft.target, draft.shortfall()
        clip, uses = Counter(part.clip for part in draft.parts).most_common(1)[0]
        if uses > 1 and not settings.allow_repeated_source:
            return self._error(
                f"the class {clip.label!r} has too few clips for a scene. "
                "Add clips, or set allow_repeated_source: true."
            )
        goals = [f"a polyphony of {target.polyphony}"] if target.polyphony else []
        if settings.gini_polyphony:
            goals.append(f"a Gini from {target.lowest_gini:.2f} to {target.highest_gini:.2f}")
        count = "events_per_class" if settings.events_per_class else "event_count"
        if shortfall > 0:
            verdict = "would be too little sound for"
            advice = f"Raise {count} or event_duration, use longer clips, shorten duration"
        elif shortfall < 0:
            verdict = "would be too much sound for"
            advice = f"Lower {count} or event_duration, protect fewer labels, lengthen duration"
        else:
            verdict = "could not be arranged to give"
            advice = "Widen event_time" if settings.event_time else f"Change {count} or duration"
        if not settings.allow_repeated_label or not settings.allow_repeated_source:
            advice += ", allow repeats"
        seconds = sum(lengths(draft.parts)) / FRAMES_A_SECOND
        events = "event" if len(draft.parts) == 1 else "events"
        return self._error(
            f"with the classes balanced, {len(draft.parts)} {events} "
            f"({seconds:.1f} s in all, in a scene of {settings.duration:g} s) {verdict} "
            f"{' and '.join(goals)}. {advice}, or change gini_polyphony or max_polyphony."
        )
