"""Mail as bytes, with the oddities that no library would write."""

from base64 import encodebytes
from hashlib import sha256

from asn1crypto.cms import ContentInfo

SEPARATOR = b"From lena@example.org Mon Jan  4 10:00:00 2027\n"


def part(media_type, content, *headers):
    data = content.encode() if isinstance(content, str) else content
    lines = [*headers, f"Content-Type: {media_type}", "Content-Transfer-Encoding: base64"]
    return "\n".join(lines).encode() + b"\n\n" + encodebytes(data)


def attachment(file_name, content, media_type="application/octet-stream"):
    return part(media_type, content, f'Content-Disposition: attachment; filename="{file_name}"')


def multipart(subtype, *parts):
    boundary = sha256(b"".join(parts)).hexdigest()[:9].encode()
    body = b"".join(b"--%s\n%s\n" % (boundary, own) for own in parts)
    return b"Content-Type: multipart/%s; boundary=%s\n\n%s--%s--\n" % (
        subtype.encode(),
        boundary,
        body,
        boundary,
    )


def signed(content):
    """Wrap a part as opaque S/MIME does, with no signer."""
    enclosed = {"content_type": "data", "content": content}
    fields = {"version": "v1", "digest_algorithms": [], "encap_content_info": enclosed, "signer_infos": []}
    data = ContentInfo({"content_type": "signed_data", "content": fields}).dump()
    return part("application/pkcs7-mime; smime-type=signed-data; name=smime.p7m", data)


def mailbox(*messages):
    return b"".join(SEPARATOR + own + b"\n" for own in messages)
