"""The people and the repository that the release tests share."""

from functools import cache

from dulwich.repo import Repo

from approvals.models import Release
from conversations.models import Message
from integrations import git
from tests.support.outbox import run_jobs

MODULE = "status-board"
APPROVERS = ("肥猫", "桔子")


def page(text):
    return f"<!doctype html>\n<title>看板</title>\n<h1>{text}</h1>\n"


class Killed(BaseException):
    """Passes every handler, as the death of the process would."""


class Link(str):
    """As a file's content: a symbolic link to there."""


class Repository:
    def __init__(self, folder):
        self.folder = folder

    def commit(self, files, module=MODULE, message="改了看板"):
        """Text alone is the entry page's heading. In a dict of files, None removes one."""
        files = {"index.html": page(files)} if isinstance(files, str) else files
        for name, content in files.items():
            path = self.folder / module / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.unlink(missing_ok=True)
            if isinstance(content, Link):
                path.symlink_to(content)
            elif content is not None:
                path.write_bytes(content.encode() if isinstance(content, str) else content)
        if links := [name for name in files if isinstance(files[name], Link)]:
            git.commit_everything(self.folder, message, "小草莓")  # it leaves out links to folders
            with Repo(self.folder) as repo:
                repo.get_worktree().stage([f"{module}/{name}" for name in links])
        return git.commit_everything(self.folder, message, "小草莓")


class Crew:
    def __init__(self, api, visit, repository):
        self.commit = repository.commit
        self.owner = api("小草莓", level=2, environment="production")
        self.browser_of = cache(visit)
        self.stranger = visit()

    def preview(self, files=None):
        if files:
            self.commit(files)
        release = self.owner.data("deploy_to_preview", module=MODULE)
        run_jobs()
        return Release.objects.get(pk=release["id"])

    def request(self, files=None, by=None, module=MODULE):
        """Takes a commit as far as its requester can, and gives the release."""
        if files:
            self.commit(files, module)
        by = by or self.owner
        release = Release.objects.get(pk=by.data("deploy_to_production", module=module)["id"])
        run_jobs()
        if state_of(release) == "unconfirmed":
            by.data("confirm_preview", module=module)
            run_jobs()
        release.refresh_from_db()
        return release

    def click(self, name, release, decision="approved", headers=(), **more):
        browser = self.browser_of(name)
        return browser.post(
            f"/api/approval/{release.pk}/decide",
            json={"decision": decision, **more},
            headers={"X-CSRFToken": browser.cookies["csrftoken"], **dict(headers)},
        )

    def approve(self, release):
        for name in APPROVERS:
            response = self.click(name, release)
            assert response.status_code == 200, response.text

    def publish(self, files=None, **request):
        release = self.request(files, **request)
        self.approve(release)
        run_jobs()
        assert state_of(release) == "published"
        return release

    def site(self, target="production", address=""):
        reader = self.stranger if target == "production" else self.browser_of("小草莓")
        return reader.get(f"/sites/{target}/{MODULE}/{address}")

    def open(self, url, method="GET", **headers):
        """As a stranger's browser does, which takes any name under .localhost for this machine."""
        url, headers = self.stranger.base_url.join(url), {"Accept": "text/html", **headers}
        response = self.stranger.request(
            method,
            url.copy_with(host="127.0.0.1"),
            headers={"Host": url.netloc.decode(), "Cookie": "", **headers},
            follow_redirects=False,
        )
        if response.has_redirect_location:
            return self.open(url.join(response.headers["Location"]), method, **headers)
        response.address = url
        return response

    def link_to(self, release):
        """The preview's own address, which needs no sign-in."""
        listed = self.owner.data("query_deployments", module=release.folder)["results"]
        return next(each["previewUrl"] for each in listed if each["id"] == release.pk)

    def roll_back(self, by=None):
        response = (by or self.owner).confirmed("rollback_deployment", module=MODULE)
        run_jobs()
        return response

    def shows(self, text, target="production"):
        return self.site(target).text == page(text)

    @property
    def nothing_is_live(self):
        return self.site().status_code == 404


def state_of(release):
    release.refresh_from_db()
    return release.state


def messages_to(name):
    return list(Message.objects.filter(conversation__owner__name=name).order_by("id"))


def told(name):
    return "\n".join(message.text for message in messages_to(name))
