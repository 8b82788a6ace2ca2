"""The link that admits participants, and what becomes of them."""

from datetime import timedelta

from django.core.management import call_command
from django.utils import timezone
from rest_framework.test import APIClient

from annotator.models import CountedUpload, Invitation, Membership, Method
from tests.challenges import set_up, upload
from tests.judging import API
from tests.people import PASSWORD


def join(link, name):
    form = {"username": name, "password1": PASSWORD, "password2": PASSWORD}
    return APIClient().post(link, form, format="multipart").status_code


def test_one_link_admits_participants_until_the_close_or_until_it_is_withdrawn(dataset, manager):
    link = manager.post(f"{API}/invitations/", {"role": "participant"}).json()["link"]
    assert [join(link, name) for name in ("pia", "paul")] == [302, 302]
    Invitation.objects.update(expires_at=timezone.now())
    assert join(link, "pat") == 404
    set_up(manager, closes_in=timedelta(days=60))
    assert join(link, "pat") == 302
    manager.post(f"/d/signs/members/invitations/{Invitation.objects.get().pk}/withdraw/")
    assert join(link, "late") == 404
    assert dataset.memberships.filter(role="participant").count() == 3


def test_a_dataset_is_deleted_with_its_count_of_uploads(manager, participant):
    upload(participant)
    assert CountedUpload.objects.count() == 1
    assert manager.delete(f"{API}/?confirm=signs").status_code == 204
    assert not CountedUpload.objects.exists()


def test_going_back_to_before_challenges_gives_no_participant_another_role(
    transactional_db, manager, participant
):
    upload(participant)
    manager.post(f"{API}/invitations/", {"role": "participant"})
    try:
        call_command("migrate", "annotator", "0008", verbosity=0)
    finally:
        call_command("migrate", verbosity=0)
    assert list(Membership.objects.values_list("role", flat=True)) == ["manager"]
    assert (Invitation.objects.count(), Method.objects.count()) == (0, 1)
