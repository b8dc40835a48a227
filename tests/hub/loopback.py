"""A Hub on 127.0.0.1: as much of its HTTP interface as the real client uses to push and load a model."""

import base64
import hashlib
import json
import re
from dataclasses import dataclass, field
from fnmatch import fnmatch
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

import yaml

USER, TOKEN = "ana", "hf_made_up"
REPO = r"(?P<name>[\w.-]+/[\w.-]+)"


@dataclass
class Repo:
    private: bool
    files: dict = field(default_factory=dict)
    commits: int = 0

    @property
    def sha(self):
        return hashlib.sha1(repr((self.commits, self.files)).encode()).hexdigest()


class LoopbackHub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.repos = {}


class Handler(BaseHTTPRequestHandler):
    def handle_request(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.is_user = self.headers.get("Authorization") == f"Bearer {TOKEN}"
        routes = {
            "/api/repos/create": self.create,
            "/api/validate-yaml": self.validate,
            "/api/whoami-v2": lambda: self.reply({"name": USER}),
            f"/api/models/{REPO}/auth-check/write": lambda name: self.reply({}, 200 if self.may_write(name) else 403),
            f"/api/models/{REPO}/preupload/main": self.preupload,
            f"/api/models/{REPO}/commit/main": self.commit,
            rf"/api/models/{REPO}/tree/\w+/?(?P<path>.*)": self.tree,
            rf"/api/models/{REPO}(?:/revision/\w+)?": self.info,
            rf"/{REPO}/resolve/\w+/(?P<path>.+)": self.resolve,
        }
        for pattern, answer in routes.items():
            if found := re.fullmatch(pattern, unquote(urlsplit(self.path).path)):
                if "name" in found.groupdict():
                    self.repo = self.server.repos.get(found["name"])
                    if self.repo is None or (self.repo.private and not self.is_user):
                        return self.reply({}, 401, {"X-Error-Code": "RepoNotFound"})
                return answer(**found.groupdict())
        self.reply({}, 404)

    do_GET = do_HEAD = do_POST = handle_request

    def may_write(self, name):
        return self.is_user and name.startswith(f"{USER}/")

    def create(self):
        request = json.loads(self.body)
        name = f"{request['organization'] or USER}/{request['name']}"
        if not self.may_write(name):
            return self.reply({}, 403 if self.is_user else 401)
        status = 409 if name in self.server.repos else 200
        self.server.repos.setdefault(name, Repo(private=request.get("visibility") == "private"))
        self.reply({"url": f"{self.server.url}/{name}"}, status)

    def validate(self):
        """Some of the Hub's rules for a card's metadata."""
        data = yaml.safe_load(json.loads(self.body)["content"].split("---")[1])
        is_valid = re.fullmatch(REPO, data.get("base_model", "a/b")) and re.fullmatch(
            r"[a-z0-9.-]+", data.get("license_name", "a")
        )
        self.reply({"errors": [] if is_valid else [{"message": "invalid"}]}, 200 if is_valid else 400)

    def preupload(self, name):
        request = json.loads(self.body)
        ignored = (request.get("gitIgnore") or self.repo.files.get(".gitignore", b"").decode()).split()
        files = [
            {"path": path, "uploadMode": "regular", "shouldIgnore": any(fnmatch(path, each) for each in ignored)}
            for path in (file["path"] for file in request["files"])
        ]
        self.reply({"files": files})

    def commit(self, name):
        if not self.may_write(name):
            return self.reply({}, 403)
        for line in map(json.loads, self.body.splitlines()):
            if line["key"] == "file":
                self.repo.files[line["value"]["path"]] = base64.b64decode(line["value"]["content"])
            elif line["key"] == "deletedFile":
                del self.repo.files[line["value"]["path"]]
        self.repo.commits += 1
        self.reply({"commitUrl": f"{self.server.url}/{name}/commit/{self.repo.sha}", "commitOid": self.repo.sha})

    def info(self, name):
        siblings = [{"rfilename": path} for path in self.repo.files]
        self.reply({"id": name, "sha": self.repo.sha, "private": self.repo.private, "siblings": siblings})

    def tree(self, name, path):
        if path:
            return self.reply({}, 404, {"X-Error-Code": "EntryNotFound"})
        files = self.repo.files.items()
        self.reply([{"type": "file", "path": path, "size": len(data), "oid": oid(data)} for path, data in files])

    def resolve(self, name, path):
        headers = {"X-Repo-Commit": self.repo.sha}
        if path not in self.repo.files:
            return self.reply({}, 404, headers | {"X-Error-Code": "EntryNotFound"})
        self.reply(self.repo.files[path], 200, headers | {"ETag": f'"{oid(self.repo.files[path])}"'})

    def reply(self, content, status=200, headers=()):
        content = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(content), **dict(headers)}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(content)

    def log_message(self, *_):
        pass


def oid(data):
    return hashlib.sha1(b"blob %d\0" % len(data) + data).hexdigest()
