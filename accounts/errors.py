"""Why something was not done. Each carries a Chinese sentence, and each door shows it its way."""

from typing import Any

from audit.models import Outcome


class Refusal(Exception):
    http_status = 400
    outcome = Outcome.FAILED
    is_question = False  # something is only missing, which the audit need not hear of

    def __reduce__(self) -> tuple[Any, ...]:
        """So that one comes back from a child process, whatever its `__init__` takes."""
        return Exception.__new__, (type(self), *self.args), vars(self)


class Invalid(Refusal):
    pass


class Denied(Refusal):
    http_status = 403
    outcome = Outcome.DENIED


class NotFound(Refusal):
    http_status = 404


class Conflict(Refusal):
    http_status = 409


class TooLarge(Refusal):
    http_status = 413


class Limited(Refusal):
    http_status = 429
    outcome = Outcome.LIMITED

    def __init__(self, sentence: str, retry_after: int) -> None:
        super().__init__(sentence)
        self.retry_after = retry_after


class Unavailable(Refusal):
    http_status = 503
