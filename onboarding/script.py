"""Everything that 铸渊 says during onboarding. `{module}` is the learner's own."""

from dataclasses import dataclass

from accounts.models import Round


@dataclass(frozen=True)
class Lines:
    prompt: str  # opens the round
    hint: str  # follows any other sentence
    praise: str  # ends it
    examples: tuple[str, ...]  # `{example}` is the first; all are offered above the composer


ROUNDS = {
    Round.STATUS: Lines(
        prompt="先问问你自己的情况吧。不用记命令，怎么顺口怎么说，比如「{example}」。",
        hint="这一轮想请你问问自己的情况，比如「{example}」。",
        praise="就是这样！平常的话，我就听得懂。",
        examples=("我的进度", "我现在什么情况"),
    ),
    Round.TICKET: Lines(
        prompt="这回让我动手。工单就是一张写着待办事项的便条，试试说「{example}」。",
        hint="这一轮想请你建一个工单，标题随你起，比如「{example}」。",
        praise=(
            "你看，话一出口，事就办了，所以每句话都有分量。"
            "这张工单带着 [SANDBOX]，只是练习，不会打扰任何人。"
        ),
        examples=("帮我建一个工单，标题是测试工单", "提一个Bug：{module} 的首页打不开"),
    ),
    Round.LOGS: Lines(
        prompt="大家做完一件事，会记一条日志。想知道最近发生了什么，就问「{example}」。",
        hint="这一轮想请你看看日志，比如问「{example}」。",
        praise="很好。问问题不会改动任何东西，想问就问。",
        examples=("最近有什么日志", "系统最近怎么样"),
    ),
    Round.DEPLOY: Lines(
        prompt=(
            "部署，就是把做好的网页放到站点上。预览站好比样书，先给自己人看，正式站不受影响。"
            "试试说「{example}」。"
        ),
        hint="这一轮想请你把模块放到预览站，比如说「{example}」。",
        praise="你刚刚发起了一次部署！不用守着，关掉页面也不耽误，有了结果我会告诉你。",
        examples=("把 {module} 部署到预览站",),
    ),
    Round.CHAT: Lines(
        prompt="最后一轮没有题目，随便和我说点什么，比如「{example}」。",
        hint="最后一轮随便聊聊就好，比如「{example}」。",
        praise="五轮都完成了！记住两件事就够了：平常的话我听得懂，说出口的事我会照办。",
        examples=("你是谁", "谢谢你"),
    ),
}

HEADING = "第 {number} 轮 · {title}"
WAY_BACK = "回沙箱"
IN_PRODUCTION = f"入门练习在沙箱里进行，你现在在正式环境。说「{WAY_BACK}」，我们接着来。"
PRACTICE_MODULE = "你名下还没有能部署的模块，所以我准备了练习模块 {module}。"
PASSED_OVER = "「{title}」需要 Level 1，重温时我们先略过。"
GRADUATED = "你现在是 {level}，{meaning}。随时说「我的进度」，就能看到离下一级还有多远。"
REPLAYED = "这次是重温，你的等级不变。"
