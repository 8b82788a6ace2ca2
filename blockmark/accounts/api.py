"""The REST call that says who the caller is."""

from django.contrib.auth.models import User
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.web.rest import ApiView


class AccountSerializer(serializers.Serializer[User]):
    username = serializers.CharField()
    administrator = serializers.BooleanField(source="is_superuser")


class Me(ApiView):
    @extend_schema(tags=["account"], responses=AccountSerializer)
    def get(self, request: Request) -> Response:
        """Say whose token this is."""
        return Response(AccountSerializer(request.user).data)  # type: ignore[arg-type]
