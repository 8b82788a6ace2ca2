"""Who belongs to a dataset, and how they come to."""

import secrets
from datetime import timedelta

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import Http404
from django.utils import timezone

from annotator.access import Visit
from annotator.credentials import digest_of_secret
from annotator.errors import Conflict
from annotator.judging import queue
from annotator.models import Dataset, Invitation, Membership, Role
from annotator.transactions import writing

INVITATION = timedelta(days=14)


def account_named(username: str) -> User:
    user = User.objects.filter(username=username, is_active=True).first()
    if not user:
        raise Http404(f"There is no account named {username}. Send them an invitation.")
    return user


def set_role(dataset: Dataset, user: User, role: str | None) -> None:
    """With no role they leave the dataset. Their verdicts and submissions stay."""
    with writing(dataset, changes_scores=False):
        managers = dataset.memberships.filter(role=Role.MANAGER).values_list("user", flat=True)
        if role != Role.MANAGER and list(managers) == [user.pk]:
            raise Conflict(f"{user} is the only manager. Make somebody else a manager first.")
        if role:
            Membership.objects.update_or_create(dataset=dataset, user=user, defaults={"role": role})
        else:
            dataset.memberships.filter(user=user).delete()
        if role != Role.MANAGER:
            # Otherwise a former manager could come back through a link of their own making.
            dataset.invitations.filter(created_by=user).delete()
        if role in (None, Role.RESEARCHER):
            queue.release(Visit(dataset, user, role))


def invite(visit: Visit, role: str, note: str = "") -> str:
    """Returns the secret for the link, which cannot be shown again."""
    secret = secrets.token_urlsafe(24)
    Invitation.objects.create(
        dataset=visit.dataset,
        role=role,
        note=note,
        digest=digest_of_secret(secret),
        created_by=visit.user,
        expires_at=timezone.now() + INVITATION,
    )
    return secret


def open_invitations() -> QuerySet[Invitation]:
    return Invitation.objects.filter(expires_at__gt=timezone.now())


def find_invitation(secret: str) -> Invitation | None:
    return open_invitations().select_related("dataset").filter(digest=digest_of_secret(secret)).first()


def accept(invitation: Invitation, user: User) -> None:
    """`user` may be an account that is not yet stored: it comes to be only if the link is still good."""
    with writing(invitation.dataset, changes_scores=False):
        used, _ = Invitation.objects.filter(pk=invitation.pk).delete()
        if not used:
            raise Conflict("This invitation has just been used. If it was by you, sign in.")
        if user.pk is None:
            user.save()
        set_role(invitation.dataset, user, invitation.role)
