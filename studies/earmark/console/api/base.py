"""Who may make a call: any user, an administrator, or one with a role in the study."""

from collections.abc import Sequence

from django.contrib.auth.models import User
from rest_framework.permissions import SAFE_METHODS, IsAuthenticated
from rest_framework.request import Request
from rest_framework.views import APIView

from earmark.accounts.authentication import UserToken
from earmark.accounts.users import require_administrator
from earmark.authoring.members import study_for


class ConsoleAPIView(APIView):
    authentication_classes = [UserToken]
    permission_classes = [IsAuthenticated]

    @property
    def user(self) -> User:
        assert isinstance(self.request.user, User)
        return self.request.user


class AdministratorAPIView(ConsoleAPIView):
    def check_permissions(self, request: Request) -> None:
        super().check_permissions(request)
        if not getattr(self, "swagger_fake_view", False):
            require_administrator(self.user)


class StudyAPIView(ConsoleAPIView):
    """Turns the URL's `name` into `self.study`. Analysts may use only `analysts_may`."""

    analysts_may: Sequence[str] = SAFE_METHODS

    def check_permissions(self, request: Request) -> None:
        super().check_permissions(request)
        if not getattr(self, "swagger_fake_view", False):
            as_owner = request.method not in self.analysts_may
            name = self.kwargs["name"]
            self.study, self.is_owner = study_for(self.user, name, as_owner=as_owner)
