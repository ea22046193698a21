"""An R script that repeats the report's mixed models in lme4, and the trials that it reads.

Users' text is only ever in the CSV files. The script knows their columns by position, under
names that are plain in R. Those that begin with a capital are made here.
"""

import re
from collections.abc import Iterable
from importlib.resources import files
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
import pandas as pd

from earmark.analysis.crossed import UNITS, CrossedModel
from earmark.analysis.stats import Floats
from earmark.formats.tables import write_table
from earmark.report.parts import Section

_R_WORDS = ("if", "else", "repeat", "while", "function", "for", "in", "next", "break")


def write(sections: Iterable[Section], folder: Path, notice: str) -> None:
    """Write models.R and models/NAME.csv into `folder`, if any model was fitted."""
    models = [
        _write_model(name, model, section.contrasts.get(name), folder / "models")
        for section in sections
        for name, model in section.models.items()
        if model.fit
    ]
    if models:
        source = (files("earmark.report") / "r_script.R.jinja").read_text("utf-8")
        template = jinja2.Template(source, trim_blocks=True, keep_trailing_newline=True)
        (folder / "models.R").write_text(template.render(models=models, notice=notice), "utf-8")


def _write_model(
    name: str, model: CrossedModel, contrasts: Floats | None, folder: Path
) -> dict[str, Any]:
    """Write the model's trials, and give what the script says of it."""
    columns = [*UNITS, *model.levels, model.outcome]
    plain = {column: _plain(column, at) for at, column in enumerate(columns, 1)}
    *factors, outcome = plain.values()
    covariates = {f"Covariate{n}": values for n, values in enumerate(model.covariates.T, 1)}
    parts = [model.trials[columns[:-1]], model.trials[columns[-1:]], pd.DataFrame(covariates)]
    fixed = " * ".join(factors[len(UNITS) :])
    if contrasts is not None:
        parts.insert(1, pd.DataFrame({"Cell": model.cell + 1}))
        factors, fixed = [*factors, "Cell"], "0 + Cell"
    trials = pd.concat([part.reset_index(drop=True) for part in parts], axis=1)
    folder.mkdir(exist_ok=True)
    # R numbers a factor's levels as they first come, so the cells come in order.
    write_table(trials.iloc[np.argsort(model.cell, kind="stable")], folder / f"{name}.csv")
    random = (f"(1 | {':'.join(plain[column] for column in term)})" for term in model.random)
    return {
        "name": name,
        "factors": factors,
        "numbers": [outcome, *covariates],
        "formula": [f"{outcome} ~ {fixed}", *covariates, *random],
        "contrasts": [] if contrasts is None else contrasts.tolist(),
    }


def _plain(column: str, position: int) -> str:
    is_word = re.fullmatch("[a-z][a-z0-9_]*", column) and column not in _R_WORDS
    return column if is_word else f"Column{position}"
