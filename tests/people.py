"""Accounts for tests."""

from django.contrib.auth.models import User
from rest_framework.test import APIClient

from annotator.models import Membership

PASSWORD = "a password for tests"


def make_user(name, dataset=None, role=None):
    user = User.objects.create_user(name, password=PASSWORD)
    if role:
        Membership.objects.create(dataset=dataset, user=user, role=role)
    return user


def client_for(user):
    client = APIClient()
    client.default_format = "json"
    client.force_login(user, backend="django.contrib.auth.backends.ModelBackend")
    client.user = user
    return client
