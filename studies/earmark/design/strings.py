"""Every word that a participant sees, as it stands before an experimenter rewords it."""

import re
from functools import cache
from pathlib import Path

import yaml
from pydantic import ValidationInfo

from earmark.design.section import fault, unknown


@cache
def default_strings() -> dict[str, str]:
    content = Path(__file__).with_name("strings.yaml").read_bytes()
    strings: dict[str, str] = yaml.load(content, Loader=yaml.BaseLoader)
    return strings


def check_rewording(strings: dict[str, str], info: ValidationInfo) -> dict[str, str]:
    # A resolved design may reword a string that has since gone.
    if info.context is None:
        return strings
    for key, text in strings.items():
        if key not in default_strings():
            hint = unknown("string", key, default_strings()).partition(" Allowed:")[0]
            raise fault(f"{hint} `earmark strings` lists them all.", key)
        allowed = re.findall(r"\{\w+\}", default_strings()[key])
        for placeholder in re.findall(r"\{\w+\}", text):
            if placeholder not in allowed:
                raise fault(unknown("placeholder", placeholder, allowed), key)
    return strings
