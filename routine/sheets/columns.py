"""What the columns of a backlog are called in Feishu, WPS, Excel and Jira."""

import re
from collections.abc import Sequence

from accounts.names import name_key

# The first heading is ours, as an export has it. Where a sheet has several, the earlier one wins.
HEADINGS = {
    "title": "标题 工单标题 任务标题 需求标题 问题标题 缺陷标题 bug标题 summary title 概要 摘要 "
    "主题 任务名称 任务名 需求名称 问题名称 缺陷名称 bug名称 工单名称 事项名称 待办事项 工作事项 "
    "事项 待办 subject taskname 任务 需求 问题 缺陷 bug 工单 名称 task issue name",
    "description": "描述 问题描述 任务描述 需求描述 缺陷描述 bug描述 description 详细描述 "
    "任务内容 工作内容 问题内容 内容 详情 任务详情 问题详情 详细说明 说明 复现步骤 重现步骤 "
    "details body 备注 notes note remarks comment comments",
    "status": "状态 当前状态 任务状态 处理状态 工单状态 问题状态 完成状态 status state 完成情况 "
    "进展 进度 是否完成",
    "priority": "优先级 priority 优先级别 优先程度 紧急程度 紧急度 重要程度 重要紧急程度 "
    "严重程度 严重级别 severity 级别 等级",
    "module": "模块 所属模块 功能模块 module components component 组件",
    "assignee": "负责人 assignee 经办人 处理人 当前处理人 任务负责人 执行人 任务执行人 执行者 "
    "责任人 指派给 跟进人 受理人 assignedto owner",
    "author": "提交人 reporter 报告人 提出人 提报人 反馈人 发起人 提单人 创建人 创建者 author "
    "creator createdby",
    "due": "截止日期 截止时间 截止 截止日 duedate due deadline ddl 到期日 到期时间 到期日期 期限 "
    "完成期限 计划完成日期 计划完成时间 预计完成日期 预计完成时间 期望完成时间 结束日期",
    "labels": "标签 labels label tags tag",
    "created_at": "创建时间 创建日期 created createdat 已创建 提交时间 提交日期 提出时间 反馈时间",
    "closed_at": "完成时间 完成日期 实际完成时间 实际完成日期 关闭时间 解决时间 resolved 已解决",
}
JOINED = ("description", "labels")  # every such column is read; Jira repeats Labels, one for each

_MEANINGS = {
    heading: (field, rank)
    for field, headings in HEADINGS.items()
    for rank, heading in enumerate(headings.split())
}

Columns = dict[str, list[int]]


def our_heading(field: str) -> str:
    return HEADINGS[field].split(maxsplit=1)[0]


def columns_in(header: Sequence[str]) -> Columns:
    """The places of each field, or nothing if no column could hold titles."""
    ranked = sorted(
        (meaning[1], place, meaning[0])
        for place, heading in enumerate(header)
        if (meaning := _MEANINGS.get(_bare(heading)))
    )
    columns: Columns = {}
    for _, place, field in ranked:
        if field in JOINED or field not in columns:
            columns.setdefault(field, []).append(place)
    if "title" not in columns and "description" in columns:  # such as a lone 问题描述
        columns["title"] = [columns["description"].pop(0)]
    return {field: sorted(at) for field, at in columns.items() if at} if "title" in columns else {}


def _bare(heading: str) -> str:
    """标题*（必填） is 标题, and Component/s is components."""
    return name_key(re.sub(r"[(（].*[)）]", "", heading[:80]))
