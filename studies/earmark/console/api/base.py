"""The API's views of `access`: a user is known by a token."""

from collections.abc import Sequence

from django.contrib.auth.models import User
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework.authentication import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.permissions import SAFE_METHODS, IsAuthenticated
from rest_framework.request import Request
from rest_framework.views import APIView

from earmark.accounts.accounts import digest_of
from earmark.accounts.models import ApiToken
from earmark.authoring.members import study_for
from earmark.console.access import require_administrator


class UserToken(TokenAuthentication):
    keyword = "Bearer"

    def authenticate_credentials(self, key: str) -> tuple[User, ApiToken]:
        tokens = ApiToken.objects.select_related("user").filter(user__is_active=True)
        if token := tokens.filter(digest=digest_of(key)).first():
            return token.user, token
        raise AuthenticationFailed("This is no API token. `earmark user token` makes one.")


class UserTokenScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = UserToken
    name = "apiToken"

    def get_security_definition(self, auto_schema: object) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}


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
