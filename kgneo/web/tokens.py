"""What each token allows: the one that a public page holds, and the one that only the site's servers do."""

import hmac
from typing import NamedTuple

from kgneo.graph.declaring import READS, WRITES, Command
from kgneo.language.messages import message

USER_KEY_HEADER = "Kgneo-User-Key"


def user_key(admin_token: str, user: str) -> str:
    """What a site's server gives a page, to let it ask about one user: HMAC-SHA256 of the id, in hexadecimal."""
    return hmac.new(admin_token.encode(), user.encode(errors="surrogatepass"), "sha256").hexdigest()


def _equal(sent: str, secret: str) -> bool:
    return hmac.compare_digest(sent.encode(), secret.encode())


class Tokens(NamedTuple):
    page: str | None
    admin: str | None

    def admits(self, authorization: str) -> bool:
        """Whether a request with this Authorization header may reach the API."""
        return self.page is None or _equal(authorization, f"Bearer {self.page}") or self._is_admin(authorization)

    def refusal(self, command: Command, user: object, authorization: str, key: str) -> str | None:
        """Why an admitted request may not run a command about a `user`, who may be None."""
        if self._is_admin(authorization):
            return None
        if command.remote_effect is WRITES:
            return message("site.needs_admin_token", command=command.name)
        # With no token at all, the server answers only its own machine.
        if self.page is None and self.admin is None:
            return None
        # The reasons of a user's recommendations tell what they bought, as their profile does.
        if command.remote_effect is READS and user is not None:
            has_key = self.admin is not None and _equal(key, user_key(self.admin, str(user)))
            return None if has_key else message("site.needs_user_key", header=USER_KEY_HEADER)
        return message("site.needs_admin_token", command=command.name) if command.private else None

    def _is_admin(self, authorization: str) -> bool:
        return self.admin is not None and _equal(authorization, f"Bearer {self.admin}")
