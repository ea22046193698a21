"""Nothing here holds a worker's id or a service's token."""

import secrets

from django.db import models
from django.utils import timezone

from earmark.collect.models import Participant, Study


def new_token() -> str:
    return secrets.token_hex(16)


def new_secret() -> str:
    return secrets.token_hex(10)


class Campaign(models.Model):
    """What may change about a study's recruiting after its file is frozen."""

    study = models.OneToOneField(Study, models.CASCADE, related_name="campaign")
    budget = models.DecimalField(max_digits=14, decimal_places=2, null=True)
    fee_percent = models.DecimalField(max_digits=5, decimal_places=2, null=True)
    # The MTurk qualification that marks those who have taken part.
    qualification = models.CharField(max_length=64, blank=True)
    # When a sync last began, and when a newcomer to the full study last made us look for leavers.
    asked_at = models.DateTimeField(null=True)
    searched_at = models.DateTimeField(null=True)
    synced_at = models.DateTimeField(null=True)
    problem = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"campaign of study {self.study_id}"


class Link(models.Model):
    """A personal link admits one person, and a station's admits one after another."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="links")
    station = models.BooleanField(default=False)
    number = models.IntegerField()
    secret = models.CharField(max_length=20, default=new_secret, db_index=True)
    revoked = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["study", "station", "number"], name="one_link_a_number")
        ]

    def __str__(self) -> str:
        return f"{'S' if self.station else 'L'}{self.number:03}"


class Listing(models.Model):
    """A study on Prolific, or a HIT. It is recorded before the service is asked to make it."""

    class State(models.TextChoices):
        DRAFT = "draft"
        ACTIVE = "active"
        PAUSED = "paused"
        ENDED = "ended"

    study = models.ForeignKey(Study, models.CASCADE, related_name="listings")
    token = models.CharField(max_length=32, default=new_token)
    remote_id = models.CharField(max_length=64, blank=True)
    state = models.CharField(max_length=10, choices=State, default=State.DRAFT)
    places = models.IntegerField(default=0)
    # As the service has it, since it can be set on their site too.
    reward = models.DecimalField(max_digits=12, decimal_places=2, null=True)
    # Someone has confirmed that these places are to be on offer, and the service has yet to hear.
    pending = models.BooleanField(default=False)
    tried_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return self.remote_id or "not yet created"

    @property
    def live(self) -> bool:
        """Whether its free places can still cost money."""
        return self.pending or self.state in (self.State.ACTIVE, self.State.PAUSED)


class Submission(models.Model):
    """A piece of work as the service last described it."""

    class Status(models.TextChoices):
        ACTIVE = "active"
        SUBMITTED = "submitted"
        APPROVED = "approved"
        REJECTED = "rejected"
        RETURNED = "returned"
        TIMED_OUT = "timed_out"
        SCREENED_OUT = "screened_out"
        UNKNOWN = "unknown"

    study = models.ForeignKey(Study, models.CASCADE, related_name="submissions")
    listing = models.ForeignKey(Listing, models.CASCADE, related_name="submissions")
    participant = models.ForeignKey(Participant, models.SET_NULL, null=True, related_name="+")
    reference = models.CharField(max_length=64)
    status = models.CharField(max_length=15, choices=Status)
    # Whether the service has been told to keep this worker from the study's other listings.
    barred = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["study", "reference"], name="one_submission_a_reference"
            )
        ]
        indexes = [
            models.Index(
                fields=["study", "status", "listing", "participant"], name="submissions_by_status"
            )
        ]

    def __str__(self) -> str:
        return self.reference


class Payment(models.Model):
    """Recorded before the service is called, and apart from anyone's progress and standing."""

    class Kind(models.TextChoices):
        REWARD = "reward"
        REJECTION = "rejection"
        BONUS = "bonus"  # by score
        EXTRA = "extra"  # an amount that the experimenter chose

    class State(models.TextChoices):
        RECORDED = "recorded"  # confirmed by the experimenter, and certainly not made
        UNSURE = "unsure"  # from just before the call until its answer is stored
        ACCEPTED = "accepted"  # the service has promised it
        DONE = "done"
        FAILED = "failed"  # certainly not made, so it can be ordered again

    study = models.ForeignKey(Study, models.CASCADE, related_name="payments")
    participant = models.ForeignKey(Participant, models.SET_NULL, null=True, related_name="+")
    submission = models.ForeignKey(Submission, models.RESTRICT, null=True, related_name="payments")
    # The submission's reference, or the pseudonym of someone who is paid by hand.
    payee = models.CharField(max_length=64)
    kind = models.CharField(max_length=10, choices=Kind)
    state = models.CharField(max_length=10, choices=State, default=State.RECORDED, db_index=True)
    amount = models.DecimalField(max_digits=12, decimal_places=2)
    fee = models.DecimalField(max_digits=12, decimal_places=2)
    message = models.TextField(blank=True)
    # Of a rejection; or OVERRIDE, on a reward that was ordered to undo one.
    category = models.CharField(max_length=20, blank=True)
    note = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    sent_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["study", "payee", "kind"],
                condition=~models.Q(state="failed"),
                name="nobody_is_paid_twice",
            )
        ]

    def __str__(self) -> str:
        return f"{self.kind} of {self.amount} for {self.payee}"


class AuditEntry(models.Model):
    """Never deleted, and changed only to erase what it says of someone who withdraws."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="audit_entries")
    at = models.DateTimeField(default=timezone.now)
    actor = models.CharField(max_length=200)
    action = models.CharField(max_length=40)
    detail = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"{self.actor}: {self.action}"


OVERRIDE = "override"
UNFINISHED = (Payment.State.RECORDED, Payment.State.UNSURE, Payment.State.ACCEPTED)
BONUSES = (Payment.Kind.BONUS, Payment.Kind.EXTRA)


def campaign_of(study_id: int) -> Campaign:
    """Unsaved, until something about it is changed."""
    return Campaign.objects.filter(study_id=study_id).first() or Campaign(study_id=study_id)


def change_campaign(study_id: int, **changes: object) -> None:
    Campaign.objects.update_or_create(study_id=study_id, defaults=changes)
