import secrets

from django.conf import settings
from django.db import models
from django.utils import timezone

# Without look-alikes, since people copy codes by hand.
CODE_LETTERS = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"


def new_revision() -> str:
    return secrets.token_hex(12)


def new_code() -> str:
    return "".join(secrets.choice(CODE_LETTERS) for _ in range(8))


def new_pseudonym() -> str:
    return f"p{secrets.token_hex(6)}"


def new_seed() -> int:
    return secrets.randbits(62)


class Mode(models.TextChoices):
    LIVE = "live"
    REHEARSAL = "rehearsal"
    PREVIEW = "preview"


def mode_of(rehearsal: bool) -> str:
    return Mode.REHEARSAL if rehearsal else Mode.LIVE


class Study(models.Model):
    class State(models.TextChoices):
        DRAFT = "draft"  # no stimuli yet
        READY = "ready"
        OPEN = "open"
        PAUSED = "paused"
        CLOSED = "closed"

    name = models.CharField(max_length=50, unique=True)
    title = models.CharField(max_length=200, blank=True)
    state = models.CharField(max_length=10, choices=State, default=State.DRAFT)
    # New with each build. It names the study's files, and keys what processes cache about it.
    revision = models.CharField(max_length=24, unique=True, default=new_revision)
    # The study file and the texts that it names, as they were when the stimuli were made.
    texts = models.JSONField(default=dict)
    # The same with every default resolved, so that no upgrade changes it. It is JSON, kept as text
    # since PostgreSQL would sort the levels of a factor.
    design = models.TextField(blank=True, default="")
    # Labels, credits, library versions, and the sounds made for screening.
    about = models.JSONField(default=dict)
    advice = models.TextField(blank=True)
    places = models.IntegerField(default=0)
    created_at = models.DateTimeField(default=timezone.now)
    opened_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return self.name

    @property
    def link(self) -> str:
        return f"{settings.PUBLIC_URL}/s/{self.name}/"

    @property
    def prefix(self) -> str:
        return f"studies/{self.revision}"


class Stimulus(models.Model):
    class Role(models.TextChoices):
        MAIN = "main"
        PRACTICE = "practice"
        CHECK = "check"

    study = models.ForeignKey(Study, models.CASCADE, related_name="stimuli")
    key = models.CharField(max_length=255)
    role = models.CharField(max_length=10, choices=Role)
    duration = models.FloatField()
    rate = models.IntegerField()
    sha256 = models.CharField(max_length=64)
    # Its row of stimuli.csv, and its rows of events.csv: the truth.
    columns = models.JSONField()
    events = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "key"], name="one_stimulus_a_key")]

    def __str__(self) -> str:
        return self.key


class Place(models.Model):
    """A place in the design, made ahead: a cell and an order."""

    study = models.ForeignKey(Study, models.CASCADE)
    mode = models.CharField(max_length=10, choices=Mode)
    number = models.IntegerField()
    plan = models.JSONField()
    taken = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["study", "mode", "number"], name="one_place_a_number")
        ]
        indexes = [
            models.Index(
                fields=["study", "mode", "number"], condition=models.Q(taken=False), name="free"
            )
        ]

    def __str__(self) -> str:
        return f"{self.mode} place {self.number}"


class Participant(models.Model):
    class Progress(models.TextChoices):
        ACTIVE = "active"
        COMPLETED = "completed"
        DECLINED = "declined"
        SCREENED_OUT = "screened_out"
        WITHDRAWN = "withdrawn"

    class Standing(models.TextChoices):
        """Whether the person counts toward the design. Only the counted hold their place."""

        UNPLACED = "unplaced"
        COUNTED = "counted"
        LAPSED = "lapsed"
        SURPLUS = "surplus"  # came back after someone else took the place
        RELEASED = "released"  # screened out or withdrew
        EXCLUDED = "excluded"

    study = models.ForeignKey(Study, models.CASCADE, related_name="participants")
    mode = models.CharField(max_length=10, choices=Mode)
    simulated = models.BooleanField(default=False)
    pseudonym = models.CharField(max_length=20, unique=True, default=new_pseudonym)
    # Secret: it draws the person's screening items.
    seed = models.BigIntegerField(default=new_seed)
    code = models.CharField(max_length=20, default=new_code)

    service = models.CharField(max_length=30)
    worker_id = models.CharField(max_length=200, blank=True)
    # A hash of the service and the id. It outlives withdrawal, so nobody takes part twice.
    identity = models.CharField(max_length=64)
    # The service's own id for this piece of work: a submission or an assignment.
    reference = models.CharField(max_length=200, blank=True)
    # Progress -> how to go back to the recruiter.
    exits = models.JSONField(default=dict)

    place = models.ForeignKey(Place, models.RESTRICT, null=True, related_name="participants")
    plan = models.JSONField(null=True)
    progress = models.CharField(max_length=15, choices=Progress, default=Progress.ACTIVE)
    standing = models.CharField(max_length=10, choices=Standing, default=Standing.UNPLACED)
    reason = models.CharField(max_length=500, blank=True)

    # `turn` counts answers. `cursor` is the screen in the flow, and goes back for another try.
    turn = models.IntegerField(default=0)
    cursor = models.IntegerField(default=0)
    attempt = models.IntegerField(default=1)
    step = models.CharField(max_length=40, blank=True)

    draft = models.JSONField(null=True)
    draft_page = models.CharField(max_length=64, blank=True)
    draft_revision = models.BigIntegerField(default=0)
    log_bytes = models.BigIntegerField(default=0)
    # The numbers of the browsers that gave the first work, and the last answer.
    first_browser = models.IntegerField(default=0)
    last_browser = models.IntegerField(default=0)

    arrived_at = models.DateTimeField(default=timezone.now)
    seen_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["study", "mode", "identity"], name="nobody_takes_part_twice"
            ),
            models.UniqueConstraint(
                fields=["place"], condition=models.Q(standing="counted"), name="one_holder_a_place"
            ),
        ]
        indexes = [models.Index(fields=["study", "mode", "progress", "standing"], name="by_state")]

    def __str__(self) -> str:
        return self.pseudonym

    @property
    def status(self) -> str:
        return status_of(self.progress, self.standing, self.reason)


def status_of(progress: str, standing: str, reason: str) -> str:
    """Progress and standing in one word. Only `completed` people are analysed."""
    if progress not in ("active", "completed"):
        return progress
    if standing in ("lapsed", "surplus", "excluded"):
        return standing
    return "turned_away" if standing == "unplaced" and reason else progress


class BrowserKey(models.Model):
    """The hash of a key that a browser made. It leads back to its person with no cookie."""

    digest = models.CharField(max_length=64, primary_key=True)
    participant = models.ForeignKey(Participant, models.CASCADE, related_name="keys")
    browser = models.IntegerField(default=0)

    def __str__(self) -> str:
        return self.digest


class Response(models.Model):
    """One answered screen. Never changed, and erased only when its person withdraws."""

    participant = models.ForeignKey(
        Participant, models.CASCADE, related_name="responses", db_index=False
    )
    turn = models.IntegerField()
    key = models.CharField(max_length=64)
    kind = models.CharField(max_length=20)
    step = models.CharField(max_length=40)
    attempt = models.IntegerField()
    block = models.IntegerField(null=True)
    role = models.CharField(max_length=10, blank=True)
    stimulus = models.CharField(max_length=255, blank=True)
    position = models.IntegerField(default=0)
    seconds = models.FloatField()
    answer = models.JSONField()
    log = models.JSONField(default=list)
    received_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["participant", "turn"], name="one_response_a_turn")
        ]

    def __str__(self) -> str:
        return f"{self.kind} at turn {self.turn}"


class LogBatch(models.Model):
    """Interactions that came apart from an answer. Batches may repeat each other's events."""

    participant = models.ForeignKey(Participant, models.CASCADE, related_name="logs")
    turn = models.IntegerField()
    events = models.JSONField()

    def __str__(self) -> str:
        return f"log of turn {self.turn}"
