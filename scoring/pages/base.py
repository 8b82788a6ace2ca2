"""What the pages of results share: their options, kept in the address."""

from collections.abc import Callable, Iterable
from dataclasses import asdict
from functools import wraps
from typing import Any
from urllib.parse import urlencode

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, render

from annotator.access import Access, Visit
from annotator.errors import Refusal
from annotator.models import Submission
from annotator.pages import Page, View, dataset_page
from blockmark import error_pages
from scoring import columns
from scoring.layouts import BLOCK
from scoring.options import AVERAGES, COUNTINGS, Options
from scoring.protocols import PROTOCOLS
from scoring.results.leaderboard import STAND_IN_PROTOCOL, protocol_for, submissions_of


def results_page(access: Access = Access.RESULTS) -> Callable[[Page], View]:
    """A dataset's page that answers a refusal, such as that of an unknown option, with its reason."""

    def decorate(page: Page) -> View:
        @wraps(page)
        def view(request: HttpRequest, visit: Visit, /, **arguments: Any) -> HttpResponseBase:
            try:
                return page(request, visit, **arguments)
            except Refusal as refusal:
                return error_pages.answer(
                    request, refusal.status, refusal.status.phrase.capitalize(), str(refusal)
                )

        return dataset_page(access)(view)

    return decorate


def find_submission(visit: Visit, pk: int) -> Submission:
    return get_object_or_404(submissions_of(visit.dataset), pk=pk)


def options_for(request: HttpRequest, visit: Visit, submission: Submission) -> Options:
    return Options.parse(
        request.GET, request.GET.get("protocol") or protocol_for(visit.dataset, [submission])
    )


def query_of(options: Options) -> str:
    """Carries the options to another page. The protocol is always named, since its default can change."""
    defaults = asdict(Options())
    given = {
        name: value
        for name, value in asdict(options).items()
        if name == "protocol" or value != defaults[name]
    }
    return f"?{urlencode(given)}"


def render_results(request: HttpRequest, template: str, options: Options, **context: Any) -> HttpResponse:
    parameters = request.GET.copy()
    parameters["protocol"] = options.protocol
    parameters.pop("page", None)

    def switch(name: str, choices: Iterable[tuple[str, str, str]]) -> dict[str, Any]:
        links = []
        for value, label, meaning in choices:
            changed = parameters.copy()
            changed[name] = value
            if name == "protocol" and PROTOCOLS[value].layout is not options.layout:
                changed.pop("sort", None)  # It has other columns.
            current = value == getattr(options, name)
            links.append(
                {"label": label, "meaning": meaning, "query": changed.urlencode(), "current": current}
            )
        return {"name": name, "links": links}

    switches = [
        switch("protocol", ((name, each.title, each.explanation) for name, each in PROTOCOLS.items()))
    ]
    for name, meanings in {"counting": COUNTINGS, "average": AVERAGES}.items():
        if name != "counting" or options.layout is BLOCK:
            switches.append(
                switch(name, ((value, value.capitalize(), text) for value, text in meanings.items()))
            )
    shared = {
        "options": options,
        "protocol": PROTOCOLS[options.protocol],
        "by_blocks": options.layout is BLOCK,
        "stands_in": options.protocol == STAND_IN_PROTOCOL and not request.GET.get("protocol"),
        "query": query_of(options),
        "parameters": parameters,
        "switches": switches,
        "measures": columns.measures(options),
        "amounts": columns.amounts(options),
    }
    return render(request, f"results/{template}.html", shared | context)
