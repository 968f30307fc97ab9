"""Signing in to a remote server. The SDK runs the flow, and keeps the tokens where only the user can read them."""

import threading
import webbrowser
from collections.abc import Callable
from typing import Any

from mcp.client import oauth

from chatbot.settings import Settings
from chatbot.tools.mcp.browser import can_open_browser
from chatbot.tools.mcp.entry import Entry

ShowUrl = Callable[[str], None]


class SignIn:
    def __init__(self, entry: Entry, settings: Settings, show_url: ShowUrl | None = None) -> None:
        """With no `show_url`, stored tokens are used and renewed, but nobody is asked to sign in."""
        self.waiting = False  # For the user, so no time limit runs.
        self._entry = entry
        self._show_url = show_url
        self._store = oauth.FileOAuthStore(settings.home / "mcp", encryption_key=None)

    async def auth(self) -> oauth.UserAuth:
        options = self._entry.oauth
        fields: dict[str, Any] = {"issuer": options.get("issuer")}
        if "scope" in options:
            fields["scopes"] = options["scope"].split()
        if "clientId" in options:
            fields["client"] = await self._registered_client()
        if port := options.get("callbackPort"):
            fields |= {"redirect_uri": f"http://localhost:{port}/callback", "allow_fixed_redirect_uri": True}
        if options.get("grant") == "client_credentials":
            fields = {"scopes": [], "grant": oauth.client_credentials} | fields
        return self._auth(oauth.ServerSettings(**fields))

    async def sign_out(self) -> None:
        await self._auth(oauth.ServerSettings()).delete_tokens()

    def _auth(self, server_settings: oauth.ServerSettings) -> oauth.UserAuth:
        app = oauth.OAuthApp(
            "chatbot",
            store=self._store,
            authorization_handler=self._authorize if self._show_url else None,
            client_metadata_url=self._entry.oauth.get("clientMetadataUrl"),
            server_settings={self._entry.url: server_settings},
        )
        return app.auth(self._entry.url, user_id="local")

    async def _registered_client(self) -> oauth.RegisteredClient:
        options = self._entry.oauth
        if "clientSecret" in options and "issuer" not in options:
            raise ValueError('"clientSecret" needs "issuer", so that the server cannot choose who is sent it')
        issuer = (
            options.get("issuer")
            or (await self._auth(oauth.ServerSettings()).discover()).authorization_server.issuer
        )
        return oauth.RegisteredClient(
            issuer=issuer, client_id=options["clientId"], client_secret=options.get("clientSecret")
        )

    async def _authorize(self, auth: oauth.UserAuth, challenge: oauth.Challenge | None) -> None:
        self.waiting = True
        try:
            await oauth.authorize_in_browser(auth, challenge, open_url=self._open)
        finally:
            self.waiting = False

    async def _open(self, url: str) -> None:
        if self._show_url:
            self._show_url(url)
        if can_open_browser():  # On a thread, as some browsers return only when they are closed.
            threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
