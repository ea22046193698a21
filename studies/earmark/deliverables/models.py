from django.db import models
from django.utils import timezone

from earmark.collect.models import Mode, Study

HOME = "products"


class Deliverable(models.Model):
    """A report, export or archive. Its row is made first, so that an erasure can cancel it."""

    class Kind(models.TextChoices):
        REPORT = "report"
        EXPORT = "export"
        ARCHIVE = "archive"

    study = models.ForeignKey(Study, models.CASCADE, related_name="deliverables")
    kind = models.CharField(max_length=10, choices=Kind)
    mode = models.CharField(max_length=10, choices=Mode)
    format = models.CharField(max_length=20, blank=True)
    worker_ids = models.BooleanField(default=False)
    # Empty until it is built.
    prefix = models.CharField(max_length=100, blank=True)
    size = models.BigIntegerField(default=0)
    completed = models.IntegerField(default=0)
    # What `fingerprint_of` gave when it was built.
    fingerprint = models.BigIntegerField(default=0)
    simulated = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"{self.kind} {self.id}"

    @property
    def home(self) -> str:
        """Holds the files of every try at building it."""
        return f"{HOME}/{self.id}"

    @property
    def job_key(self) -> str:
        return f"deliverable {self.id}"
