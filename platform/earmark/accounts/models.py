from django.conf import settings
from django.db import models
from django.utils import timezone


class ApiToken(models.Model):
    """Only a token's hash is kept."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="api_tokens")
    name = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.name


class LoginTry(models.Model):
    """A try that has not succeeded."""

    # A hash, since people type passwords into that box.
    account = models.CharField(max_length=64, db_index=True)
    # A hash of the browser, if it is `known` to the account, or else of the network.
    source = models.CharField(max_length=64, default="")
    known = models.BooleanField(default=False)
    at = models.DateTimeField(default=timezone.now, db_index=True)

    def __str__(self) -> str:
        return f"try at {self.at}"
