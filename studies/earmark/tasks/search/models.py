import uuid

from django.conf import settings
from django.core import signing
from django.db import models
from django.urls import reverse
from django.utils import timezone

SIGNING_SALT = "earmark.finder"


class Session(models.Model):
    """One person's search of one recording. `sessions.session_of` says who may use it."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    # An account's search, a participant's trial, or with neither a search from the command line.
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="+")
    participant = models.CharField(max_length=20, blank=True)
    turn = models.IntegerField(null=True)
    # Part of the link that the owner shares. Empty while there is none.
    share_key = models.CharField(max_length=16, blank=True)

    name = models.CharField(max_length=255, blank=True)
    label = models.CharField(max_length=255)
    # One of earmark.search.METHODS, or empty for a search by ear alone.
    method = models.CharField(max_length=20, blank=True)
    # The fields of `Switches`. Those left out have their defaults.
    switches = models.JSONField(default=dict, blank=True)
    # A stored file's name, or the absolute path of a file that stays where its owner keeps it.
    source = models.TextField()
    # That file's size and time of change, which show whether it is still the one indexed.
    stamp = models.CharField(max_length=50, blank=True)
    # Where the index is stored. Searches of the same recording may share it.
    folder = models.CharField(max_length=400)
    # A stored clip. Without one, the first region marked is the example.
    example = models.CharField(max_length=400, blank=True)
    duration = models.FloatField(null=True)
    closed = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["participant", "turn"], name="one_search_a_turn")
        ]

    def __str__(self) -> str:
        return f"{self.label} in {self.name or self.source}"

    def _path(self, name: str, text: str) -> str:
        return reverse(name, args=[signing.Signer(salt=SIGNING_SALT).sign(text)])

    @property
    def api(self) -> str:
        return self._path("search-api", self.id.hex)

    @property
    def url(self) -> str:
        return self._path("search", self.id.hex)

    @property
    def shared_url(self) -> str:
        return self._path("search", f"{self.id.hex}.{self.share_key}") if self.share_key else ""


class Round(models.Model):
    """What the machine suggested at one time. Never changed."""

    session = models.ForeignKey(Session, models.CASCADE, related_name="rounds", db_index=False)
    number = models.IntegerField()
    suggestions = models.JSONField()
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["session", "number"], name="one_round_a_number")
        ]

    def __str__(self) -> str:
        return f"round {self.number}"


class Label(models.Model):
    """What a person said of a region. Never changed: a correction is a later row."""

    class Verdict(models.TextChoices):
        TARGET = "target"
        OTHER = "other"
        NONE = "none"  # taken back

    session = models.ForeignKey(Session, models.CASCADE, related_name="labels", db_index=False)
    key = models.CharField(max_length=64)
    # A suggestion's id, or one that the browser made for a region drawn by hand.
    region = models.CharField(max_length=64)
    verdict = models.CharField(max_length=10, choices=Verdict)
    onset = models.FloatField()
    offset = models.FloatField()
    at = models.FloatField()
    # It came from a tab that had not seen the region's latest label, so it is kept but not used.
    stale = models.BooleanField(default=False)
    received_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["session", "key"], name="one_label_a_key")]

    def __str__(self) -> str:
        return f"{self.verdict} from {self.onset:g} to {self.offset:g} s"
