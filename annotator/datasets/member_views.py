"""Pages for members and invitations."""

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from annotator.access import Access, Visit
from annotator.datasets import members
from annotator.datasets.forms import InvitationForm, MemberForm
from annotator.errors import Refusal
from annotator.models import Role
from annotator.web.pages import dataset_page


@dataset_page(Access.MANAGE)
@never_cache
def member_list(request: HttpRequest, visit: Visit) -> HttpResponse:
    """Posting makes an invitation, whose link is in this answer and nowhere else."""
    form, link = InvitationForm(request.POST or None), None
    if form.is_valid():
        secret = members.invite(visit, **form.cleaned_data)
        form, link = InvitationForm(), request.build_absolute_uri(reverse("join", args=[secret]))
    context = {
        "memberships": visit.dataset.memberships.select_related("user").order_by("user__username"),
        "invitations": members.open_invitations().filter(dataset=visit.dataset),
        "roles": Role.choices,
        "invitation_form": form,
        "member_form": MemberForm(auto_id="member_%s"),
        "link": link,
        "days": members.INVITATION.days,
    }
    return render(request, "datasets/members.html", context)


@dataset_page(Access.MANAGE)
@require_POST
def change_member(request: HttpRequest, visit: Visit) -> HttpResponse:
    form = MemberForm(request.POST)
    if not form.is_valid():
        messages.error(request, "Give a username and a role.")
        return redirect("members", visit.dataset.slug)
    role = None if "remove" in request.POST else form.cleaned_data["role"]
    try:
        user = members.account_named(form.cleaned_data["username"])
        members.set_role(visit.dataset, user, role)
    except (Http404, Refusal) as refusal:
        messages.error(request, str(refusal))
    else:
        messages.success(request, f"The role of {user} is now {role}." if role else f"{user} is removed.")
        if user == visit.user and role != Role.MANAGER:
            return redirect("home")
    return redirect("members", visit.dataset.slug)


@dataset_page(Access.MANAGE)
@require_POST
def withdraw_invitation(request: HttpRequest, visit: Visit, invitation_id: int) -> HttpResponse:
    visit.dataset.invitations.filter(pk=invitation_id).delete()
    return redirect("members", visit.dataset.slug)
