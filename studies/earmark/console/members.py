"""Who owns a study, and who may only read it."""

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet

from earmark.base import EarmarkError
from earmark.collect import allocation
from earmark.collect.models import Study
from earmark.console.models import Member
from earmark.design.section import unknown


def members_of(study: Study) -> QuerySet[Member]:
    return study.members.select_related("user").order_by("-role", "user__username")


@transaction.atomic
def grant(study: Study, user: User, role: str) -> None:
    if role not in Member.Role.values:
        raise EarmarkError(unknown("role", role, Member.Role.values))
    if role != Member.Role.OWNER:
        _keep_an_owner(study, user)
    Member.objects.update_or_create(study=study, user=user, defaults={"role": role})


@transaction.atomic
def revoke(study: Study, user: User) -> None:
    _keep_an_owner(study, user)
    study.members.filter(user=user).delete()


def _keep_an_owner(study: Study, leaving: User) -> None:
    allocation.lock(study.id)
    owners = study.members.filter(role=Member.Role.OWNER)
    if list(owners.values_list("user", flat=True)) == [leaving.id]:
        raise EarmarkError(f"{leaving} is the only owner of {study}. Add another first.")
