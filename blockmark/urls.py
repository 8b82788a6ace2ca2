"""Every route. Each part of the product lists its own pages and REST calls."""

from django.urls import include, path

from annotator.datasets import urls as datasets
from annotator.judging import urls as judging
from annotator.uploads import urls as uploads
from blockmark.accounts import urls as accounts
from scoring import urls as results

_PARTS = [accounts, datasets, uploads, judging, results]

urlpatterns = [
    *(page for part in _PARTS for page in part.pages),
    path("api/v1/", include(([call for part in _PARTS for call in part.api], "api"))),
]
