"""The protobuf frames of Feishu's socket, as `pbbp2.proto` in its SDK declares them."""

from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory, text_format
from google.protobuf.message import DecodeError

CONTROL, DATA = 0, 1

_SCHEMA = """
name: "pbbp2.proto"
message_type {
  name: "Header"
  field { number: 1  name: "key"  type: TYPE_STRING }
  field { number: 2  name: "value"  type: TYPE_STRING }
}
message_type {
  name: "Frame"
  field { number: 1  name: "SeqID"  type: TYPE_UINT64 }
  field { number: 2  name: "LogID"  type: TYPE_UINT64 }
  field { number: 3  name: "service"  type: TYPE_INT32 }
  field { number: 4  name: "method"  type: TYPE_INT32 }
  field { number: 5  name: "headers"  type_name: "Header"  label: LABEL_REPEATED }
  field { number: 6  name: "payload_encoding"  type: TYPE_STRING }
  field { number: 7  name: "payload_type"  type: TYPE_STRING }
  field { number: 8  name: "payload"  type: TYPE_BYTES }
  field { number: 9  name: "LogIDNew"  type: TYPE_STRING }
}
"""

_pool: Any = descriptor_pool.DescriptorPool()
_pool.Add(text_format.Parse(_SCHEMA, descriptor_pb2.FileDescriptorProto()))
Frame: Any = message_factory.GetMessageClass(_pool.FindMessageTypeByName("Frame"))


def decode(raw: str | bytes) -> Any:
    try:
        return Frame.FromString(raw)
    except DecodeError as error:
        raise ValueError from error


def headers_of(frame: Any) -> dict[str, str]:
    return {header.key: header.value for header in frame.headers}


def ping(service: int) -> bytes:
    headers = [{"key": "type", "value": "ping"}]
    frame = Frame(SeqID=0, LogID=0, service=service, method=CONTROL, headers=headers)
    return bytes(frame.SerializeToString())


def acknowledgement(frame: Any) -> bytes:
    """The frame itself goes back, with the outcome for its payload."""
    frame.payload = b'{"code": 200}'
    return bytes(frame.SerializeToString())


class Parts:
    """A large event comes in several frames, and only the one that completes it is answered."""

    def __init__(self) -> None:
        self.waiting: dict[str, dict[int, bytes]] = {}

    def whole(self, frame: Any) -> bytes | None:
        headers = headers_of(frame)
        name = headers.get("message_id", "")
        parts = self.waiting.setdefault(name, {})
        parts[int(headers.get("seq", 0))] = frame.payload
        if len(parts) < int(headers.get("sum", 1)):
            return None
        del self.waiting[name]
        return b"".join(part for _, part in sorted(parts.items()))
