"""Recruiting's and pay's lines in the check before launch."""

from earmark.collect.models import Study
from earmark.console.checklist import Item
from earmark.recruit.launch import checks


def launch_items(study: Study, seconds: float) -> list[Item]:
    return [Item(**vars(check)) for check in checks(study, seconds)]
