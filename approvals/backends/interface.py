"""What the release pipeline asks of a place that holds code and serves sites.

A back end keeps no state of the pipeline's. It raises `Unavailable` when trying later may help
or when it cannot tell whether a write happened, and any other `Refusal` when it cannot help.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import timedelta
from enum import Enum, auto
from typing import Literal, NamedTuple, Protocol

from integrations.git import Commit, File

Target = Literal["preview", "production"]


class Edition(NamedTuple):
    """A module at one commit, and the folder in it that is its site. With no commit it is empty."""

    module: str
    commit: str = ""
    output: str = ""


@dataclass(frozen=True)
class DeployOrder:
    """One module's folder at one commit, to be put on one site."""

    id: str  # unique to this deploy, and the same each time that it is asked about
    module: str
    commit: str
    target: Target
    release: int
    requester: str  # a developer's number
    approved_by: tuple[str, ...] = ()
    output: str = ""
    run: str = ""  # what `start` gave, if its answer came


class Progress(Enum):
    ABSENT = auto()
    RUNNING = auto()
    SUCCEEDED = auto()
    FAILED = auto()
    UNKNOWN = auto()  # it has ended, and nobody can tell whether the site changed


@dataclass(frozen=True)
class Run:
    progress: Progress
    detail: str = ""  # in Chinese: why it failed, what it waits for, or what to know of it
    url: str = ""


class Backend(Protocol):
    # How long a run that was started may go unlisted. After that, it never started.
    listing_delay: timedelta
    keeps_previews: bool  # each one, in private; otherwise a site shows only the latest, to all

    @property
    def is_local(self) -> bool:
        """Whether `known_tip` is never behind."""

    # These are asked while a person waits, so they never call an outside service.

    def known_tip(self, module: str) -> Commit:
        """The commit that a release of the module would take, as last seen."""

    def is_same(self, module: str, one: str, other: str) -> bool:
        """Whether two commits are known to hold the same folder."""

    def site_url(self, module: str, target: Target) -> str:
        """Where the module can be seen now, or "" if that is not known."""

    # These are asked by workers.

    def tip(self, module: str) -> Commit:
        """The commit that a release of the module would take now."""

    def commits(self, module: str, commit: str, since: str, limit: int) -> list[Commit]:
        """Those that changed the module after `since`, the newest first."""

    def files(self, commit: str, folder: str = "") -> list[File]:
        """Every file under `folder`, or none if there is no such folder. Never a partial list."""

    def read(self, commit: str, files: Iterable[File]) -> Iterator[tuple[File, bytes]]:
        """The content of each of these files, in any order."""

    def ci(self, commit: str) -> Run | None:
        """The commit's CI, leaving out deploys. None if files are served as they are, unbuilt."""

    def start(self, order: DeployOrder) -> str:
        """Tries once to start the deploy, and gives the run's id if it has one."""

    def look(self, order: DeployOrder) -> Run:
        """What has become of the order, even if `start` never returned."""
