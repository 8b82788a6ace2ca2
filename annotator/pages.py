"""What every page inside a dataset shares."""

from collections.abc import Callable
from functools import wraps
from typing import Any, Concatenate, TypeAlias

from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponseBase

from annotator.access import Access, SignInNeeded, Visit, admit
from annotator.errors import Refusal
from blockmark import error_pages

Page: TypeAlias = Callable[Concatenate[HttpRequest, Visit, ...], HttpResponseBase]
View: TypeAlias = Callable[..., HttpResponseBase]


def shows_refusals(page: View) -> View:
    """For what a form cannot foresee, such as its being sent twice at once."""

    @wraps(page)
    def view(request: HttpRequest, *arguments: Any, **named: Any) -> HttpResponseBase:
        try:
            return page(request, *arguments, **named)
        except Refusal as refusal:
            return error_pages.answer(request, refusal.status, "That was not done", str(refusal))

    return view


def dataset_page(access: Access) -> Callable[[Page], View]:
    """Guard a view, and hand it a `Visit` in place of the route's `slug`."""

    def guard(page: Page) -> View:
        @shows_refusals
        @wraps(page)
        def view(request: HttpRequest, slug: str, **arguments: Any) -> HttpResponseBase:
            try:
                visit = admit(request.user, slug, access)
            except SignInNeeded:
                return redirect_to_login(request.get_full_path())
            vars(request)["visit"] = visit
            return page(request, visit, **arguments)

        vars(view)["access"] = access
        return view

    return guard


def visit_context(request: HttpRequest) -> dict[str, Any]:
    """Gives templates `visit` and `dataset`."""
    visit = vars(request).get("visit")
    return {"visit": visit, "dataset": visit.dataset} if visit else {}
