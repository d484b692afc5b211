from collections.abc import Iterator

from django.conf import settings

from accounts.errors import Unavailable
from integrations.checkup import Finding, check, fault, fine
from mindspace import facade

LOST_SHOWN = 5


@check("文件")
def files() -> Iterator[Finding]:
    options = settings.STORAGES["default"]["OPTIONS"]
    if settings.MINDSPACE_URL:
        where, advice = (
            f"文件服务 {settings.MINDSPACE_URL}",
            "guanghu mindspace 是否在运行，和它的日志",
        )
    elif "bucket_name" in options:
        where, advice = (
            f"存储桶 {options['bucket_name']}",
            "GUANGHU_STORAGE_URL 里的地址、区域和密钥",
        )
    else:
        where, advice = f"文件夹 {options['location']}", "它的权限和剩余空间"
    try:
        facade.check()
    except Unavailable as problem:
        yield fault(f"{where}：{problem}请检查{advice}。")
    else:
        yield fine(f"{where} 可以读写。")
        if lost := facade.lost():
            yield fault(
                f"有 {len(lost)} 个文件在存储里找不到内容：{'、'.join(lost[:LOST_SHOWN])}。"
                "请从备份里找回，或者请主人删掉再上传。"
            )
