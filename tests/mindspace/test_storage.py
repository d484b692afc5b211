import io
import shutil
import uuid
from urllib.parse import urlsplit

import pytest
from django.core.files.storage import storages

from accounts.errors import Invalid, Unavailable
from guanghu.settings.files import storage_at
from integrations.checkup import findings_of
from mindspace import doctor, facade, storage
from tests.standins.oss import Oss
from tests.support.files import PAGE, ok, picture


def test_objects_are_put_read_copied_listed_and_deleted(each_store):
    content = bytes(range(256)) * 4000
    storage.put("users/a/one", io.BytesIO(content))
    storage.copy("users/a/one", "users/b/two")

    assert storage.get("users/b/two") == content
    assert max(map(len, storage.stream("users/a/one"))) <= storage.CHUNK
    assert storage.stat("users/a/one") == len(content)
    assert list(storage.keys_under("users")) == ["users/a/one", "users/b/two"]

    storage.delete("users/a/one")
    storage.delete("users/a/one")
    assert storage.stat("users/a/one") is None
    with pytest.raises(Unavailable, match="找不到"):
        storage.get("users/a/one")


def test_absolute_and_climbing_keys_are_refused(each_store, stored):
    storage.put("users/ok", io.BytesIO(b"x"))
    for key in ["/users/ok", "../ok", "users/../ok", "users/..", "C:/ok", "users\\ok", "", "a//b"]:
        for call in (
            storage.get,
            storage.stat,
            storage.delete,
            lambda key: storage.put(key, io.BytesIO(b"x")),
            lambda key: storage.copy("users/ok", key),
            lambda key: list(storage.keys_under(key)),
        ):
            with pytest.raises(Invalid, match="相对路径"):
                call(key)
    assert stored() == {"users/ok"}


@pytest.mark.parametrize("target", ["another folder", "s3"])
def test_a_moved_root_changes_no_id_manifest_or_url(
    target, request, space, visit, folder, use_store, stored
):
    me = space()
    package = me.ensure()
    image = me.upload("图.png", picture(), packageId=package)
    url = me.publish(me.page(packageId=package))["canonicalUrl"]
    before, keys = me.artifacts(package), stored()

    if target == "s3":
        use_store(request.getfixturevalue("s3").url(uuid.uuid4().hex))
        for key in keys:
            storage.put(key, io.BytesIO((folder / key).read_bytes()))
        shutil.rmtree(folder)
    else:
        use_store(folder.rename(folder.with_name("别处 2")).as_uri())

    assert me.artifacts(package) == before
    assert visit().get(url).text == PAGE
    assert me.get(image["canonicalUrl"]).content == picture()


def test_a_publication_has_no_url_until_its_object_is_there(space, folder, use_store):
    me = space()
    path = f"/publications/{me.publish(me.page())['publicationId']}"

    use_store(folder.with_name("not yet copied"))
    waiting = ok(me.get(path))
    assert (waiting["status"], waiting["canonicalUrl"]) == ("pending", None)

    use_store(folder)
    assert ok(me.get(path))["status"] == "published"


def test_requests_to_oss_and_cos_name_the_bucket_in_the_host_and_carry_no_checksum(use_store):
    class Caught(Exception):
        pass

    def catch(request, **_):
        raise Caught(request)

    use_store("s3://key:secret@books/光湖?endpoint=https://oss.invalid&region=cn-hangzhou")
    storages["default"].connection.meta.client.meta.events.register("before-send", catch)
    with pytest.raises(Caught) as caught:
        storage.put("users/a", io.BytesIO(b"words"))

    (request,) = caught.value.args
    headers = str(dict(request.headers)).lower()
    assert urlsplit(request.url).netloc == "books.oss.invalid"
    assert "aws4-hmac-sha256" in headers and "/cn-hangzhou/s3/" in headers
    assert "aws-chunked" not in headers and "checksum" not in headers


@pytest.mark.parametrize(
    "url",
    [
        "ftp://host/x",
        "s3://bucket",
        "s3://k：s＠b",
        "s3://k:s@b?endpoint=oss.invalid",
        "s3://k:s@b?regoin=x",
        "s3://k:s@b?addressing=domain",
    ],
)
def test_a_wrong_storage_url_is_refused_with_the_right_form(url):
    with pytest.raises(ValueError, match="s3://KEY:SECRET@"):
        storage_at(url)


def test_the_check_passes_on_a_working_store_and_leaves_nothing(database, each_store):
    facade.check()
    assert not list(storage.keys_under("probes"))


def test_the_check_fails_on_a_wrong_secret(database, s3, use_store):
    use_store(s3.url("any", secret="wrong"))
    with pytest.raises(Unavailable):
        facade.check()


def test_the_doctor_names_the_store_that_fails(database, folder, use_store):
    assert [finding.state for finding in findings_of(doctor.files)] == ["fine"]
    (folder / "a file").touch()
    use_store(folder / "a file")
    (finding,) = findings_of(doctor.files)
    assert finding.state == "fault" and "a file" in finding.sentence


def test_the_doctor_names_aliyun_s_refusal_of_its_default_domain(database, use_store):
    with Oss(is_custom_domain=False) as oss:
        use_store(oss.storage_url("path"))
        (finding,) = findings_of(doctor.files)
    assert "PublicEndpointForbidden" in finding.sentence and "addressing=domain" in finding.sentence


def test_a_custom_domain_stands_for_its_bucket(database, use_store):
    with Oss(is_custom_domain=True) as oss:
        use_store(oss.storage_url("domain"))
        facade.check()
        storage.put("users/a", io.BytesIO(b"words"))
    assert oss.objects == {"books/users/a": b"words"}  # the prefix, and no bucket before it
