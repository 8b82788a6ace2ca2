"""What every REST call inside a dataset shares."""

from typing import Any, ClassVar

from django.db.models import QuerySet
from rest_framework.exceptions import MethodNotAllowed, NotAuthenticated
from rest_framework.generics import GenericAPIView
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import BaseSerializer

from annotator.access import Access, SignInNeeded, Visit, admit


class DatasetView(GenericAPIView[Any]):
    """A call under `datasets/{slug}/`. `access` says who may use each HTTP method."""

    access: ClassVar[dict[str, Access]]
    visit: Visit

    def check_permissions(self, request: Request) -> None:
        method = "GET" if request.method == "HEAD" else str(request.method)
        if method not in self.access:
            raise MethodNotAllowed(method)
        try:
            self.visit = admit(request.user, self.kwargs["slug"], self.access[method])
        except SignInNeeded:
            raise NotAuthenticated from None


def checked(serializer: BaseSerializer[Any]) -> dict[str, Any]:
    serializer.is_valid(raise_exception=True)
    return dict(serializer.validated_data)


def paged(view: GenericAPIView[Any], rows: QuerySet[Any], serializer: type[BaseSerializer[Any]]) -> Response:
    return view.get_paginated_response(serializer(view.paginate_queryset(rows), many=True).data)
