"""How fast 铸渊 replies and how much it understands, as each sentence's own row has it."""

from datetime import timedelta

from django.utils import timezone

from autonomy import samples
from autonomy.watching.vital import Vital
from integrations.checkup import Finding, fault, fine, off

REPLIES = Vital("replies", "回复速度", patience=timedelta(hours=1))
UNDERSTANDING = Vital("understanding", "理解", patience=timedelta(days=1))

SLOW_REPLY = 2.5  # seconds, and one of the histogram's bounds
MOST_NOT_UNDERSTOOD = 0.3
FEWEST_REPLIES = 20  # with fewer, one slow reply would be the 95th percentile
FEWEST_SENTENCES = 50


def observe_replies() -> Finding:
    talk = samples.talk_since(timezone.now() - timedelta(minutes=30))
    if talk.slow_end is None:
        return off("最近半小时没有人说话。")
    said = f"最近半小时的 {talk.sentences} 句话，95% 的回复用时{talk.slow_end_in_words}。"
    is_slow = talk.sentences >= FEWEST_REPLIES and talk.slow_end > SLOW_REPLY
    return fault(f"{said}比平时慢，请检查服务器的负载。") if is_slow else fine(said)


def observe_understanding() -> Finding:
    talk = samples.talk_since(timezone.now() - timedelta(days=1))
    share = talk.share_not_understood
    if share is None:
        return off("最近一天没有人说话。")
    said = f"最近一天的 {talk.sentences} 句话里，{talk.not_understood} 句没听懂（{share:.0%}）。"
    is_lost = talk.sentences >= FEWEST_SENTENCES and share > MOST_NOT_UNDERSTOOD
    return fault(f"{said}管理后台里可以看到是哪些说法。") if is_lost else fine(said)
