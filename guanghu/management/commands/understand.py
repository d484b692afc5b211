import json
import sys
from typing import Any

from guanghu.installation import InstallationCommand
from intents.context import context_for
from intents.dialogue.reading import read_message
from intents.directory import load_directory


class Command(InstallationCommand):
    help = "从标准输入一行读一句话，打印铸渊的理解（一行一个 JSON）。不会执行任何操作。"

    def handle(self, **options: Any) -> None:
        directory = load_directory()
        for line in sys.stdin:
            heard = read_message(line, context_for(directory))
            # The chat would only ask which ticket that is.
            is_lost = any(each.unclear and each.unclear.is_unknown for each in heard.orders)
            sure, guesses = ((), heard.orders) if is_lost else (heard.orders, heard.suggestions)
            orders: list[dict[str, Any]] = [
                {"operation": each.operation, "arguments": each.arguments} for each in sure
            ]
            first, *others = orders or [{"operation": None, "arguments": {}}]
            suggestions = [guess.operation for guess in guesses]
            answer = first | {"suggestions": suggestions} | ({"then": others} if others else {})
            self.stdout.write(json.dumps(answer, ensure_ascii=False))
            self.stdout.flush()
