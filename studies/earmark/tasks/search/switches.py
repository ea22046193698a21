"""What a search's screen offers, once its settings are resolved."""

from pydantic import BaseModel, Field

REMEDIES = ("confidence", "estimate", "stop_advice", "context", "fitted_edges", "play_all")
"""What Kim and Pardo (2018) left to future work."""
CONTEXT_SECONDS = 0.5


class Switches(BaseModel):
    confidence: bool = True
    estimate: bool = True
    stop_advice: bool = True
    context: bool = True
    fitted_edges: bool | None = Field(None, description="Null leaves it to the method.")
    play_all: bool = True
    plays_on: bool = Field(
        True, description="An answer plays the next suggestion, and a round is made ahead."
    )
