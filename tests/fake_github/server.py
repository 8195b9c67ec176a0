"""The HTTP side: REST, GraphQL, git's own protocol, tokens, and faults on request."""

import gzip
import json
import os
import re
import secrets
import subprocess
import threading
from base64 import b64encode
from collections import defaultdict, deque
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from fake_github import graph
from fake_github.state import BOT, NUMBER, PullRequest, Refusal

REPOSITORY = "shop/cart"
LEVELS = ("none", "read", "write")
WRITES = {"review", "comment", *graph.SCHEMA.mutation_type.fields}


@dataclass
class Account:
    login: str
    permissions: dict

    def need(self, scope, level):
        if LEVELS.index(self.permissions[scope]) < LEVELS.index(level):
            raise Refusal(403, "Resource not accessible by integration")


class FakeGitHub(ThreadingHTTPServer):
    """The repository is private: git needs the token too. `enterprise` puts the API under /api/v3."""

    def __init__(self, repo, *, enterprise=False):
        super().__init__(("127.0.0.1", 0), Handler)
        self.pull = PullRequest(repo)
        self.token = f"ghs_{secrets.token_hex(18)}"
        self.account = Account(BOT, {"contents": "read", "pull-requests": "write"})
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.rest_prefix, self.graphql_path = ("/api/v3", "/api/graphql") if enterprise else ("", "/graphql")
        # The name of each API request: compare, files, query, review, comment, or a mutation's.
        self.requests = []
        self.targets = []
        self.closing = threading.Event()
        self._faults = defaultdict(deque)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    @property
    def writes(self):
        return [name for name in self.requests if name in WRITES]

    @property
    def git_credentials(self):
        return b64encode(f"x-access-token:{self.token}".encode()).decode()

    def fail(self, name, *faults):
        """Each fault takes one request of that name. It gets the function that would have served it."""
        self._faults[name].extend(faults)

    def serve(self, name, handle):
        self.requests.append(name)
        return self._faults[name].popleft()(handle) if self._faults[name] else handle()


def refuse(status, message="Server Error", headers=None, *, landed=False, **more):
    def fault(handle):
        if landed:
            handle()
        raise Refusal(status, message, headers, **more)

    return fault


def preceded_by(action):
    def fault(handle):
        action()
        return handle()

    return fault


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        self.server.targets.append(self.path)
        target = urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        try:
            if target.path.startswith(f"/{REPOSITORY}/"):
                self._git(target.path, body)
                return
            if self.headers["Authorization"] != f"token {self.server.token}":
                raise Refusal(401, "Bad credentials")
            request = json.loads(body) if body else dict(parse_qsl(target.query))
            status, answer, headers = self.server.serve(*self._route(target.path, request))
        except Refusal as refusal:
            status, answer, headers = refusal.status, refusal.answer, refusal.headers
        except TimeoutError:
            self.server.closing.wait()
            return
        content = b"<html>Unicorn!</html>" if status >= 500 else json.dumps(answer).encode()
        self._send(status, content, {"Content-Type": "application/json; charset=utf-8", **headers})

    do_POST = do_GET

    def _send(self, status, content, headers):
        self.send_response(status)
        for name, value in {"Content-Length": len(content), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def _route(self, path, request):
        if (self.command, path) == ("POST", self.server.graphql_path):
            mutation = re.match(r"mutation.*?\{ *(\w+)", request["query"])
            return mutation[1] if mutation else "query", lambda: self._graphql(request)
        call = f"{self.command} {path.removeprefix(f'{self.server.rest_prefix}/repos/{REPOSITORY}/')}"
        if ends := re.fullmatch(r"GET compare/(\w+)\.\.\.(\w+)", call):
            return "compare", lambda: self._compare(*ends.groups())
        if call == f"GET pulls/{NUMBER}/files":
            return "files", lambda: self._files(path, request)
        if call == f"POST pulls/{NUMBER}/reviews":
            return "review", lambda: self._create(200, self.server.pull.create_review, request)
        if call == f"POST issues/{NUMBER}/comments":
            return "comment", lambda: self._create(201, self.server.pull.create_comment, request["body"])
        self.server.requests.append(call)
        raise Refusal(404, "Not Found")

    def _graphql(self, request):
        pull_url = f"{self.server.url}/{REPOSITORY}/pull/{NUMBER}"
        return 200, graph.execute(self.server.pull, self.server.account, pull_url, request), {}

    def _compare(self, base, head):
        self.server.account.need("contents", "read")
        return 200, {"merge_base_commit": {"sha": self.server.pull.merge_base(base, head)}}, {}

    def _files(self, path, request):
        self.server.account.need("pull-requests", "read")
        size, page = min(100, int(request.get("per_page", 30))), int(request.get("page", 1))
        files = self.server.pull.files()
        link = f'<{self.server.url}{path}?per_page={size}&page={page + 1}>; rel="next"'
        return 200, files[(page - 1) * size : page * size], {"Link": link} if files[page * size :] else {}

    def _create(self, status, create, request):
        self.server.account.need("pull-requests", "write")
        created = create(self.server.account.login, request)
        return status, {"id": created.id, "body": created.body}, {}

    def _git(self, path, body):
        offered = self.headers.get_all("Authorization", [])
        if len(offered) > 1:
            raise Refusal(400, 'Duplicate header: "Authorization"')
        if [header.split()[-1] for header in offered] != [self.server.git_credentials]:
            raise Refusal(401, "Repository not found", {"WWW-Authenticate": 'Basic realm="GitHub"'})
        advertise = ["--advertise-refs"] if path.endswith("/info/refs") else []
        answer = subprocess.run(
            [
                *("git", "-c", "uploadpack.allowFilter=true", "-c", "uploadpack.allowAnySHA1InWant=true"),
                *("upload-pack", "--stateless-rpc", *advertise, self.server.pull.repo.path),
            ],
            input=gzip.decompress(body) if self.headers["Content-Encoding"] == "gzip" else body,
            env=os.environ | {"GIT_PROTOCOL": self.headers["Git-Protocol"]},
            capture_output=True,
        ).stdout
        kind = "advertisement" if advertise else "result"
        self._send(200, answer, {"Content-Type": f"application/x-git-upload-pack-{kind}"})
