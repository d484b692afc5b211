"""What an operator types: the commands' names, and a .env file with the usual slips."""

import pytest
from django.core.exceptions import ImproperlyConfigured

from guanghu import env_file
from guanghu.settings import installation as installation_settings
from guanghu.settings import llm, logs, notices, releases, stores


def names_in(tmp_path, text, encoding="utf-8"):
    (tmp_path / ".env").write_bytes(text.encode(encoding))
    return env_file.names(str(tmp_path / ".env"), "GUANGHU_")


def test_help_lists_our_commands_with_what_they_do(installation):
    printed = installation.output("help")
    assert "从备份恢复" in printed
    assert "startproject" not in printed


def test_a_password_cannot_be_changed_behind_the_audit(installation):
    refused = installation.command("changepassword", "DEV-001", input="a-new-one\na-new-one\n")
    assert refused.returncode == 1
    assert "login-link" in refused.stderr


@pytest.mark.parametrize(
    "line",
    [
        "GUANGHU_NOTION_TOKEN＝hush",
        "GUANGHU_NOTION_TOKEN＝hush=",
        "GUANGHU_NOTION_TOKEN: hush",
        "set GUANGHU_NOTION_TOKEN=hush",
        'GUANGHU_NOTION_TOKEN="hush',
        "GUANGHU_DATA_DIR=“hush”",
    ],
)
def test_a_line_that_would_be_misread_is_refused_by_its_number(tmp_path, line):
    with pytest.raises(ImproperlyConfigured, match="第 4 行") as refused:
        names_in(tmp_path, f"# 设置\nA=1\n\n{line}\n")
    assert "hush" not in str(refused.value)


def test_a_file_as_people_save_it_is_read(tmp_path):
    text = "# GUANGHU_X: 旧的\r\nexport guanghu_log_level = 'info' # 多记一点\r\nnot ours\r\n"
    assert names_in(tmp_path, text, "utf-8-sig") == ["GUANGHU_LOG_LEVEL"]


@pytest.mark.parametrize("encoding", ["gbk", "utf-16"])
def test_another_encoding_is_named(tmp_path, encoding):
    with pytest.raises(ImproperlyConfigured, match="UTF-8"):
        names_in(tmp_path, "# 设置\n", encoding)


def test_a_misspelt_name_stops_the_start(empty_installation):
    (empty_installation.folder.parent / ".env").write_text("GUANGHU_DATABSE_URL=hush\n")
    refused = empty_installation.command("audit", "verify")
    assert refused.returncode == 1
    assert "最像的是 GUANGHU_DATABASE_URL" in refused.stderr
    assert "hush" not in refused.stderr


def test_the_doctor_names_what_has_no_effect(installation):
    (installation.folder.parent / ".env").write_text("NOTION_TOKEN=hush\n")
    installation.flags = []
    installation.configure(TIMEZONE="UTC")
    printed = installation.output("doctor")
    assert "请写成 GUANGHU_NOTION_TOKEN" in printed
    assert "最像的是 GUANGHU_TIME_ZONE" in printed
    assert "hush" not in printed


@pytest.mark.parametrize(
    ("subject", "name", "typed", "meant"),
    [
        (logs, "log_level", "info", "INFO"),
        (releases, "deploy_backend", "GitHub ", "github"),
        (notices, "email_security", "STARTTLS", "starttls"),
    ],
)
def test_a_choice_may_be_in_any_case(monkeypatch, subject, name, typed, meant):
    monkeypatch.setenv(f"GUANGHU_{name.upper()}", typed)
    assert getattr(subject._Variables.read(), name) == meant


@pytest.mark.parametrize(
    ("subject", "name", "typed", "advice"),
    [
        (installation_settings, "PUBLIC_URL", "guanghu.example.com", "https://"),
        (installation_settings, "PUBLIC_URL", "https://example.com/guanghu/", "不能带路径"),
        (stores, "DATABASE_URL", "mysql://a:hush@db/c", "postgresql://"),
        (installation_settings, "TIME_ZONE", "Beijing", "Asia/Shanghai"),
        (installation_settings, "SECRET_KEY", "hush", "至少要 50 个字符"),
        (installation_settings, "WRITES_PER_MINUTE", "十", "整数"),
        (logs, "LOG_FORMAT", "xml", "可以选 'text', 'json'"),
        (llm, "LLM_TIMEOUT", "999", "不能大于 300"),
        (llm, "LLM_API_KEY", "sk hush", "空格"),
        (llm, "LLM_EXTRA_BODY", "{hush}", "不是合法的 JSON"),
    ],
)
def test_a_wrong_value_gets_advice_and_is_not_repeated(monkeypatch, subject, name, typed, advice):
    monkeypatch.setenv(f"GUANGHU_{name}", typed)
    with pytest.raises(ImproperlyConfigured, match=f"GUANGHU_{name}.*{advice}") as refused:
        subject._Variables.read()
    assert typed not in str(refused.value)


def test_garbage_is_collected_as_usual_once_a_command_has_loaded(installation):
    script = "import gc; print(gc.isenabled(), gc.get_threshold() < (5000,))"
    assert installation.output("shell", "--no-imports", "-c", script) == "True True"
