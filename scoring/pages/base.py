"""What the pages of results share: their options, kept in the address."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import asdict
from typing import Any
from urllib.parse import urlencode

from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, render

from annotator.access import Access, Visit
from annotator.models import Submission
from annotator.web.pages import Page, View, dataset_page
from scoring import columns
from scoring.options import AVERAGES, COUNTINGS, Options
from scoring.protocols import PROTOCOLS
from scoring.results.leaderboard import STAND_IN_PROTOCOL, protocol_for, submissions_of

_SWITCHES = {
    "protocol": {name: (protocol.title, protocol.explanation) for name, protocol in PROTOCOLS.items()},
    "counting": {name: (name.capitalize(), meaning) for name, meaning in COUNTINGS.items()},
    "average": {name: (name.capitalize(), meaning) for name, meaning in AVERAGES.items()},
}


def results_page(access: Access = Access.RESULTS) -> Callable[[Page], View]:
    """A dataset's page that answers a refusal, such as that of an unknown option, with its reason."""
    return dataset_page(access, refusal_title=None)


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


def render_results(
    request: HttpRequest, template: str, options: Options, *, without: Collection[str] = (), **context: Any
) -> HttpResponse:
    """`without` names the options that change nothing on this page, and so get no switch."""
    parameters = request.GET.copy()
    parameters["protocol"] = options.protocol
    parameters.pop("page", None)
    switches = [
        name
        for name in _SWITCHES
        if name not in without and (options.layout.has_counting or name != "counting")
    ]
    shared = {
        "options": options,
        "protocol": PROTOCOLS[options.protocol],
        "layout": options.layout,
        "stands_in": options.protocol == STAND_IN_PROTOCOL and not request.GET.get("protocol"),
        "query": query_of(options),
        "parameters": parameters,
        "switches": [{"name": name, "links": list(_links(name, options, parameters))} for name in switches],
        "has_beta": "beta" not in without,
        "measures": columns.measures(options),
        "amounts": options.layout.amounts,
    }
    return render(request, f"results/{template}.html", shared | context)


def _links(name: str, options: Options, parameters: QueryDict) -> Iterator[dict[str, Any]]:
    for value, (label, meaning) in _SWITCHES[name].items():
        changed = parameters.copy()
        changed[name] = value
        if PROTOCOLS[str(changed["protocol"])].layout is not options.layout:
            changed.pop("sort", None)  # That protocol has other columns.
        is_current = value == getattr(options, name)
        yield {"label": label, "meaning": meaning, "query": changed.urlencode(), "current": is_current}
