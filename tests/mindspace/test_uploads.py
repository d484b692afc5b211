import errno
import io
import os
import socket
from datetime import timedelta
from urllib.parse import quote

import pytest
from django.utils import timezone
from PIL import Image

from audit.models import Entry
from mindspace import facade, orphans, storage
from mindspace.models import Asset, LooseObject
from tests.support.doors import PATIENCE, at_once
from tests.support.files import API, ok, picture, refusal
from tests.support.servers import free_port
from tests.support.state import later


def thumbnail(me, asset):
    return Image.open(io.BytesIO(me.get(asset["thumbnailUrl"]).content))


def test_a_file_keeps_its_bytes_and_its_name(each_store, space):
    me = space()
    for name, content in {
        "周报 第1版.docx": os.urandom(3_000_000),
        "第一章\u3000开端……txt.txt": "春眠不觉晓\r\n".encode("gbk"),
        "R&copy;D 100% #1?.md": b"\xef\xbb\xbf# title\r\n\r\n",
        "wait...what😀": b"\0\xff\r\n--",
        "chapters.tar.gz": b"not really gzip",
        "长" * 251 + ".txt": b" ",
    }.items():
        asset = me.upload(name, content)
        download = me.get(f"/assets/{asset['assetId']}/download")
        assert (asset["displayName"], download.content) == (name, content)
        disposition = download.headers["Content-Disposition"]
        assert disposition.startswith("attachment")
        assert name in disposition if name.isascii() else quote(name) in disposition


def test_an_image_is_an_input_image_with_a_thumbnail(each_store, space):
    me = space()
    package = me.ensure()
    asset = me.upload("封面.PNG", picture(size=(1920, 960)), packageId=package, messageId="m7")

    original, small = me.artifacts(package)
    assert (original["kind"], original["mimeType"]) == ("input_image", "image/png")
    assert (original["assetId"], original["messageId"]) == (asset["assetId"], "m7")
    assert small["kind"] == "thumbnail"
    assert len(me.get(small["canonicalUrl"]).content) == small["sizeBytes"]
    assert thumbnail(me, asset).size == (480, 240)


def test_a_phone_photo_has_an_upright_thumbnail(space):
    sensor = Image.new("RGB", (4000, 3000), "blue")
    sensor.paste("red", (0, 0, 2000, 3000))  # the sky, when the phone is held upright
    exif, photo = Image.Exif(), io.BytesIO()
    exif[0x0112] = 6
    sensor.save(photo, "JPEG", exif=exif)
    me = space()

    small = thumbnail(me, me.upload("IMG_0001.JPG", photo.getvalue()))
    assert small.size == (360, 480)
    assert small.getpixel((180, 20))[0] > 200 > small.getpixel((180, 460))[0]
    assert not small.getexif()


@pytest.mark.parametrize(
    ("name", "content", "grey"),
    [
        ("palette.gif", picture("GIF", mode="L", colour=128), 128),
        ("deep.png", picture(mode="I;16", colour=32768), 128),
        ("print.jpg", picture("JPEG", mode="CMYK", colour=(0, 0, 0, 127)), 128),
        ("saved from a site.jpg", picture("WEBP", colour="black"), 0),
        ("thin.png", picture(size=(1, 5000), colour="white"), 255),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unusual_images_keep_their_tone(space, name, content, grey):
    me = space()
    assert abs(thumbnail(me, me.upload(name, content)).convert("L").getpixel((0, 0)) - grey) < 6


def test_a_bad_upload_says_why_and_leaves_nothing(each_store, space, stored):
    me = space()
    package = me.ensure()
    photo = picture("JPEG", size=(900, 900))
    for name, content, status, reason in [
        ("empty.txt", b"", 400, "空文件"),
        ("text.png", b"no image", 400, "损坏"),
        ("half.jpg", photo[: len(photo) // 2], 400, "损坏"),
        ("vast.png", picture(size=(9000, 9000), mode="1", colour=0), 413, "8000 万像素"),
        ("..", b"x", 400, "不能做文件名"),
        ("长" * 256, b"x", 400, "255"),
    ]:
        code, sentence = refusal(me.send_file(name, content, packageId=package))
        assert code == status and reason in sentence, name
    assert not (
        stored() or me.artifacts(package) or Asset.objects.all() or LooseObject.objects.all()
    )


def test_a_body_that_is_no_whole_upload_is_refused(space, stored):
    me = space()
    start = b'--b\r\nContent-Disposition: form-data; name="file"; filename="a.txt"\r\n\r\nhalf of'
    form = {"Content-Type": "multipart/form-data; boundary=b"}
    two = [("file", ("a.txt", b"a")), ("file", ("b.txt", b"b"))]

    assert "没有收到完整" in refusal(me.post("/assets/uploads", content=start, headers=form))[1]
    assert "没有收到完整" in refusal(me.post("/assets/uploads"))[1]
    assert "只能上传一个" in refusal(me.post("/assets/uploads", files=two))[1]
    assert refusal(me.post("/assets/uploads", json={"file": "x"}))[0] == 415
    assert not stored()


def begin_upload(me, length):
    connection = socket.create_connection((me.base_url.host, me.base_url.port), PATIENCE)
    connection.sendall(
        f"POST {API}/assets/uploads HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: {length}\r\n"
        f"Authorization: {me.headers['Authorization']}\r\n"
        "Content-Type: multipart/form-data; boundary=b\r\n\r\n"
        '--b\r\nContent-Disposition: form-data; name="file"; filename="a.txt"\r\n\r\nhalf'.encode()
    )
    return connection


def test_an_interrupted_upload_leaves_nothing(space, stored):
    me = space()
    with begin_upload(me, 5_000_000) as connection:
        connection.shutdown(socket.SHUT_WR)
        assert connection.recv(1000) == b""
    assert not stored() and ok(me.get("/assets"))["count"] == 0


def test_an_oversized_upload_is_refused_before_it_is_sent(space):
    with begin_upload(space(), 10**10) as connection:
        answer = connection.recv(1000)
    assert answer.startswith(b"HTTP/1.1 413") and b"200 MiB" in answer


def test_the_quota_holds_in_a_race_and_deleting_frees_it(each_store, space, settings, stored):
    settings.SPACE_QUOTA = 250
    me = space()
    answers = at_once([lambda: me.send_file("a.txt", b"x" * 100)] * 5)

    assert sorted(answer.status_code for answer in answers) == [200, 200, 413, 413, 413]
    assert "空间不够了" in refusal(me.send_file("a.txt", b"x" * 51))[1]
    assert len(stored()) == 2
    assert ok(me.get("/spaces/current"))["usage"] == {
        "count": 2,
        "usedBytes": 200,
        "quotaBytes": 250,
    }

    ok(me.delete(f"/assets/{ok(me.get('/assets'))['results'][0]['assetId']}"))
    me.upload("a.txt", b"x" * 150)


def test_a_disk_that_fills_leaves_no_part_of_the_file(space, stored, monkeypatch):
    def full(file):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    status, sentence = refusal(space().send_file("图.png", picture()))
    assert status == 503 and "磁盘满了" in sentence
    assert not (stored() or Asset.objects.exists())


def test_a_store_that_is_down_is_reported_and_cleaned_up_after(space, folder, use_store, stored):
    me = space()
    kept, doomed = me.upload("kept.txt"), me.upload("doomed.txt")

    use_store(f"s3://k:s@files?endpoint=http://127.0.0.1:{free_port()}&addressing=path")
    for response in (me.send_file("new.txt", b"x"), me.get(kept["canonicalUrl"])):
        assert refusal(response) == (503, "文件服务暂时不可用，请稍后再试。")
    ok(me.delete(f"/assets/{doomed['assetId']}"))

    use_store(folder)
    assert len(stored()) == 2
    assert facade.sweep() == 1
    assert len(stored()) == Asset.objects.count() == 1


def test_the_sweep_takes_what_a_crash_left_and_nothing_else(each_store, space, stored):
    space().upload("kept.txt")
    storage.put("users/of/another-installation", io.BytesIO(b"x"))
    before = stored()
    never_ended = orphans.provisional(["users/crashed"])
    never_ended.__enter__()
    storage.put("users/crashed", io.BytesIO(b"x"))

    assert facade.sweep() == 0  # it may still be on its way
    LooseObject.objects.update(delete_after=timezone.now() - timedelta(seconds=1))
    assert facade.sweep() == 1
    assert stored() == before
    assert Entry.objects.first().operation == "sweep_files"


def test_a_resent_upload_is_stored_once(each_store, space, stored):
    me, key = space(), {"Idempotency-Key": "k"}
    answers = at_once([lambda: ok(me.send_file("a.txt", b"one", key))] * 4)

    assert len({answer["assetId"] for answer in answers}) == len(stored()) == 1
    assert refusal(me.send_file("a.txt", b"two", key))[0] == 409


def test_a_new_version_keeps_the_old_one(each_store, space):
    me = space()
    asset = me.upload("稿.txt", b"one")
    me.upload("稿 2.txt", b"two", assetId=asset["assetId"])

    assert me.get(asset["canonicalUrl"]).content == b"two"
    assert me.get(asset["canonicalUrl"], params={"version": 1}).content == b"one"
    assert ok(me.get("/spaces/current"))["usage"]["usedBytes"] == 6
    assert refusal(me.send_file("稿.png", picture(), assetId=asset["assetId"]))[0] == 400


def test_a_signed_url_opens_one_version_until_it_expires(each_store, space, visit):
    me, stranger = space(), visit()
    asset = me.upload("稿.txt", b"one")
    url = ok(me.post(f"/assets/{asset['assetId']}/signed-url", json={"expiresIn": 600}))["url"]
    me.upload("稿.txt", b"two", assetId=asset["assetId"])

    assert stranger.get(asset["canonicalUrl"]).status_code == 401
    assert stranger.get(url).content == b"one"
    assert stranger.get(url[:-2]).status_code == 404
    with later(seconds=601):
        assert "过期" in refusal(stranger.get(url))[1]
    ok(me.delete(f"/assets/{asset['assetId']}"))
    assert stranger.get(url).status_code == 404


@pytest.mark.parametrize("format", ["WEBP", "PNG"])
def test_an_image_too_large_to_decode_is_kept_without_a_thumbnail(space, format):
    quickly = {"lossless": True, "method": 0, "quality": 0, "compress_level": 1}
    side = 5000 if format == "WEBP" else 8000
    me, content = space(), picture(format, size=(side, side), **quickly)
    asset = me.upload(f"地图.{format}", content)
    assert not asset["thumbnailUrl"]
    assert me.get(f"/assets/{asset['assetId']}/download").content == content
    assert me.upload("小图.png", picture())["thumbnailUrl"]
