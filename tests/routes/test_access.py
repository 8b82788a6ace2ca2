"""Who may call what. A new route, or a new method of a REST call, fails here until it has a decision."""

import re
import shutil

import pytest
from django.conf import settings
from django.contrib.auth.models import User
from django.core.files.base import ContentFile
from django.urls import get_resolver
from rest_framework.test import APIClient

from annotator.models import Dataset, Method, Role
from tests.factories import add_image, add_submission, add_truth, box
from tests.people import client_for, make_user
from tests.routes.calling import DECISIONS, METHODS, PARTS, leaving_no_trace, path_of, send
from tests.routes.decisions import ANYONE, LINK_HOLDERS, PUBLIC, Decision

REFUSALS = {"sign in", 403, 404}


def routes(patterns, prefix=""):
    for pattern in patterns:
        route = prefix + re.sub(r"<\w+:", "<", str(pattern.pattern))
        if hasattr(pattern, "url_patterns"):
            yield from routes(pattern.url_patterns, route)
        else:
            yield route


@pytest.fixture
def arguments(dataset, researcher, annotator, manager, settings, tmp_path):
    """A value for each part of a route, such that the thing exists."""
    settings.MEDIA_ROOT = tmp_path / "live"
    image = add_image(dataset, "a.png")
    add_truth(dataset, {"a.png": []})
    add_truth(dataset, {"a.png": [box(0, 0, 50, 20)]})
    submission = add_submission(dataset, "east", {"a.png": [box(1, 1, 50, 20, score=0.5)]}, researcher.user)
    submission.original.save("east.txt", ContentFile(b"1,1,50,20"))
    add_submission(dataset, "mser", {"a.png": [box(9, 1, 50, 20)]})
    found = {"slug": dataset.slug, "image_id": image.pk}
    for part in PARTS:
        found |= part.arguments(dataset, image)
    shutil.copytree(settings.MEDIA_ROOT, tmp_path / "files")
    return found


def client_of(caller, request):
    match caller:
        case "stranger":
            return APIClient()
        case "outsider":
            return client_for(make_user("otto", Dataset.objects.create(slug="other"), Role.MANAGER))
        case "administrator":
            return client_for(User.objects.create_superuser("ada"))
        case "participant":
            client = request.getfixturevalue(caller)
            Method.objects.filter(name="east").update(owner=client.user)
            return client
        case "rival":
            return request.getfixturevalue("participant")
        case _:
            return request.getfixturevalue(caller)


def outcome(client, method, route, arguments):
    """The status of the request that the route's decision describes."""
    decision = DECISIONS[route].get(method, Decision(set()))
    with leaving_no_trace(client):
        answer = send(client, method, path_of(f"{route}?{decision.query}", arguments), decision)
        if answer.get("Location", "").startswith("/admin/login/"):
            answer = client.get(answer.url)
    if method in ("POST", "DELETE") and answer.status_code in (204, 302):  # Files do not roll back.
        shutil.copytree(settings.MEDIA_ROOT.with_name("files"), settings.MEDIA_ROOT, dirs_exist_ok=True)
    sent_to_sign_in = answer.get("Location", "").startswith("/sign-in/?next=")
    return "sign in" if sent_to_sign_in or answer.status_code == 401 else answer.status_code


def is_right(status, caller, public, route, method):
    decisions = DECISIONS[route]
    admitted = {each for each, (who, *_) in decisions.items() if caller in who or (public and who >= PUBLIC)}
    if method in admitted:
        expected = decisions[method].status
        return status in (expected if isinstance(expected, set) else {expected})
    if method not in decisions:  # A page may take any method for GET, but only from those whom it admits.
        return status in REFUSALS | {405} or (admitted and not route.startswith("api/"))
    if decisions[method].who == LINK_HOLDERS:
        return status == 404
    if caller == "stranger":
        return status == "sign in"
    return status == (404 if caller == "outsider" and "<slug>" in route and not public else 403)


def test_every_route_has_a_decision():
    found = set(routes(get_resolver().url_patterns))
    assert {route for route in found - DECISIONS.keys() if not route.startswith("admin/")} == set()
    assert DECISIONS.keys() - found == set()


@pytest.mark.parametrize(
    ("caller", "public"),
    [*((caller, False) for caller in sorted(ANYONE)), ("stranger", True), ("outsider", True)],
)
def test_each_caller_gets_what_was_decided_for_each_route_and_method(caller, public, arguments, request):
    Dataset.objects.update(public=public)
    client = client_of(caller, request)
    calls = [
        (method, route, outcome(client, method, route, arguments))
        for method in METHODS
        for route in DECISIONS
    ]
    assert [call for call in calls if not is_right(call[2], caller, public, call[1], call[0])] == []


def test_a_manager_reaches_nothing_of_another_dataset_through_their_own(arguments, request):
    client, arguments = client_of("outsider", request), arguments | {"slug": "other"}
    owned = [
        route
        for route in DECISIONS
        if re.search(r"<(image_id|sha256|submission_id|method_id|report_id)>", route)
    ]
    calls = [
        (method, route, outcome(client, method, route, arguments)) for method in METHODS for route in owned
    ]
    # Opening an address that only takes a form leads to the page above it, and reads nothing.
    calls = [call for call in calls if call[0] in DECISIONS[call[1]] or call[2] != 302]
    assert [call for call in calls if call[2] not in (404, 405)] == []


def test_an_id_too_large_for_the_database_is_no_server_error(arguments, manager):
    arguments |= {name: 10**30 for name in arguments if name.endswith("_id")}
    numbered = [route for route in DECISIONS if "_id>" in route]
    assert max(outcome(manager, method, route, arguments) for method in METHODS for route in numbered) < 500
