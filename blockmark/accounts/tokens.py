"""API tokens. They last until they are revoked, and only their digests are kept."""

import hashlib
import secrets

from django.contrib.auth.models import User
from rest_framework import authentication, exceptions

from blockmark.models import Token


def create_token(user: User, name: str) -> str:
    secret = secrets.token_hex(32)
    Token.objects.create(user=user, name=name, start=secret[:8], digest=_digest(secret))
    return secret


class TokenAuthentication(authentication.TokenAuthentication):
    def authenticate_credentials(self, key: str) -> tuple[User, None]:
        try:
            return User.objects.get(tokens__digest=_digest(key), is_active=True), None
        except User.DoesNotExist:
            raise exceptions.AuthenticationFailed(
                "This token is unknown or has been revoked. Make a new one on your account page."
            ) from None


def _digest(secret: str) -> str:
    # A token is 256 random bits, so a slow hash would add nothing.
    return hashlib.sha256(secret.encode()).hexdigest()
