import logging
from typing import Any

from django.core.management.base import CommandError

from audit.masking import mask
from guanghu.apps import load_declarations
from guanghu.installation import InstallationCommand
from integrations.checkup import CHECKS, Check, Finding, fault, findings_of

logger = logging.getLogger(__name__)


class Command(InstallationCommand):
    help = "试一遍已设置的每个服务，并说出要修什么。"

    def handle(self, *args: Any, **options: Any) -> None:
        load_declarations("doctor")
        faults = sum(self.report(subject, examine) for subject, examine in CHECKS.items())
        if faults:
            raise CommandError(f"有 {faults} 处需要处理，见上面标着 ✗ 的行。")
        self.stdout.write(self.style.SUCCESS("没有发现问题。"))

    def report(self, subject: str, examine: Check) -> int:
        """Prints each finding as it comes, and says how many were faults."""
        self.stdout.write(self.style.MIGRATE_HEADING(subject))
        faults = 0
        try:
            for finding in findings_of(examine):
                self.show(finding)
                faults += finding.state == "fault"
        except Exception as error:  # one broken check must not hide the others
            logger.exception("The check of %s crashed", subject)
            self.show(fault(f"这项检查没能做完（{type(error).__name__}）。"))
            faults += 1
        self.stdout.write("")
        return faults

    def show(self, finding: Finding) -> None:
        marks = {"fine": self.style.SUCCESS("✓"), "off": "-", "fault": self.style.ERROR("✗")}
        self.stdout.write(f"  {marks[finding.state]} {mask(finding.sentence)}")
