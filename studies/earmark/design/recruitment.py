"""Where participants come from, and what they are paid."""

from decimal import Decimal

from pydantic import Field

from earmark.design.section import Section, Text


class Recruitment(Section):
    reward: Decimal | None = Field(None, ge=0, decimal_places=2)
    currency: Text = Field("USD", pattern=r"^[A-Z]{3}$")
