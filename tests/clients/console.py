"""A client of the console's API, and a server for it."""

import http.client
import json
import re
import ssl
from urllib.parse import quote, urlencode

from serving import PASSWORD, PATIENCE, ServerTest


class Refused(Exception):
    def __init__(self, status, error):
        super().__init__(f"{status} {error['message']}")
        self.status = status
        self.error = error


def address(*parts, **parameters):
    path = "/".join(quote(str(part), safe="") for part in parts)
    return f"{path}?{urlencode(parameters)}" if parameters else path


class Visitor:
    """Keeps one connection open, as a browser does."""

    def __init__(self, port, certificate=None, source=None):
        settings = {"timeout": PATIENCE, "source_address": source and (source, 0)}
        if certificate:
            context = ssl.create_default_context(cafile=certificate)
            context.verify_flags &= ~ssl.VERIFY_X509_STRICT
            self.link = http.client.HTTPSConnection("127.0.0.1", port, context=context, **settings)
        else:
            self.link = http.client.HTTPConnection("127.0.0.1", port, **settings)
        self.headers = {}

    def send(self, method, path, body=None, **headers):
        """Returns the response, with its bytes as `data`. A header that is None is left out."""
        given = self.headers | {name.replace("_", "-"): text for name, text in headers.items()}
        if isinstance(body, dict):
            body = json.dumps(body, ensure_ascii=False).encode()
            given.setdefault("Content-Type", "application/json")
        given = {name: text for name, text in given.items() if text is not None}
        try:
            self.link.request(method, path, body, given)
            response = self.link.getresponse()
        except ConnectionError:
            # The server may close a connection that is idle.
            self.link.close()
            self.link.request(method, path, body, given)
            response = self.link.getresponse()
        response.data = response.read()
        return response

    def call(self, method, path, body=None, **headers):
        response = self.send(method, f"/api/{path}", body, **headers)
        answer = json.loads(response.data)
        if response.status != 200:
            raise Refused(response.status, answer["error"])
        if cookie := response.getheader("Set-Cookie"):
            self.cookie = cookie
            self.headers["Cookie"] = cookie.split(";")[0]
        return answer

    def get(self, *parts, **parameters):
        return self.call("GET", address(*parts, **parameters))

    def post(self, *parts, **body):
        return self.call("POST", address(*parts), body)

    def put(self, *parts, **body):
        return self.call("PUT", address(*parts), body)

    def patch(self, *parts, **body):
        return self.call("PATCH", address(*parts), body)

    def delete(self, *parts, **body):
        return self.call("DELETE", address(*parts), body or None)

    def sign_in(self, login="sa", password=PASSWORD, **more):
        self.me = self.post("session", login=login, password=password, **more)
        self.headers["X-Kontor-Token"] = self.me["token"]
        return self

    def tab(self, **settings):
        return self.post("tabs", **settings)["id"]

    def finish(self, tab):
        """The tab once its run has ended, with all its events."""
        events = []
        while True:
            state = self.get("tabs", tab, after=len(events))
            events += state["events"]
            if state["status"] != "running":
                return state | {"events": events}

    def run(self, sql, tab=None, **more):
        tab = tab or self.tab()
        self.post("tabs", tab, "run", sql=sql, **more)
        return self.finish(tab)

    def rows(self, sql, **settings):
        """Of the last result, if there is one. The script must succeed."""
        state = self.run(sql, self.tab(**settings))
        assert state["status"] == "succeeded", state["events"]
        last = len(state["results"]) - 1
        rows = self.get("tabs", state["id"], "results", last)["rows"] if last >= 0 else None
        self.delete("tabs", state["id"])
        return rows

    def table(self, name):
        return next(t["id"] for t in self.get("tables", q=name)["tables"] if t["name"] == name)


class ConsoleTest(ServerTest):
    def serve(self, *words):
        super().serve(*words)
        self.http_port = int(re.findall(r":(\d+)/", self.greeting)[0])
        self.admin = self.visitor().sign_in()

    def visitor(self, secure=False, source=None):
        visitor = Visitor(self.http_port, secure and self.warehouse / "server.crt", source)
        self.addCleanup(visitor.link.close)
        return visitor

    def user(self, name, *grants):
        self.add_login(name, *grants)
        return self.visitor().sign_in(name)

    def refused(self, status, text, work, /, *arguments, **more):
        with self.assertRaisesRegex(Refused, f"^{status} .*{text}") as caught:
            work(*arguments, **more)
        return caught.exception.error
