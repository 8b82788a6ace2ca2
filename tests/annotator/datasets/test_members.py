from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.test import Client
from django.utils import timezone

from annotator.models import Invitation
from tests.factories import add_image
from tests.judging import API, next_task
from tests.people import PASSWORD, client_for, make_user


def roles(dataset):
    return dict(dataset.memberships.values_list("user__username", "role"))


def sign_up(link, name):
    return Client().post(link, {"username": name, "password1": PASSWORD, "password2": PASSWORD})


@pytest.fixture
def link(manager):
    return manager.post("/d/signs/members/", {"role": "annotator"}, format="multipart").context["link"]


def test_an_invitation_creates_one_account(dataset, link):
    assert Client().get(link).status_code == 200
    assert sign_up(link, "nina").url == "/d/signs/"
    assert sign_up(link, "noah").status_code == 404
    assert roles(dataset) == {"mona": "manager", "nina": "annotator"}
    assert not User.objects.filter(username="noah").exists()


def test_somebody_with_an_account_joins_with_it(dataset, manager):
    link = manager.post(f"{API}/invitations/", {"role": "researcher"}).json()["link"]
    client_for(make_user("nina")).post(link)
    assert roles(dataset)["nina"] == "researcher"


def test_a_manager_who_tries_the_link_keeps_their_role_and_the_link(dataset, manager, link):
    manager.post(link)
    assert roles(dataset) == {"mona": "manager"}
    assert sign_up(link, "nina").status_code == 302


def test_an_administrator_who_tries_the_link_does_not_use_it_up(link):
    client_for(User.objects.create_superuser("root")).post(link)
    assert sign_up(link, "nina").status_code == 302


def test_a_form_that_is_sent_twice_at_once_is_told_so(link, monkeypatch):
    found = Invitation.objects.get()
    monkeypatch.setattr("annotator.datasets.members.find_invitation", lambda secret: found)
    sign_up(link, "nina")
    second = sign_up(link, "noah")
    assert (second.status_code, "just been used" in second.text) == (409, True)
    assert not User.objects.filter(username="noah").exists()


def test_an_expired_link_admits_nobody(link):
    Invitation.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    assert sign_up(link, "nina").status_code == 404


def test_a_withdrawn_link_admits_nobody(manager, link):
    manager.post(f"/d/signs/members/invitations/{Invitation.objects.get().pk}/withdraw/")
    assert sign_up(link, "nina").status_code == 404


def test_a_removed_managers_links_stop_working(manager, annotator, link):
    manager.put(f"{API}/members/anna/", {"role": "manager"})
    assert annotator.delete(f"{API}/members/mona/").status_code == 204
    assert sign_up(link, "nina").status_code == 404


def test_the_last_manager_cannot_leave(dataset, manager):
    assert manager.put(f"{API}/members/mona/", {"role": "annotator"}).status_code == 409
    assert manager.delete(f"{API}/members/mona/").status_code == 409
    assert roles(dataset) == {"mona": "manager"}


def test_removing_a_member_frees_the_images_that_they_held(dataset, manager, annotator):
    image = add_image(dataset, "a.png")
    next_task(annotator)
    body = {"username": "anna", "role": "annotator", "remove": ""}
    manager.post("/d/signs/members/change/", body, format="multipart")
    assert annotator.post(f"{API}/next/").status_code == 404
    assert next_task(manager)["id"] == image.pk


def test_an_unknown_account_is_named(manager):
    response = manager.put(f"{API}/members/nobody/", {"role": "annotator"})
    assert (response.status_code, "nobody" in response.json()["detail"]) == (404, True)
