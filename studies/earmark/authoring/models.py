from django.conf import settings
from django.db import models

from earmark.collect.models import Study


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
