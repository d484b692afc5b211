from contextlib import closing

from tests.messengers import fault_run
from tests.messengers.fault_run import MANAGER
from tests.standins.messenger import SECRET
from tests.support.cluster import Cluster
from tests.support.doors import Visitor, wait_until
from tests.support.messengers import only

MESSAGES = 500


def test_no_message_is_lost_or_run_twice_whatever_goes_wrong(installation, messenger):
    outcome = fault_run.run(installation, messenger, MESSAGES)

    each_once = dict.fromkeys(range(1, MESSAGES + 1), 1)
    assert len(outcome.faults) == 7 and all(outcome.owed_at_kills)
    assert outcome.filed == each_once
    assert outcome.answered.keys() == each_once.keys()
    # DingTalk cannot be told that an answer is a repeat.
    in_doubt = outcome.faults["lost receipt"] + 2 * fault_run.KILLS
    assert outcome.answered.total() - MESSAGES <= (in_doubt if messenger.key == "dingtalk" else 0)
    assert installation.stop() == 0
    assert "Traceback" not in installation.printed and SECRET not in installation.printed


@only("feishu")
def test_a_scaled_out_installation_connects_once(tmp_path, messenger):
    with Cluster(tmp_path, demo=True, **messenger.settings) as cluster:
        cluster.start()
        with closing(Visitor(cluster.webs[0].url)) as visitor:
            visitor.submit(cluster.installation.output("login-link", MANAGER))
            fault_run.bind(messenger, visitor, MANAGER)
        messenger.say(MANAGER, "建个工单：目录页白屏")
        wait_until(lambda: any("目录页白屏" in each.text for each in messenger.posts))
        assert messenger.opened == 1
        assert "能收到消息" in cluster.installation.command("doctor").stdout
        assert cluster.beat.stop() == 0
