"""Who may call what. A new route, or a new method of a REST call, fails here until it has a decision."""

import re
from copy import deepcopy

import pytest
from django.contrib.auth.models import User
from django.core.files.base import ContentFile
from django.db import transaction
from django.urls import get_resolver
from rest_framework.test import APIClient

from annotator.models import Dataset, Flag, Role
from scoring.models import Report
from tests.factories import add_image, add_submission, add_truth, box
from tests.people import client_for, make_user

# A stranger is not signed in. An outsider is, and manages another dataset.
ADMINISTRATORS = {"administrator"}
MANAGERS = ADMINISTRATORS | {"manager"}
RESEARCHERS = MANAGERS | {"researcher"}
JUDGES = MANAGERS | {"annotator"}
MEMBERS = RESEARCHERS | JUDGES
ACCOUNTS = MEMBERS | {"outsider"}
ANYONE = ACCOUNTS | {"stranger"}
PUBLIC = {"anyone, if the dataset is public"}
LINK_HOLDERS = set()  # Nobody here has the link's secret.

D, BOARD, API = "d/<slug>/", "d/<slug>/leaderboard/", "api/v1/datasets/<slug>/"
DECISIONS = {
    "": {"GET": ANYONE},
    "sign-in/": {"GET POST": ANYONE},
    "sign-out/": {"POST": ANYONE},
    "set-up/<token>/": {"GET POST": LINK_HOLDERS},
    "password/<uidb64>/<token>/": {"GET POST": LINK_HOLDERS},
    "join/<secret>/": {"GET POST": LINK_HOLDERS},
    "account/": {"GET": ACCOUNTS},
    "account/password/": {"POST": ACCOUNTS},
    "account/tokens/": {"POST": ACCOUNTS},
    "account/tokens/<token_id>/revoke/": {"POST": ACCOUNTS},
    "new/": {"GET POST": ACCOUNTS},
    D: {"GET": MEMBERS | PUBLIC},
    D + "settings/": {"GET POST": MANAGERS},
    D + "settings/delete/": {"GET POST": MANAGERS},
    D + "members/": {"GET POST": MANAGERS},
    D + "members/change/": {"POST": MANAGERS},
    D + "members/invitations/<invitation_id>/withdraw/": {"POST": MANAGERS},
    D + "images/": {"GET": MEMBERS},
    D + "images/<image_id>/exclude/": {"POST": MANAGERS},
    D + "images/<image_id>/delete/": {"GET POST": MANAGERS},
    D + "pictures/<sha256>": {"GET": MEMBERS},
    D + "thumbnails/<sha256>": {"GET": MEMBERS},
    D + "upload/": {"GET": RESEARCHERS},
    D + "judge/": {"GET": JUDGES},
    D + "wall/": {"GET": JUDGES},
    D + "progress/": {"GET": MANAGERS},
    D + "review/": {"GET": MANAGERS},
    D + "review/<image_id>/": {"GET POST": MANAGERS},
    D + "review/<image_id>/outlines/": {"GET": MANAGERS},
    D + "review/<image_id>/outlines/<earlier_id>/": {"POST": MANAGERS},
    D + "review/<image_id>/flags/<flag_id>/": {"POST": MANAGERS},
    BOARD: {"GET": RESEARCHERS | PUBLIC},
    BOARD + "compare/": {"GET": RESEARCHERS},
    BOARD + "agreement/": {"GET": RESEARCHERS},
    BOARD + "reported/": {"GET POST": RESEARCHERS},
    BOARD + "reported/<report_id>/delete/": {"POST": RESEARCHERS},
    BOARD + "<submission_id>/": {"GET": RESEARCHERS},
    BOARD + "<submission_id>/evidence/<kind>/": {"GET": RESEARCHERS},
    BOARD + "<submission_id>/images/<image_id>/": {"GET": RESEARCHERS},
    BOARD + "<submission_id>/curve/": {"GET": RESEARCHERS},
    BOARD + "<submission_id>/uploads/": {"GET POST": RESEARCHERS},
    BOARD + "<submission_id>/delete/": {"GET POST": RESEARCHERS},
    "api/v1/schema/": {"GET": ANYONE},
    "api/v1/docs/": {"GET": ANYONE},
    "api/v1/me/": {"GET": ACCOUNTS},
    "api/v1/datasets/": {"GET POST": ACCOUNTS},
    API: {"GET": MEMBERS, "PATCH DELETE": MANAGERS},
    API + "members/": {"GET": MANAGERS},
    API + "members/<username>/": {"PUT DELETE": MANAGERS},
    API + "invitations/": {"POST": MANAGERS},
    API + "images/": {"GET": MEMBERS, "POST": MANAGERS},
    API + "images/<image_id>/": {"PATCH DELETE": MANAGERS},
    API + "truth/": {"POST": MANAGERS},
    API + "atb/": {"POST": MANAGERS},
    API + "submissions/": {"GET POST": RESEARCHERS},
    API + "submissions/<submission_id>/": {"GET DELETE": RESEARCHERS},
    API + "submissions/<submission_id>/original/": {"GET": RESEARCHERS},
    API + "methods/<method_id>/": {"GET PATCH DELETE": RESEARCHERS},
    API + "next/": {"POST": JUDGES},
    API + "tasks/": {"POST DELETE": JUDGES},
    API + "skips/": {"DELETE": JUDGES},
    API + "judged/": {"GET": JUDGES},
    API + "progress/": {"GET": MANAGERS},
    API + "images/<image_id>/task/": {"GET": JUDGES},
    API + "images/<image_id>/judgement/": {"PUT": JUDGES},
    API + "images/<image_id>/outlines/": {"PUT": JUDGES},
    API + "leaderboard/": {"GET": RESEARCHERS | PUBLIC},
    API + "comparison/": {"GET": RESEARCHERS},
    API + "agreement/": {"GET": RESEARCHERS},
    API + "tallies/": {"GET POST": RESEARCHERS},
    API + "tallies/<report_id>/": {"DELETE": RESEARCHERS},
    API + "submissions/<submission_id>/images/": {"GET": RESEARCHERS},
    API + "submissions/<submission_id>/curve/": {"GET": RESEARCHERS},
    API + "submissions/<submission_id>/curve.svg": {"GET": RESEARCHERS},
    API + "exports/leaderboard.csv": {"GET": RESEARCHERS | PUBLIC},
    API + "exports/leaderboard.json": {"GET": RESEARCHERS | PUBLIC},
    API + "exports/leaderboard.md": {"GET": RESEARCHERS | PUBLIC},
    API + "exports/leaderboard.tex": {"GET": RESEARCHERS | PUBLIC},
    API + "exports/bars.svg": {"GET": RESEARCHERS | PUBLIC},
    API + "exports/precision-recall.svg": {"GET": RESEARCHERS | PUBLIC},
    API + "exports/images.csv": {"GET": RESEARCHERS},
    API + "exports/verdicts.csv": {"GET": MANAGERS},
    API + "exports/outlines.zip": {"GET": MANAGERS},
    API + "exports/outlines.json": {"GET": MANAGERS},
    # Django's admin guards all its pages alike. These stand for the rest.
    "admin/": {"GET": ADMINISTRATORS},
    "admin/auth/user/": {"GET POST": ADMINISTRATORS},
    "admin/auth/user/<object_id>/change/": {"GET POST": ADMINISTRATORS},
    "admin/auth/user/<id>/password/": {"GET POST": ADMINISTRATORS},
}
METHODS = ["GET", "OPTIONS", "POST", "PUT", "PATCH", "DELETE"]  # Deleting last: files do not roll back.
REFUSALS = {"sign in", 403, 404}


def routes(patterns, prefix=""):
    for pattern in patterns:
        route = prefix + re.sub(r"<\w+:", "<", str(pattern.pattern))
        if hasattr(pattern, "url_patterns"):
            yield from routes(pattern.url_patterns, route)
        else:
            yield route


@pytest.fixture
def arguments(dataset, researcher, annotator, manager):
    """A value for each part of a route, such that the thing exists."""
    image = add_image(dataset, "a.png")
    add_truth(dataset, {"a.png": []})
    add_truth(dataset, {"a.png": [box(0, 0, 50, 20)]})
    submission = add_submission(dataset, "east", {"a.png": [box(1, 1, 50, 20, score=0.5)]}, researcher.user)
    submission.original.save("east.txt", ContentFile(b"1,1,50,20"))
    add_submission(dataset, "mser", {"a.png": [box(9, 1, 50, 20)]})
    report = Report.objects.create(dataset=dataset, method="paper", counts=[[1] * 7], owner=researcher.user)
    return {
        **dict.fromkeys(["token", "uidb64", "secret"], "guessed"),
        **dict.fromkeys(["token_id", "invitation_id"], 1),
        **dict.fromkeys(["object_id", "id"], annotator.user.pk),
        "slug": dataset.slug,
        "kind": "false",
        "username": annotator.user.username,
        "image_id": image.pk,
        "sha256": image.sha256,
        "submission_id": submission.pk,
        "method_id": submission.method_id,
        "report_id": report.pk,
        "earlier_id": image.earlier_outlines.get().pk,
        "flag_id": Flag.objects.create(image=image, author="anna", comment="Blurred").pk,
    }


def client_of(caller, request):
    match caller:
        case "stranger":
            return APIClient()
        case "outsider":
            return client_for(make_user("otto", Dataset.objects.create(slug="other"), Role.MANAGER))
        case "administrator":
            return client_for(User.objects.create_superuser("ada"))
        case _:
            return request.getfixturevalue(caller)


def outcome(client, method, route, arguments):
    """The status of a call that leaves no trace."""
    path, cookies = (
        "/" + re.sub(r"<(\w+)>", lambda part: str(arguments[part[1]]), route),
        deepcopy(client.cookies),
    )
    with transaction.atomic():
        answer = client.generic(method, path)
        if answer.get("Location", "").startswith("/admin/login/"):
            answer = client.get(answer.url)
        transaction.set_rollback(True)
    client.cookies = cookies
    sent_to_sign_in = answer.get("Location", "").startswith("/sign-in/?next=")
    return "sign in" if sent_to_sign_in or answer.status_code == 401 else answer.status_code


def is_right(status, caller, public, route, method):
    decision = {each: who for methods, who in DECISIONS[route].items() for each in methods.split()}
    admitted = {each for each, who in decision.items() if caller in who or (public and who >= PUBLIC)}
    if method in admitted:  # The calls have no body, which may be a bad request but not a refused caller.
        return status in (200, 201, 204, 302, 400, 409, 415)
    if method not in decision:  # A page may take any method for GET, but only from those whom it admits.
        return status in REFUSALS | {405} or (admitted and not route.startswith("api/"))
    if decision[method] == LINK_HOLDERS:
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
    assert [call for call in calls if call[2] not in (400, 404, 405)] == []


def test_an_id_too_large_for_the_database_is_no_server_error(arguments, manager):
    arguments |= {name: 10**30 for name in arguments if name.endswith("_id")}
    numbered = [route for route in DECISIONS if "_id>" in route]
    assert max(outcome(manager, method, route, arguments) for method in METHODS for route in numbered) < 500
