"""A Settings page that was left open changes only what its user changed."""

import datetime

import pytest
from django import forms
from django.http import HttpResponse, QueryDict
from django.utils.http import urlencode

from annotator.models import Dataset
from annotator.web.forms import EditForm
from tests.forms import form_on
from tests.sending import API

PAGE = "/d/signs/settings/"


def save(client, form):
    return client.post(PAGE, form, format="multipart")


def stored(*names):
    return Dataset.objects.values_list(*names).get()


def test_what_others_changed_meanwhile_stays(manager):
    manager.patch(API, {"public": True, "guidelines": "Lines.\nWhole ones."})
    left_open = form_on(manager.get(PAGE))
    manager.patch(API, {"public": False, "guidelines": "Words.\nWhole ones.", "annotators_per_image": 3})

    assert save(manager, left_open | {"name": "Shops"}).status_code == 302
    assert stored("name", "public", "guidelines", "annotators_per_image") == (
        "Shops",
        False,
        "Words.\nWhole ones.",
        3,
    )


def test_a_box_can_be_cleared_and_a_text_emptied(manager):
    manager.patch(API, {"public": True, "description": "One.\nTwo."})
    form = form_on(manager.get(PAGE)) | {"description": ""}
    del form["public"]

    assert save(manager, form).status_code == 302
    assert stored("public", "description") == (False, "")


def test_a_setting_that_both_changed_is_shown_and_saved_only_when_sent_again(manager):
    manager.patch(API, {"public": True})
    left_open = form_on(manager.get(PAGE))
    manager.patch(API, {"guidelines": "<Theirs>", "public": False})

    page = save(manager, left_open | {"guidelines": "Mine", "name": "Shops"})
    assert "changed this to “&lt;Theirs&gt;”" in page.text
    assert stored("guidelines", "name") == ("<Theirs>", "Signs")
    assert "public" not in form_on(page)

    save(manager, form_on(page))
    assert stored("guidelines", "name", "public") == ("Mine", "Shops", False)


def test_the_same_change_by_both_is_no_conflict(manager):
    left_open = form_on(manager.get(PAGE))
    manager.patch(API, {"name": "Shops"})
    assert save(manager, left_open | {"name": "Shops"}).status_code == 302


def test_a_mistake_in_one_field_does_not_make_the_others_count_as_changed(manager):
    left_open = form_on(manager.get(PAGE))
    again = form_on(save(manager, left_open | {"annotators_per_image": "many"}))
    manager.patch(API, {"name": "Shops"})

    save(manager, again | {"annotators_per_image": "2"})
    assert stored("name", "annotators_per_image") == ("Shops", 2)


@pytest.mark.parametrize(
    ("field", "before", "after"),
    [
        (forms.DateTimeField(required=False), datetime.datetime(2030, 1, 2, 3, 4, 5, 6), None),
        (forms.DateTimeField(required=False), None, datetime.datetime(2030, 1, 2, 3, 4, 5, 6)),
        (forms.FloatField(), 0.1, 0.0),
        (forms.BooleanField(required=False), False, True),
    ],
)
def test_other_kinds_of_setting_are_kept_too(field, before, after):
    kind = type("Form", (EditForm, forms.Form), {"setting": field})
    sent = form_on(HttpResponse(f"<form>{kind(initial={'setting': before})}</form>"))
    form = kind(QueryDict(urlencode(sent)), initial={"setting": after})

    assert (form.is_valid(), form.changes) == (True, {})


def test_the_assistant_is_a_setting_that_says_what_it_needs(manager, monkeypatch):
    assert manager.patch(API, {"assistant": "words", "checks": False}).json()["assistant"] == "words"
    assert stored("assistant", "checks") == ("words", False)
    monkeypatch.setattr("annotator.vision.extra.is_installed", lambda: False)
    assert "[vision]" in manager.get(PAGE).text
