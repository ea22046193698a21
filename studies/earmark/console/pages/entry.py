"""The pages on which a password is given or chosen. They are Django's own views."""

from typing import Any

from django.contrib import auth, messages
from django.contrib.auth import views
from django.contrib.auth.forms import UserCreationForm
from django.contrib.auth.models import User
from django.core.exceptions import NON_FIELD_ERRORS
from django.db import transaction
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.urls import reverse_lazy
from django.views.generic import FormView

from earmark.accounts import links, logins
from earmark.accounts.forms import LoginForm, PasswordChangeForm
from earmark.console.pages.access import problem

SPENT = "This link has been used, or is out of date. Log in, or ask for a new one."


class RemembersBrowser(FormView):  # type: ignore[type-arg]
    def form_valid(self, form: Any) -> HttpResponse:
        response = super().form_valid(form)
        assert isinstance(self.request.user, User)
        logins.remember_browser(self.request.user, response)
        return response


class Login(RemembersBrowser, views.LoginView):
    form_class = LoginForm
    template_name = "console/login.html"
    next_page = "console:home"
    extra_context = {"empty": links.needs_set_up}

    def form_invalid(self, form: LoginForm) -> HttpResponse:
        status = 429 if form.has_error(NON_FIELD_ERRORS, "too_fast") else 200
        return self.render_to_response(self.get_context_data(form=form), status=status)


class SetUp(RemembersBrowser):
    form_class = UserCreationForm
    template_name = "console/welcome.html"
    success_url = reverse_lazy("console:home")

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        if not links.may_set_up(kwargs["token"]):
            return problem(request, SPENT, 404)
        return super().dispatch(request, *args, **kwargs)

    @transaction.atomic
    def form_valid(self, form: Any) -> HttpResponse:
        if not links.needs_set_up():
            return problem(self.request, SPENT, 404)
        form.instance.is_superuser = True
        auth.login(self.request, form.save())
        return super().form_valid(form)


class Welcome(RemembersBrowser, views.PasswordResetConfirmView):
    template_name = "console/welcome.html"
    success_url = reverse_lazy("console:home")
    post_reset_login = True

    def get_user(self, uidb64: str) -> User | None:
        return User.objects.filter(id=uidb64, is_active=True).first()

    def render_to_response(self, context: dict[str, Any], **options: Any) -> HttpResponse:
        if not context["validlink"]:
            return problem(self.request, SPENT, 404)
        return super().render_to_response(context, **options)


class ChangePassword(RemembersBrowser, views.PasswordChangeView):
    form_class = PasswordChangeForm
    template_name = "console/account.html"
    success_url = reverse_lazy("console:account")

    def get_form_kwargs(self) -> dict[str, Any]:
        return super().get_form_kwargs() | {"request": self.request}

    def form_valid(self, form: PasswordChangeForm) -> HttpResponse:
        messages.success(self.request, "Your password is changed. Your other logins have ended.")
        return super().form_valid(form)
