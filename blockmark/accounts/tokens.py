"""API tokens. They last until they are revoked, and only their digests are kept."""

import secrets
from functools import wraps
from typing import Any

from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponseBase, JsonResponse
from rest_framework import authentication, exceptions
from rest_framework.request import Request

from annotator.credentials import digest_of_secret
from annotator.pages import View
from blockmark.error_pages import refusal_body
from blockmark.models import Token


def create_token(user: User, name: str) -> str:
    secret = secrets.token_hex(32)
    Token.objects.create(user=user, name=name, start=secret[:8], digest=digest_of_secret(secret))
    return secret


class TokenAuthentication(authentication.TokenAuthentication):
    def authenticate_credentials(self, key: str) -> tuple[User, None]:
        try:
            return User.objects.get(tokens__digest=digest_of_secret(key), is_active=True), None
        except User.DoesNotExist:
            raise exceptions.AuthenticationFailed(
                "This token is unknown or has been revoked. Make a new one on your account page."
            ) from None


def accepts_token(view: View) -> View:
    """For a route outside the API whose address the API gives out, as it does a picture's."""

    @wraps(view)
    def authenticated(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
        try:
            if found := TokenAuthentication().authenticate(Request(request)):
                request.user = found[0]
        except exceptions.AuthenticationFailed as error:
            body, challenge = refusal_body([str(error)]), {"WWW-Authenticate": "Token"}
            return JsonResponse(body, status=error.status_code, headers=challenge)
        return view(request, **arguments)

    return authenticated
