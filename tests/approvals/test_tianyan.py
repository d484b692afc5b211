import pytest

from approvals.backends.builtin import Builtin
from approvals.backends.interface import Edition
from approvals.models import ProtectedPath
from approvals.review import surroundings
from approvals.tianyan.report import examine
from tests.approvals.cast import MODULE, Link, page, told

# Put together here, so that no scanner takes this file for a leak.
GITHUB_TOKEN = "ghp" + "_" + "a1B2c3" * 6
PRIVATE_KEY = "-----BEGIN RSA " + "PRIVATE KEY-----\nMIIEowIBAAKCAQEAu5body\n-----END-----\n"

ORDINARY_SITE = {
    "index.html": """<!doctype html>
<link rel="stylesheet" href="css/site.css?v=3">
<script src="https://cdn.example.org/x.js" \
integrity="sha384-oqVuAfXRKap7fdgcCY5uykM6R9GqQ8Kux"></script>
<script type="module" src="js/app.js"></script>
<a href="#top">顶</a> <a href="about">关于</a> <a href="docs/">文档</a> \
<a href="../user-center/">我</a>
<a href="mailto:a@example.org">信</a> <a href="javascript:void(0)">无</a> <a href="/">家</a>
<a href="%E7%AC%AC%E4%B8%80%20%E7%AB%A0.html#s">一</a> <a href="{{ item.url }}">模板</a>
<img src="data:image/png;base64,iVBORw0KGgoAAAANSUhEUg==" srcset="img/a.png 1x, img/a.png 2x">
<input type="password" name="password" placeholder="请输入密码">
<!-- <img src="old.png"> -->""",
    "about.html": page("关于"),
    "第一 章.html": '<a href="./">回</a>',
    "docs/index.html": '<base href="../"><img src="img/a.png">',
    "css/site.css": """/* url(gone.png) */ a { background: url("../img/a.png") }
b { mask: url("data:image/svg+xml,<svg fill='url(%23a)'/>") }
.sk-fading-circle-loader-large-item {}""",
    "js/app.js": """import { x } from "./util.js";
// import { y } from "./old.js";
const labels = { password: "请输入密码", secret: "Keep it secret", apiKey: "YOUR_API_KEY_1" };
const password = document.querySelector("#password").value;
const token = localStorage.getItem("token"), name = "export.csv";
fetch("data.json");""",
    "js/util.js": "export const x = 1;",
    "img/a.png": b"\x89PNG\r\n\0\0\xff",
    "data.json": '\ufeff{"title": "看板"}\r\n',
    "tsconfig.json": "// comments are allowed here\n{}",
    "config.yml": "a: !custom 1\n---\npassword: ${PASSWORD}\n",
    "README.md": "标题\n=======\n",
    ".env.example": "API_KEY=\n",
    "latest.html": Link("about.html"),
}


def examined(commit, live="", output=""):
    around = surroundings()
    around.live[MODULE] = Edition(MODULE, live, output)
    around.live.setdefault("user-center", Edition("user-center"))
    return examine(Builtin(), Edition(MODULE, commit, output), around, None)


@pytest.fixture
def review(database, repository):
    """`review(files)` examines them as a change to the ordinary site, or to `live` on top of it."""

    def examine_change(files, live=()):
        base = repository.commit(ORDINARY_SITE | dict(live))
        return examined(repository.commit(files), base)

    return examine_change


def places(report):
    return [
        (each.kind, each.path.removeprefix(f"{MODULE}/"), each.line) for each in report.findings
    ]


def everything_in(report):
    return str([vars(row) for row in (*report.findings, *report.changes)])


def test_an_ordinary_site_passes_whole(database, repository):
    report = examined(repository.commit(ORDINARY_SITE))

    assert places(report) == []
    assert len(report.changes) == len(ORDINARY_SITE)


@pytest.mark.parametrize(
    ("path", "line", "secret"),
    [
        ("a.js", 'const t = "{}";', GITHUB_TOKEN),
        ("a.js", 'const t = "{}"; // pragma: allowlist secret', GITHUB_TOKEN),
        ("a.js", "x" * 4080 + ' = "{}"', GITHUB_TOKEN),
        ("a.html", "<p>令牌是{}</p>", GITHUB_TOKEN),
        ("a.js", 'id = "{}"', "AKIA" + "QWERTY123456ZXCV"),
        ("a.js", 'key: "{}"', "sk-" + "0a1b2c3d" * 4),
        ("a.js", 'notion("{}")', "ntn_" + "1234abcd" * 6),
        ("a.js", 'const dbPassword = "{}";', "hunter2-hunter2"),
        ("a.js", 'accessToken: "{}"', "9f8e7d6c" * 4),
        ("a.yml", "password: {}", "hunter2-hunter2"),
        ("a.txt", "postgres://app:{}@db.example.org/app", "hunter2-hunter2"),
        ("a.js", '"https://oapi.dingtalk.com/robot/send?access_token={}"', "ab12" * 16),
    ],
    ids=lambda value: value[-20:],
)
def test_a_secret_is_found_and_shown_nowhere(review, path, line, secret):
    report = review({path: f"\n\n{line.format(secret)}\n"})

    assert places(report) == [("security", path, 3)]
    assert secret[4:] not in everything_in(report)


@pytest.mark.parametrize("path", [".env", "deep/.env.production", "prod.env", "id_rsa", "a.PEM"])
def test_a_key_file_is_refused_and_not_shown(review, path):
    report = review({path: "VALUE=plain-looking"})

    assert places(report) == [("security", path, None)]
    assert "plain-looking" not in everything_in(report)


def test_a_private_key_is_found_under_any_name(review):
    report = review({"notes.txt": PRIVATE_KEY})

    assert places(report) == [("security", "notes.txt", 1)]
    assert "u5body" not in everything_in(report)


@pytest.mark.parametrize("after", [f'"{GITHUB_TOKEN}"\nnew()', "gone()", None])
def test_a_secret_that_is_live_already_is_no_new_finding_but_stays_masked(review, after):
    report = review({"a.js": after}, live={"a.js": f'"{GITHUB_TOKEN}"\n'})

    assert places(report) == []
    assert report.changes[0].diff and GITHUB_TOKEN[4:] not in everything_in(report)


def test_a_waived_secret_is_not_found_anew_when_its_bundle_is_renamed(review):
    live = {"index-1a.js": f'"{GITHUB_TOKEN}"'}

    assert places(review({"index-1a.js": None, "index-2b.js": f'a("{GITHUB_TOKEN}")'}, live)) == []


def test_a_key_file_that_was_never_served_cannot_be_renamed_into_the_site(review):
    content = f"TOKEN={GITHUB_TOKEN}"

    report = review({".env": None, "env.txt": content}, live={".env": content})

    assert places(report) == [("security", "env.txt", 1)]


def test_a_diff_that_is_cut_short_shows_no_half_of_a_secret(review):
    (change,) = review({"a.js": f"{'x' * 59_960} {GITHUB_TOKEN} more"}).changes

    assert "没有全部显示" in change.note and "a1B2" not in change.diff


def test_one_changed_line_of_a_long_file_is_shown_in_its_place(review):
    novel = "".join(f"第{number}段\n" for number in range(1, 20_000))

    report = review({"a.txt": novel.replace("第9000段", "改了")}, live={"a.txt": novel})

    lines = report.changes[0].diff.split("\n")
    assert (lines[0], lines[4:6], len(lines)) == ("@@ 第 8997 行", ["-第9000段", "+改了"], 9)


@pytest.mark.parametrize(
    "pattern", ["pay/", "status-board/pay/*.txt", "/Status-Board/pay", ".\\status-board\\pay＼"]
)
@pytest.mark.parametrize(
    "change",
    [
        {"pay/rates.txt": "改了"},
        {"pay/new.txt": "新的"},
        {"pay/rates.txt": None},
        {"pay/rates.txt": None, "rates.txt": "费率"},
    ],
    ids=["edit", "add", "remove", "rename"],
)
def test_any_change_to_a_protected_path_is_refused(review, pattern, change):
    ProtectedPath.objects.create(pattern=pattern)

    (finding,) = review(change, live={"pay/rates.txt": "费率"}).findings

    assert "受保护" in finding.problem


def test_moving_a_protected_file_into_the_module_counts(review):
    live = {"../.github/deploy.txt": "部署", "CNAME": "example.org"}

    report = review({"../.github/deploy.txt": None, "deploy.txt": "部署"}, live)

    assert places(report) == [("security", "deploy.txt", None)]


@pytest.mark.parametrize(
    ("path", "content", "line"),
    [
        ("data.json", '{\n"a": 1，\n"b": 2}', 2),
        ("data.json", '{\n"a": NaN}', 2),
        ("data.json", "", 1),
        ("data.json", "[" * 100_000, 1),
        ("a.yaml", "a: 1\nb: c: d\n", 2),
        ("a.yaml", "[" * 100_000, 1),
        ("about.html", "a\r\n<<<<<<< HEAD\r\nb\r\n=======\r\nc\r\n>>>>>>> main\r\n", 2),
        ("big.bin", b"\0" * (10 * 2**20 + 1), None),
        ("outside", Link("../user-center"), None),
        ("loop", Link("loop"), None),
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_a_fault_of_structure_is_placed(review, path, content, line):
    assert places(review({path: content})) == [("structure", path, line)]


def test_the_entry_page_must_exist(review):
    assert ("structure", "index.html", None) in places(review({"index.html": None}))


@pytest.mark.parametrize(
    ("change", "broken"),
    [
        ({"css/site.css": None}, [("index.html", 2)]),
        ({"img/a.png": None}, [("css/site.css", 1), ("docs/index.html", 1), ("index.html", 8)]),
        ({"js/util.js": None}, [("js/app.js", 1)]),
        ({"data.json": None}, [("js/app.js", 6)]),
        ({"docs/index.html": None}, [("index.html", 5)]),
        ({"about.html": '\n<img src="img/A.png">'}, [("about.html", 2)]),
        ({"about.html": "<style>\n\na { background: url(no.png) }</style>"}, [("about.html", 3)]),
        ({"docs/index.html": ""}, [("docs/index.html", None)]),
    ],
)
def test_what_no_longer_works_is_found(review, change, broken):
    assert sorted(places(review(change))) == [("regression", *place) for place in broken]


@pytest.mark.parametrize("markup", ["<a " * 100_000, "<![odd]>"], ids=["endless tag", "bogus"])
def test_markup_that_browsers_shrug_off_does_not_stop_the_review(review, markup):
    report = review({"about.html": f'<img src="no.png">{markup}'})

    assert places(report) == [("regression", "about.html", 1)]


def test_a_link_that_never_worked_is_no_regression(review):
    dead = '<a href="soon.html">快了</a>'

    assert places(review({"about.html": f"新的{dead}"}, live={"about.html": dead})) == []


def test_a_page_may_be_removed_together_with_its_links(review):
    live = {"old.html": "旧", "about.html": '<a href="old.html">旧</a>'}

    assert places(review({"old.html": None, "about.html": "关于"}, live)) == []


def test_a_flood_of_findings_is_cut_short_and_cannot_be_waived_through(review):
    report = review({"about.html": "".join(f'<img src="{n}.png">' for n in range(500))})

    assert len(report.findings) == 101 and not report.findings[-1].waivable


def test_after_a_rewritten_history_everything_is_reviewed(database, repository):
    report = examined(repository.commit({"a.json": "{"}), "f" * 40)

    assert (report.base, len(report.findings)) == ("", 2)


def test_the_requester_is_told_the_file_the_line_and_the_fix(crew):
    release = crew.request({"index.html": "一", "app.js": f'\nconst t = "{GITHUB_TOKEN}";'})

    assert release.state == "blocked"
    assert f"{MODULE}/app.js 第 2 行" in told("小草莓") and "删掉" in told("小草莓")
    shown = crew.browser_of("页页").get(release.get_absolute_url()).text
    assert "const t" in shown and GITHUB_TOKEN not in shown + told("小草莓")


def script(code):
    return {"about.html": '<script type="module" src="/a.js"></script>', "a.js": code}


@pytest.mark.parametrize(
    ("change", "place", "fix"),
    [
        ({"about.html": '<a href="/abuot.html">关于</a>'}, "about.html", "about.html"),
        ({"about.html": '<a href="/abuot">关于</a>'}, "about.html", "改正"),
        ({"about.html": '<img src="/shop/img/a.png">'}, "about.html", "多了 shop/"),
        ({"dist/index.html": '<img src="/b.png">', "dist/b.png": ""}, "dist/index.html", "设成它"),
        ({"about.html": '<img src="/user-center/a.png">'}, "about.html", "改正"),
        ({"about.html": '<img srcset="img/a.png 1x,img/b.png 2x">'}, "about.html", "img/a.png"),
        ({"css/site.css": '@media print { a { b: image-set("/x.png" 1x) } }'}, "css/site.css", ""),
        ({"css/site.css": '@import /* 字体 */ "fonts.css";'}, "css/site.css", ""),
        (script("  import { a } from './mian.js'") | {"main.js": ""}, "a.js", "main.js"),
        (script('x=1;export*from"./gone.js"'), "a.js", ""),
        (script('go(() => import("./chunk-abc.js"))'), "a.js", ""),
        (script("import(/* lazy */ `./chunk-abc.js`)"), "a.js", ""),
        (script('new Worker(new URL("w.js", import.meta.url))'), "a.js", ""),
        (script('navigator.serviceWorker.register("/sw.js")'), "a.js", ""),
        (script('import { createApp } from "vue"'), "a.js", "输出文件夹"),
        (script('import App from "./App.vue"') | {"App.vue": ""}, "a.js", "输出文件夹"),
        (
            script('import "./node_modules/a/a.js"') | {"node_modules/a/a.js": ""},
            "a.js",
            "不会发布",
        ),
    ],
    ids=lambda value: str(value)[-40:],
)
def test_what_a_browser_could_not_load_is_blocked_with_the_fix(review, change, place, fix):
    report = review(change)

    assert places(report) == [("regression", place, 1)]
    assert fix in report.findings[0].fix


HEADER = "-----BEGIN RSA " + "PRIVATE KEY-----"


@pytest.mark.parametrize(
    "change",
    [
        {"src/main.js": "import './router'\nimport { createApp } from 'vue'"},
        {"about.html": '<img srcset="w_200,h_100.png 1x, img/a.png 2x">', "w_200,h_100.png": "图"},
        {"about.html": f'<img src="/{MODULE}/img/a.png"><img src="/img/a.png">'},
        {"about.html": f'<img src="/sites/production/{MODULE}/img/a.png">'},
        {"about.html": '<script type="text/x-template">import "./no.js"</script>'},
        script(f'var k="{HEADER}\\n";return k+=e.wordwrap(this.getPrivateBaseKeyB64())+"\\n"'),
        script("const help = `\nimport a from './no.js'`; /* import('./no.js') */"),
        script('import(`./${name}.js`); if (node) import("fs")'),
        {
            "js/util.js": 'history.pushState(0, "", "/a")',
            "about.html": '<a href="/drafts/3">稿</a>',
        },
        script('import "vue"')
        | {
            "about.html": '<script type="importmap">{"imports": {"vue": "/js/util.js"}}</script>'
            '<script type="module" src="a.js"></script>'
        },
        {"node_modules/a/.github/ci.yml": "a: b: c", "node_modules/a/bad.json": "{"},
    ],
    ids=lambda value: str(value)[-40:],
)
def test_what_works_in_a_browser_passes(review, change):
    assert places(review(change)) == []


@pytest.mark.parametrize("encoding", ["utf-16", "gbk"])
def test_text_in_another_encoding_is_searched_and_shown(review, encoding):
    report = review({"a.js": '// 登录\npassword = "hunter2-hunter2"'.encode(encoding)})

    assert places(report) == [("security", "a.js", 2)]
    assert "+// 登录" in report.changes[0].diff and "hunter2" not in everything_in(report)


@pytest.mark.parametrize(
    "form", ["{}\\n{}", '"{}\\n" +\n  "{}"', "{}\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES,0F\n\n{}"]
)
def test_a_private_key_is_found_however_it_is_embedded(review, form):
    report = review({"a.js": form.format(HEADER, "MIIEowIBAAKCAQEA" * 4)})

    assert places(report) == [("security", "a.js", 1)]


def test_each_cause_in_a_first_release_is_one_finding(database, repository):
    files = {"index.html": "一", "CNAME": "example.org"}
    for number in range(30):
        files[f".github/workflows/{number}.yml"] = f"name: {number}"
        files[f"node_modules/p{number}/.github/FUNDING.yml"] = f"github: {number}"
        files[f"node_modules/p{number}/test.js"] = f'// {number}\n"{GITHUB_TOKEN}"'

    findings = examined(repository.commit(files)).findings

    assert len(findings) == 3
    assert sum("还有 29 处" in each.problem for each in findings) == 2


@pytest.mark.parametrize(
    "content",
    [
        '<script src="/js/util.js"></script><img src="/img/a.png">',
        "<script>localStorage.draft = 1</script>",
        '<script>new Worker("js/util.js")</script>',
        '<script src="js/util.js" integrity="sha256-x"></script>',
    ],
)
def test_with_only_an_ip_address_what_would_break_is_blocked(review, settings, content):
    settings.PUBLIC_URL = "http://192.0.2.7:8000"

    (finding,) = review({"about.html": content}).findings

    assert "没有自己的域名" in finding.problem and "GUANGHU_SITES_DOMAIN" in finding.fix


@pytest.mark.parametrize(
    ("change", "pages"),
    [
        ({"img/a.png": b"\0new"}, ["index.html", "docs/index.html"]),
        ({"js/util.js": "", "docs/new.html": "新"}, ["docs/new.html", "index.html"]),
        ({".env.example": "A="}, []),
    ],
)
def test_the_pages_that_show_a_change_are_listed(review, change, pages):
    assert [each["path"] for each in review(change).pages] == pages
