import pytest

from audit.decoding import decode


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk", "gb18030", "utf-16"])
@pytest.mark.parametrize(
    "text",
    ["联通", "第一章\r\n", "标题,负责人\n白屏,肥猫", "a" * 100_000 + "夜间模式", "1+1-2"],
)
def test_text_is_read_however_it_was_saved(text, encoding):
    found = decode(text.encode(encoding))
    assert found.text == text
    assert found.saved_alike(text) == text.encode(encoding)


def test_nothing_is_an_empty_text():
    assert decode(b"").text == ""
