from django.conf import settings
from django.db import models
from django.utils import timezone

from earmark.collect.models import Mode, Participant, Study


class Member(models.Model):
    class Role(models.TextChoices):
        OWNER = "owner"
        ANALYST = "analyst"

    study = models.ForeignKey(Study, models.CASCADE, related_name="members")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=10, choices=Role)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "user"], name="one_role_a_study")]

    def __str__(self) -> str:
        return f"{self.user} is {self.role} of {self.study}"


class ApiToken(models.Model):
    """Only a token's hash is kept."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="api_tokens")
    name = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.name


class LoginTry(models.Model):
    """A try that has not succeeded. `account` is a hash: people type passwords into that box."""

    account = models.CharField(max_length=64, db_index=True)
    at = models.DateTimeField(default=timezone.now, db_index=True)

    def __str__(self) -> str:
        return f"try at {self.at}"


class Draft(models.Model):
    """A study's texts as last saved in the console, which may be ahead of those last built."""

    study = models.OneToOneField(Study, models.CASCADE, related_name="draft")
    texts = models.JSONField()
    # Counts changes to the texts and the uploads.
    version = models.IntegerField(default=1)
    built_version = models.IntegerField(default=0)
    # The study's revision when this draft began or was last built.
    revision = models.CharField(max_length=24)

    def __str__(self) -> str:
        return f"version {self.version}"


class Upload(models.Model):
    """A sound, table or picture, at `path` in the folder that the study is built from."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="uploads")
    path = models.CharField(max_length=300)
    # Copies of a study share stored files.
    stored = models.CharField(max_length=100, db_index=True)
    size = models.BigIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "path"], name="one_file_a_path")]

    def __str__(self) -> str:
        return self.path


class Product(models.Model):
    """A report, export or archive. Its row is made first, so that an erasure can cancel it."""

    class Kind(models.TextChoices):
        REPORT = "report"
        EXPORT = "export"
        ARCHIVE = "archive"

    study = models.ForeignKey(Study, models.CASCADE, related_name="products")
    kind = models.CharField(max_length=10, choices=Kind)
    mode = models.CharField(max_length=10, choices=Mode)
    format = models.CharField(max_length=20, blank=True)
    worker_ids = models.BooleanField(default=False)
    # Empty until it is built.
    prefix = models.CharField(max_length=100, blank=True)
    size = models.BigIntegerField(default=0)
    completed = models.IntegerField(default=0)
    # The sum of the completed people's ids, which tells when they are no longer the same people.
    cohort = models.BigIntegerField(default=0)
    simulated = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"{self.kind} {self.id}"

    @property
    def home(self) -> str:
        """Holds the files of every try at building it."""
        return f"products/{self.id}"

    @property
    def job_key(self) -> str:
        return f"product {self.id}"


class Summary(models.Model):
    """What a person's answers add up to, so that a page need not read every answer."""

    participant = models.OneToOneField(
        Participant, models.CASCADE, primary_key=True, related_name="summary"
    )
    # The person's turn and progress when this was worked out.
    turn = models.IntegerField()
    progress = models.CharField(max_length=15)
    # The cell's place among the design's cells.
    cell = models.IntegerField(null=True)
    block = models.IntegerField(null=True)
    trials = models.IntegerField()
    seconds = models.FloatField()
    score = models.FloatField(null=True)
    flags = models.IntegerField()

    def __str__(self) -> str:
        return f"summary at turn {self.turn}"
