import re
from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.test import Client
from django.utils import timezone

from annotator.datasets import invitations
from annotator.models import Invitation
from tests.factories import add_image
from tests.judging import API, next_task
from tests.people import PASSWORD, client_for, make_user


def roles(dataset):
    return dict(dataset.memberships.values_list("user__username", "role"))


def sign_up(link, name):
    return Client().post(link, {"username": name, "password1": PASSWORD, "password2": PASSWORD})


def change(client, username, shown, **fields):
    """Use a row of the Members page that showed this role. Returns the next page."""
    form = {"username": username, "shown": shown, "role": shown} | fields
    return client.post("/d/signs/members/change/", form, format="multipart", follow=True).text


def add(client, username, role):
    form = {"username": username, "role": role}
    return client.post("/d/signs/members/add/", form, format="multipart", follow=True).text


def disable(name):
    User.objects.filter(username=name).update(is_active=False)


@pytest.fixture
def link(manager):
    page = manager.post("/d/signs/members/", {"role": "annotator"}, format="multipart", follow=True)
    return re.search(r'id="invitation-link">(.*?)<', page.text)[1]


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


def test_of_two_people_who_use_a_link_at_once_one_is_told_so(link, monkeypatch):
    found = Invitation.objects.get()
    monkeypatch.setattr("annotator.datasets.invitations.find_invitation", lambda secret: found)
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
    change(manager, "anna", "annotator", remove="")
    assert annotator.post(f"{API}/next/").status_code == 404
    assert next_task(manager)["id"] == image.pk


def test_an_unknown_account_is_named(manager):
    response = manager.put(f"{API}/members/nobody/", {"role": "annotator"})
    assert (response.status_code, "nobody" in response.json()["detail"]) == (404, True)


def test_a_page_left_open_does_not_bring_back_somebody_who_was_removed(dataset, manager, annotator):
    manager.delete(f"{API}/members/anna/")

    assert "anna has been removed since" in change(manager, "anna", "annotator", role="researcher")
    assert "anna is removed" in change(manager, "anna", "annotator", remove="")
    assert roles(dataset) == {"mona": "manager"}


@pytest.mark.parametrize("fields", [{}, {"role": "researcher"}, {"remove": ""}])
def test_a_page_left_open_does_not_undo_a_promotion(dataset, manager, annotator, fields):
    manager.put(f"{API}/members/anna/", {"role": "manager"})

    assert "anna has become manager since" in change(manager, "anna", "annotator", **fields)
    assert roles(dataset)["anna"] == "manager"


def test_adding_somebody_who_is_a_member_leaves_their_role(dataset, manager, researcher):
    assert "ravi is a member already, as researcher" in add(manager, "ravi", "annotator")
    assert roles(dataset)["ravi"] == "researcher"


def test_withdrawing_a_link_that_was_used_meanwhile_says_so(manager, link):
    withdraw = f"/d/signs/members/invitations/{Invitation.objects.get().pk}/withdraw/"
    sign_up(link, "nina")
    assert "had been used" in manager.post(withdraw, follow=True).text


def test_a_name_is_found_in_any_letter_case(dataset, manager):
    make_user("Émile")

    assert "Émile is added" in add(manager, "éMILE", "annotator")
    assert manager.put(f"{API}/members/ÉMILE/", {"role": "researcher"}).json()["username"] == "Émile"
    assert roles(dataset)["Émile"] == "researcher"


def test_two_names_that_differ_only_by_case_must_be_exact(dataset, manager):
    make_user("Anna")
    make_user("ANNA")

    assert "no account named anna" in add(manager, "anna", "annotator")
    assert "ANNA is added" in add(manager, "ANNA", "annotator")


def test_a_disabled_account_is_marked_and_can_be_removed_but_not_added(
    dataset, manager, annotator, researcher
):
    disable("anna")
    disable("ravi")
    assert [each["active"] for each in manager.get(f"{API}/members/").json()["results"]] == [
        False,
        True,
        False,
    ]
    assert manager.get("/d/signs/members/").text.count(">disabled<") == 2

    assert "anna is removed" in change(manager, "anna", "annotator", remove="")
    assert manager.delete(f"{API}/members/ravi/").status_code == 204
    assert "The account anna is disabled" in add(manager, "anna", "annotator")
    assert roles(dataset) == {"mona": "manager"}


def test_a_disabled_manager_does_not_let_the_last_active_one_leave(dataset, manager):
    make_user("max", dataset, "manager")
    disable("max")

    assert manager.delete(f"{API}/members/mona/").status_code == 409
    assert manager.delete(f"{API}/members/max/").status_code == 204


def test_a_disabled_managers_links_stop_working(link):
    disable("mona")
    assert sign_up(link, "nina").status_code == 404


def test_a_former_administrators_links_stop_working(dataset):
    root = client_for(User.objects.create_superuser("root"))
    first, second = (root.post(f"{API}/invitations/", {"role": "manager"}).json()["link"] for _ in "ab")
    assert sign_up(first, "nina").status_code == 302

    User.objects.update(is_superuser=False)
    assert sign_up(second, "noah").status_code == 404


def test_nothing_says_that_an_administrator_has_lost_access(dataset, manager):
    User.objects.create_superuser("root")
    assert "manages every dataset already" in add(manager, "root", "annotator")
    assert manager.put(f"{API}/members/root/", {"role": "researcher"}).json()["administrator"] is True
    assert "Role of root" not in manager.get("/d/signs/members/").text

    for page in (
        change(manager, "root", "researcher", role="annotator"),
        change(manager, "root", "annotator", remove=""),
    ):
        assert "root is an administrator, and so still manages" in page
        assert not re.search("is removed|is now", page)


def test_a_name_that_is_taken_while_somebody_joins_leaves_them_the_link(link, monkeypatch):
    accept = invitations.accept
    monkeypatch.setattr(invitations, "accept", lambda *given: make_user("nina") and accept(*given))

    assert "has just taken the name nina" in sign_up(link, "nina").text
    assert Invitation.objects.exists()
