"""Every route with its decisions, and the requests that those describe."""

import re
from contextlib import contextmanager
from copy import deepcopy

from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction

from tests.routes import accounts, datasets, jobs, judging, results, uploads

PARTS = [accounts, datasets, jobs, judging, results, uploads]
DECISIONS = {
    route: {method: decision for methods, decision in decisions.items() for method in methods.split()}
    for part in PARTS
    for route, decisions in part.ROUTES.items()
}
METHODS = ["GET", "OPTIONS", "POST", "PUT", "PATCH", "DELETE"]


def path_of(route, arguments):
    return re.sub(r"<(\w+)>", lambda part: str(arguments[part[1]]), f"/{route}")


@contextmanager
def leaving_no_trace(client):
    cookies = deepcopy(client.cookies)
    with transaction.atomic():
        yield
        transaction.set_rollback(True)
    client.cookies = cookies


def send(client, method, path, decision):
    if decision.form is not None:
        form = {
            name: SimpleUploadedFile(*value) if isinstance(value, tuple) else value
            for name, value in decision.form.items()
        }
        return client.post(path, form, format="multipart")
    if decision.json is not None:
        return getattr(client, method.lower())(path, decision.json, format="json")
    return client.generic(method, path)
