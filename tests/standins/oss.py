"""A mainland bucket of a new Aliyun account, which only its custom domain serves."""

from urllib.parse import quote

from botocore.auth import S3SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials

from tests.standins.server import Refuse, Response, StandIn, route

KEY, SECRET, REGION = "key", "secret", "cn-hangzhou"
OBJECT = "/(?P<key>.+)"


def refuse(status, code):
    raise Refuse(status, f"<Error><Code>{code}</Code></Error>".encode())


class Oss(StandIn):
    def __init__(self, is_custom_domain):
        super().__init__()
        self.is_custom_domain, self.objects = is_custom_domain, {}

    def storage_url(self, addressing):
        where = f"endpoint={self.url}&region={REGION}&addressing={addressing}"
        return f"s3://{KEY}:{SECRET}@books/books?{where}"

    def check(self, request):
        if not self.is_custom_domain:
            refuse(400, "PublicEndpointForbidden")
        _, names, signature = (
            part.partition("=")[2] for part in request.headers["Authorization"].split(", ")
        )
        headers = {name: request.headers[name] for name in names.split(";")}
        again = AWSRequest(
            request.method, self.url + quote(request.path), headers, params=request.query
        )
        again.context["timestamp"] = headers["x-amz-date"]
        signer = S3SigV4Auth(Credentials(KEY, SECRET), "s3", REGION)
        signed = signer.string_to_sign(again, signer.canonical_request(again))
        if signer.signature(signed, again) != signature:
            refuse(403, "SignatureDoesNotMatch")

    @route("PUT", OBJECT)
    def put(self, request, key):
        self.objects[key] = request.body

    @route("GET", OBJECT)
    def get(self, request, key):
        return self.objects[key] if key in self.objects else refuse(404, "NoSuchKey")

    @route("DELETE", OBJECT)
    def delete(self, request, key):
        self.objects.pop(key, None)
        return Response(204)

    @route("GET", "/")
    def listing(self, request):
        keys = [key for key in self.objects if key.startswith(request.query["prefix"])]
        rows = "".join(f"<Contents><Key>{key}</Key></Contents>" for key in keys)
        return f"<ListBucketResult>{rows}</ListBucketResult>".encode()
