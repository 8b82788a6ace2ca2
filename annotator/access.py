"""Who may do what in a dataset. Pages and the API both ask here."""

from dataclasses import dataclass
from enum import Enum

from django.contrib.auth.models import AnonymousUser, User
from django.core.exceptions import PermissionDenied
from django.db.models import OuterRef, Subquery
from django.http import Http404

from annotator.models import Dataset, Membership, Role


class Access(Enum):
    """What a route asks of its caller."""

    LEADERBOARD = "the leaderboard"  # As RESULTS, or anyone where the dataset is public.
    MEMBER = "images"
    JUDGE = "judging"
    RESULTS = "submissions and results"
    MANAGE = "managing"


_GRANTS: dict[str | None, set[Access]] = {
    None: set(),
    Role.ANNOTATOR: {Access.MEMBER, Access.JUDGE},
    Role.RESEARCHER: {Access.MEMBER, Access.RESULTS, Access.LEADERBOARD},
    Role.MANAGER: set(Access),
}


class SignInNeeded(Exception):
    """The caller is not signed in, and the route is not open to all."""


@dataclass(frozen=True)
class Visit:
    """Somebody in a dataset."""

    dataset: Dataset
    caller: User | AnonymousUser
    role: str | None

    def allows(self, access: Access) -> bool:
        return access in _GRANTS[self.role] or (access is Access.LEADERBOARD and self.dataset.public)

    @property
    def may(self) -> dict[str, bool]:
        """For templates: `{% if visit.may.judge %}`."""
        return {access.name.lower(): self.allows(access) for access in Access}

    @property
    def user(self) -> User:
        """The caller, on a route that needs an account."""
        if not isinstance(self.caller, User):
            raise SignInNeeded
        return self.caller


def admit(caller: User | AnonymousUser, slug: str, access: Access) -> Visit:
    """Let the caller in, or raise. To outsiders a private dataset looks just like a missing one."""
    role = Membership.objects.filter(dataset=OuterRef("pk"), user=caller.pk or 0).values("role")
    dataset = Dataset.objects.annotate(role=Subquery(role)).filter(slug=slug).first()
    if dataset:
        visit = Visit(dataset, caller, Role.MANAGER if caller.is_superuser else dataset.role)
        if visit.allows(access):
            return visit
        if visit.role:
            raise PermissionDenied(f"Your role here, {visit.role}, does not include {access.value}.")
    if not caller.is_authenticated:
        raise SignInNeeded
    if dataset and dataset.public:
        raise PermissionDenied(
            "Only the leaderboard is public. Ask one of the dataset's managers to invite you."
        )
    raise Http404("There is no such dataset, or you are not one of its members.")
