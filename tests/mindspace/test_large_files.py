"""A real installation, with its worker, carrying files of the largest size."""

import resource
import sys
import uuid
from contextlib import ExitStack

import pytest

from mindspace.limits import LARGEST_UPLOAD, MIB
from tests.support.doors import wait_until
from tests.support.files import Service, Space, memory_added, ok, refusal

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="measures through /proc")


def file_of(size, folder):
    file = (folder / "large").open("w+b")
    file.truncate(size)
    return file


@pytest.mark.parametrize("apart", [False, True], ids=["folder", "s3 behind the service"])
def test_the_largest_file_costs_little_memory(apart, request, installation, tmp_path):
    with ExitStack() as stack:
        processes = []
        if apart:
            store = {"GUANGHU_STORAGE_URL": request.getfixturevalue("s3").url(uuid.uuid4().hex)}
            service = Service(tmp_path / "log", installation.environment | store, "--demo")
            processes.append(stack.enter_context(service).process)
            installation.environment["GUANGHU_MINDSPACE_URL"] = service.url
        processes.append(installation.start().process)
        person = installation.api("TCS-0002")
        me = stack.enter_context(Space(installation.url, person.headers["Authorization"]))
        person.say("生成本周周报")  # the whole way once, so that everything is loaded
        package = me.ensure(person.conversation)
        (report,) = wait_until(lambda: me.artifacts(package))
        assert report["canonicalUrl"].startswith(installation.url)
        file, sizes = stack.enter_context(file_of(LARGEST_UPLOAD, tmp_path)), []

        assert memory_added(processes, lambda: me.upload("大.bin", file, packageId=package)) < 50
        download = me.artifacts(package)[-1]["canonicalUrl"]
        for url in (download, f"/conversation-packages/{package}/zip"):
            assert memory_added(processes, lambda url=url: sizes.append(me.read_slowly(url))) < 50
        assert LARGEST_UPLOAD == sizes[0] < sizes[1]
        with me.stream("GET", download):
            pass  # a reader who leaves holds nothing up
        ok(me.delete(f"/conversation-packages/{package}"))
        assert "Traceback" not in installation.printed


def test_one_byte_too_many_and_a_full_disk_are_both_explained(installation, tmp_path):
    bearer = installation.start().api("TCS-0002").headers["Authorization"]
    seeded = set(installation.folder.glob("files/users/*/*/*"))
    with Space(installation.url, bearer) as me:
        for size in (LARGEST_UPLOAD + 1, LARGEST_UPLOAD + 5 * MIB):
            with file_of(size, tmp_path) as file:
                status, sentence = refusal(me.send_file("大.bin", file))
            assert status == 413 and "200 MiB" in sentence

        resource.prlimit(installation.process.pid, resource.RLIMIT_FSIZE, (20 * MIB, 20 * MIB))
        with file_of(30 * MIB, tmp_path) as file:
            status, sentence = refusal(me.send_file("大.bin", file))
        assert status == 503 and "磁盘满了" in sentence
        assert set(installation.folder.glob("files/users/*/*/*")) == seeded
        me.upload("小.txt")
