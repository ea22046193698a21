"""Who owns a study, and who may only read it."""

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.http import Http404

from earmark.authoring.models import Member
from earmark.base import EarmarkError
from earmark.collect import allocation
from earmark.collect.models import Study
from earmark.design.section import unknown
from earmark.http.api import Refusal

OWNER, ANALYST = Member.Role.OWNER, Member.Role.ANALYST


def visible_to(user: User, studies: QuerySet[Study]) -> QuerySet[Study]:
    if user.is_superuser:
        return studies
    return studies.filter(id__in=user.memberships.values("study"))


def study_for(user: User, name: str, *, as_owner: bool) -> tuple[Study, bool]:
    """The study, and whether the user owns it. To outsiders it does not exist."""
    study = visible_to(user, Study.objects.filter(name=name)).first()
    if not study:
        raise Http404("You have no study of this name.")
    is_owner = user.is_superuser or user.memberships.filter(study=study, role=OWNER).exists()
    if as_owner and not is_owner:
        raise owners_only()
    return study, is_owner


def owners_only() -> Refusal:
    return Refusal("forbidden", "Only this study's owners can do that.", 403)


def worker_id_asker(user: User, is_owner: bool, asks: bool) -> str | None:
    """The name for the audit log, if worker ids are asked for. Only owners may ask."""
    if asks and not is_owner:
        raise owners_only()
    return user.username if asks else None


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
