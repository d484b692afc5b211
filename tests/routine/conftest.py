from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
import time_machine


@pytest.fixture
def on():
    """`on(1, 9)` sets the clock to 9:00 on Monday, 1 March 2027, in the team's zone."""
    with time_machine.travel(0) as clock:

        def move(day, hour=12, minute=0):
            clock.move_to(datetime(2027, 3, day, hour, minute, tzinfo=ZoneInfo("Asia/Shanghai")))

        move(1, 8)
        yield move


@pytest.fixture(autouse=True)
def many_writes(settings):
    settings.WRITES_PER_MINUTE = 1000


@pytest.fixture
def he(api):
    return api("肥猫", level=2, environment="production")
