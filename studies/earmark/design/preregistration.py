"""A study's plan as a Markdown document, to register before any data is collected."""

from collections.abc import Iterable

from earmark.base import EarmarkError
from earmark.design.description import info_of
from earmark.design.study import StudyFile
from earmark.report import markdown, methods, plan_wording
from earmark.report.wording import count


def preregistration(design: StudyFile) -> str:
    info = info_of(design)
    if not (plan := info.plan):
        raise EarmarkError(
            f"{design.name} has no `analysis` section, so there is nothing to register. Give its "
            "`outcome` and `contrasts` in the study file."
        )
    blocks = [
        f"# Preregistration: {markdown.escaped(info.title)}",
        f"The plan’s fingerprint is `{plan.fingerprint}`. The study’s report shows the fingerprint "
        "of the plan that it followed.",
    ]
    first = {"Hypothesis": [plan.hypothesis]} if plan.hypothesis else {}
    blocks += markdown.headed(first | {"Primary outcome": [plan_wording.outcome(plan)]}, 2)
    blocks += ["## Planned contrasts", _numbered(map(plan_wording.contrast, plan.contrasts))]
    blocks += markdown.headed({"Sample size": [_sample_size(design)]}, 2)
    blocks += ["## Exclusions", "Only the main trials of people who complete are analysed."]
    if plan.exclude:
        blocks[-1] += " Of those people, one is excluded, and not replaced, if:"
        blocks.append(_numbered(plan_wording.rule(rule, info) for rule in plan.exclude))
    analysis = {"Model": plan_wording.model(plan, info), "Tests": plan_wording.tests(plan)}
    blocks += markdown.headed({name: [" ".join(own)] for name, own in analysis.items()}, 2)
    blocks += ["## Methods", "These are worded as the report will give them."]
    described = info.methods | {"Design": methods.design(info)}
    described["Stimuli"] = [*_stimuli(design), *described["Stimuli"]]
    blocks += markdown.headed({name: [" ".join(own)] for name, own in described.items()}, 3)
    return markdown.document(blocks)


def _numbered(items: Iterable[str]) -> str:
    return "\n".join(f"{n}. {markdown.escaped(item)}" for n, item in enumerate(items, 1))


def _sample_size(design: StudyFile) -> str:
    cells = len(design.cells())
    each = f", {design.participants_per_cell:,} in each of {cells:,} cells" if cells > 1 else ""
    return (
        f"The study has places for {count(design.places, 'person', 'people')}{each}. The place of "
        "someone who leaves, withdraws or is screened out goes to a newcomer."
    )


def _stimuli(design: StudyFile) -> list[str]:
    if not (scenes := design.soundscapes):
        return ["The stimuli were audio files that the experimenter supplied."]
    total = count(scenes.per_cell * len(design.stimulus_cells()), "sound scene")
    synthetic = [methods.SYNTHETIC] if scenes.sounds == "builtin" else []
    return [f"The stimuli were {total} of {scenes.duration:g} s.", *synthetic]
