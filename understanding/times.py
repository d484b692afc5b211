"""Days, periods and times as people say them. Words left over make it None, not a guess."""

import re
from collections.abc import Callable
from datetime import date, datetime, time, timedelta

from dateutil.relativedelta import relativedelta

from understanding.folding import fold_in_place
from understanding.numbers import in_digits

_FILLER = re.compile(
    r"每1?个?(工作日|天|日)?|工作日|天天|的时候|左右|[之以]?[前内]|[之以]?后|最[晚迟]|截[止至]|为止"
    r"|以来|到期|准时|或者?|开始|[\s,到在的就整钟份里起是过再等]"
)
_OTHER_WORDS = """
星期=周 礼拜=周 today=今天 tomorrow=明天 yesterday=昨天 tonight=今晚 eod=下班 eow=这周
monday=周一 tuesday=周二 wednesday=周三 thursday=周四 friday=周五 saturday=周六 sunday=周日
this=这 next=下 last=上 week=周 month=月 every=每 每逢=每 今夜=今晚 昨夜=昨晚 晚饭=晚上 睡前=晚上
黄昏=傍晚 午后=下午 晌午=中午 清晨=早上 清早=早上 一上班=上班 中旬=中 月尾=月底 月最后一天=月底
元旦=1月1号 俩=两个 几日=几天 到现在=以来 今明两天=今天到明天 明后天=明天到后天
"""
_SAME_AS = dict(each.split("=") for each in _OTHER_WORDS.split())
_ALIKE = re.compile(f"(?!(?<=[上中下])午)({'|'.join(_SAME_AS)})(?: (?=[a-z]))?")
_YEARS = {"去": -1, "今": 0, "明": 1}
_DAYS = {"大前": -3, "前": -2, "昨": -1, "今": 0, "当": 0, "明": 1, "后": 2, "大后": 3}
_SHIFTS = {"上上": -2, "上": -1, "这": 0, "本": 0, "下": 1, "下下": 2}
_SHIFT = "(上上|下下|上|下|这|本)1?个?"
_UNITS = {
    "分": 1,
    "刻": 15,
    "小时": 60,
    "钟头": 60,
    "天": 1440,
    "日": 1440,
    "周": 10080,
    "月": 43200,
}
_LENGTH = re.compile(rf"(\d{{1,4}}(?:\.\d)?|半)个?(半)?个?({'|'.join(_UNITS)})(半)?")
_HOURS = {  # each part of the day, and the hour that it means by itself
    "凌晨": 1,
    "半夜": 0,
    "早上": 9,
    "早晨": 9,
    "晨": 9,
    "1早": 9,
    "上午": 9,
    "上班": 9,
    "早": 9,
    "中午": 12,
    "午饭": 12,
    "下午": 15,
    "下班": 17,
    "傍晚": 18,
    "晚上": 20,
    "夜里": 22,
    "晚": 20,
}
_PART_OF_DAY = re.compile("|".join(_HOURS))
_CLOCK = re.compile(r"(\d{1,2})(?:[点时:](?:(半)|([13])刻|(\d{1,2})分?)?)")
_DOTTED_CLOCK = re.compile(rf"(?<!最)((?:{_PART_OF_DAY.pattern}) ?\d\d?)\.(?=\d\d(?!\d))")
_COUNT_OF_DAYS = re.compile(r"([近前去来]\d+|(?<![-/.月\d])\d+(?=日[之以]?[内后]))日")
_BARE_END = re.compile(r"(?:(?<=周\d)|(?<=[号日天]))[到至~-] ?(周[1-7末]|\d\d?[号日])")
_NAMED_PERIODS = {
    "今天": "today",
    "今日": "today",
    "昨天": "yesterday",
    "昨日": "yesterday",
    "这周": "this_week",
    "上周": "last_week",
    "下周": "next_week",
    "这月": "this_month",
    "上月": "last_month",
    "日报": "today",
    "月报": "this_month",
}
_RECENTLY = re.compile("最近|近期|近来|之前|以前|刚才|刚刚|刚|现在|目前|这阵子|这段时间")
_DIRECTION = re.compile("^.*(?:[提往]前|往后|[早晚迟延推挪])")
EVENING_IS_NEAR = timedelta(hours=4)


def _with_part_of_day(clock: re.Match[str]) -> str:
    return f"{'上午' if clock[3] == 'a' else '下午'}{clock[1]}{clock[2] or '点'}"


def _plain(words: str) -> str:
    spelled = re.sub(r"(\d{1,2})(:\d\d)? ?([ap])m", _with_part_of_day, fold_in_place(words))
    weeks = _ALIKE.sub(lambda found: _SAME_AS[found[1]], spelled)
    # 周五三点 is not 53 o'clock.
    days = re.sub(
        "(?<=周)[一二三四五六日天]",
        lambda d: f"{min('一二三四五六日天'.index(d[0]) + 1, 7)} ",
        weeks,
    )
    plain = re.sub(r"(?<=周\d) (?=\D)", "", in_digits(days)).strip()
    # 早上8.30 is not in August, and 三日内 is not the 3rd.
    return _COUNT_OF_DAYS.sub(r"\1天", _DOTTED_CLOCK.sub(r"\1:", plain))


def _weekday(found: re.Match[str], today: date, ahead: bool) -> date:
    weekday = 6 if found[2] == "末" else int(found[2]) - 1
    day = today + timedelta(weekday - today.weekday() + 7 * _SHIFTS.get(found[1], 0))
    if ahead and day < today and not _SHIFTS.get(found[1]):
        return day + timedelta(7)
    return day - timedelta(7) if not ahead and not found[1] and day > today else day


def _dated(found: re.Match[str], today: date, ahead: bool) -> date:
    if year := found[1]:
        in_full = today.year + _YEARS[year] if year in _YEARS else int(year)
        return date(in_full, int(found[2]), int(found[3]))
    days = [date(today.year + n, int(found[2]), int(found[3])) for n in (-1, 0, 1)]
    return min(days, key=lambda day: abs(day - today - timedelta(168 if ahead else -168)))


def _of_month(found: re.Match[str], today: date, ahead: bool) -> date:
    number = {"底": 31, "末": 31, "初": 1, "中": 15}.get(found[3]) or int(found[4])
    if not 1 <= number <= 31:
        raise ValueError(number)
    month = int(found[2] or today.month)
    day = today + relativedelta(month=month, months=_SHIFTS.get(found[1], 0), day=number)
    if not found[1] and day != today and (day > today) != ahead:
        day += relativedelta(months=(12 if found[2] else 1) * (1 if ahead else -1), day=number)
    return day


def _end_of_week(found: re.Match[str], today: date, ahead: bool) -> date:
    friday = today + timedelta(4 - today.weekday() + 7 * _SHIFTS[found[1]])
    return friday if friday >= today else friday + timedelta(2)


_DAY_FORMS: dict[str, Callable[[re.Match[str], date, bool], date]] = {
    r"(?:(\d{4}|[去今明])[-/.年])?(\d{1,2})[-/.月](\d{1,2})(?![\d点小天个])[号日]?": _dated,
    rf"(?:{_SHIFT})?周(?:周)?([1-7末])": _weekday,
    rf"(?:{_SHIFT}(?=月)|(\d{{1,2}})(?=月))?(?:月([底末初中])|月?(\d{{1,2}})[号日])": _of_month,
    "(大前|大后|[前昨今当明后])(?:[天日]|儿个?|(?=[早晚晨]))": lambda m, today, _: (
        today + timedelta(_DAYS[m[1]])
    ),
    "年底": lambda _, today, __: date(today.year, 12, 31),
    rf"{_SHIFT}周": _end_of_week,
}


def _take_day(words: str, today: date, ahead: bool = True) -> tuple[date | None, str]:
    """The first day in `words`, and the rest of them."""
    for form, read in _DAY_FORMS.items():
        if found := re.search(form, words):
            try:
                return read(found, today, ahead), words.replace(found[0], " ", 1)
            except ValueError:  # the 30th of February
                break
    return None, words


def _is_filler(words: str) -> bool:
    return not _FILLER.sub("", words)


def length_of(words: str) -> timedelta | None:
    """两天, 一个半小时."""
    plain = _plain(words)
    minutes = [
        (0.5 if count == "半" else float(count) + 0.5 * bool(half or after)) * _UNITS[unit]
        for count, half, unit, after in _LENGTH.findall(plain)
    ]
    rest = re.sub("超过|以上|多|最近|过去|未来|接下来|[近这]", "", _LENGTH.sub("", plain))
    return timedelta(minutes=sum(minutes)) if minutes and _is_filler(rest) else None


def shift_of(words: str, before: str = "") -> timedelta | None:
    """晚半小时, or 两天 after 提前."""
    length = length_of(_DIRECTION.sub("", words))
    return -length if length and re.search("[提往]前|早", before + words) else length


def day_of(words: str, today: date) -> date | None:
    """For a deadline, whose hour does not count."""
    plain = re.sub(rf"^{_SHIFT}月(?=[内前]?$)", r"\g<0>底", _plain(words))
    plain = re.sub(r"月\d\d?(?=前?$)", r"\g<0>号", plain)
    day, rest = _take_day(plain, today)
    if day is None and (length := length_of(words)):
        return today + timedelta(length.days)
    hourless = _CLOCK.sub("", _PART_OF_DAY.sub("", rest))
    return (day or (today if hourless != plain else None)) if _is_filler(hourless) else None


def period_of(words: str, today: date, ahead: bool) -> str | None:
    """An empty string for a vague 最近, which narrows nothing."""
    plain = _plain(words)
    name = re.sub("1?个|1(?=周)|[内里的份]|以来|(?<=..)[日月]?报$", "", plain).replace("本", "这")
    if plain.endswith("以来") and (days := _days_of(name, name, today, ahead)):
        return f"{min(days)}..{today}"
    if name in _NAMED_PERIODS:
        return _NAMED_PERIODS[name]
    if _RECENTLY.fullmatch(name) and not ahead:
        return ""
    days = _days_of(plain, name, today, ahead)
    return f"{min(days)}..{max(days)}" if days else None


def _days_of(plain: str, name: str, today: date, ahead: bool) -> list[date]:
    if year := re.fullmatch("([去今明全])年|([去今])?年?([上下])半年", name):
        january = date(today.year + _YEARS.get(year[1] or year[2], 0), 1, 1)
        months = {"上": (1, 6), "下": (7, 12)}.get(year[3], (1, 12))
        return [january.replace(month=months[0]), january + relativedelta(month=months[1], day=31)]
    if month := re.fullmatch(rf"(\d\d?)月|{_SHIFT}月", name):
        most = 9 if ahead else 0  # months to come; a deadline may also have just passed
        back = (today.month + most - int(month[1])) % 12 - most if month[1] else -_SHIFTS[month[2]]
        return [today + relativedelta(months=-back, day=day) for day in (1, 31)]
    if quarter := re.fullmatch(rf"{_SHIFT}季度", name):
        back = (today.month - 1) % 3 - 3 * _SHIFTS[quarter[1]]
        return [today + relativedelta(months=n - back, day=day) for n, day in ((0, 1), (2, 31))]
    if week := re.fullmatch(rf"{_SHIFT}周(末?)|()周(末)", name):
        monday = today + timedelta(7 * _SHIFTS.get(week[1], 0) - today.weekday())
        return [monday + timedelta(5 if name.endswith("末") else 0), monday + timedelta(6)]
    spoken = re.sub("^(最近|快|即将|马上|这几天)要?$|几天$", "3天", plain)
    end = _BARE_END.search(plain)
    first, rest = _take_day(plain.replace(end[0], " ", 1) if end else plain, today, ahead)
    if not first and (length := length_of(spoken.removeprefix("前"))):
        return [today, today + timedelta(length.days if ahead else min(0, 1 - length.days))]
    if first and end:  # 上周一到周三 ends in the week in which it began
        second = _take_day(end[1], first)[0]
    else:
        second, rest = _take_day(rest, today, ahead)
    if not first or (end and not second):
        return []
    if not _is_filler(re.sub("[和至~-]|2天", "", _PART_OF_DAY.sub("", rest))):
        return []
    is_open_ended = re.search("前|内" if ahead else "以来|后|起|开始", rest)
    return [first, second or (today if is_open_ended else first)]


def times_of(words: str, now: datetime, earlier: datetime | None = None) -> list[datetime]:
    """One time, or two if it may be tonight or tomorrow morning. `earlier` is being corrected."""
    if re.search("每1?个?[月年]", _plain(words)):  # no reminder repeats like that
        return []
    if earlier and _DIRECTION.match(words) and (shift := shift_of(words)):
        return [earlier + shift]
    now = now.replace(tzinfo=None)
    plain = re.sub("(?<![下这本])周1[到至]周?5 ?", "工作日", _plain(words))
    if then := re.fullmatch("(.+?)的?这个?(时候|时间|点)", plain):
        if whole := re.fullmatch(f"{_SHIFT}([周月])", then[1]):  # and not its last day
            step = relativedelta(weeks=1) if whole[2] == "周" else relativedelta(months=1)
            return [now + step * _SHIFTS[whole[1]]]
        if day := day_of(then[1], now.date()):
            return [datetime.combine(day, now.time())]
    day, rest = _take_day(plain, now.date())
    part, clock = _PART_OF_DAY.search(rest), _CLOCK.search(rest)
    if len(_CLOCK.findall(rest)) > 1:
        return []
    rest = _PART_OF_DAY.sub("", _CLOCK.sub("", rest))
    if not day and (length := length_of(rest)):
        if not (part or clock):
            return [now + length]
        day, rest = (now + length).date(), ""
    if not (day or part or clock) or not _is_filler(rest):
        return []
    hour = int(clock[1]) if clock else _HOURS[part[0]] if part else earlier.hour if earlier else 9
    minute = earlier.minute if earlier and not (part or clock) else 0
    if clock:
        minute = 30 if clock[2] else 15 * int(clock[3]) if clock[3] else int(clock[4] or 0)
    if hour > 24 or minute > 59:
        return []
    usual = _HOURS[part[0]] if part else None
    if clock and usual is None and earlier:  # 改成十一点 stays near the time that it replaces
        hour += 12 * (hour < 12 and abs(hour + 12 - earlier.hour) < abs(hour - earlier.hour))
    elif clock and usual is None:
        hour += 12 * (1 <= hour <= 6 and not clock[0].startswith("0"))
    elif clock and usual is not None and hour <= 12:
        hour = min((hour % 12 + half for half in (0, 12, 24)), key=lambda h: abs(h - usual))
    start = day or (earlier or now).date()
    at = datetime.combine(start, time()) + timedelta(hours=hour, minutes=minute)
    evening = at + timedelta(hours=12)
    if at > now:
        return [at]
    if clock and not part and 0 < hour < 12 and evening > now and "每" not in words:
        return [evening] if day or evening - now < EVENING_IS_NEAR else [evening, at + timedelta(1)]
    recurs = not day or "每" in words or (start == now.date() and "周" in plain)
    return [at + timedelta(7 if "周" in plain else 1) if recurs else at]
