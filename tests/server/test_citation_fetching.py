"""The address guard and the fetcher. Nothing here opens a connection."""

import asyncio
import gzip
import io
import zlib
from ipaddress import IPv4Address, IPv6Address
from itertools import chain, repeat

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pypdf import PdfWriter
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

from iris_server.citations.fetching import Fetcher
from iris_server.citations.guard import is_public
from iris_server.citations.sources import UnresolvedError
from support.web import PUBLIC, Web, page, redirect

URL, PLACE = "https://a.example/x", "a.example/x"
CLOSED = """127.0.0.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.169.254 100.64.0.1 192.0.0.8
    198.18.0.1 224.0.0.1 255.255.255.255 168.63.129.16 :: ::1 fe80::1 fd00:ec2::254 ff0e::1 fec0::1
    ::ffff:100.64.0.1 ::127.0.0.1 64:ff9b::a00:1 2002:a00:1:: 2001::1 2001:db8::1 2606:4700::1%eth0
    0177.0.0.1 nonsense""".split()
CLOSED_HOSTS = """localhost LOCALHOST. app.localhost printer.local metadata.google.internal intranet
    127.0.0.1:8080 [::1] [::ffff:7f00:1] 2130706433 0x7f000001 0x7f.1 127.1 169.254.169.254
    127。0。0。1""".split()


def fetch(web, url=URL, allow_lists=(), timeout_ms=30_000, max_bytes=10_000):
    return asyncio.run(Fetcher(web.network, allow_lists, timeout_ms, max_bytes).fetch(url))


def refusal(web, url=URL, **limits):
    with pytest.raises(UnresolvedError) as caught:
        fetch(web, url, **limits)
    return caught.value.kind


def pdf(*texts):
    writer, named = PdfWriter(), NameObject
    font = {"/Type": "/Font", "/Subtype": "/Type1", "/BaseFont": "/Helvetica"}
    font = DictionaryObject({named(key): named(value) for key, value in font.items()})
    for text in texts:
        sheet, content = writer.add_blank_page(300, 300), DecodedStreamObject()
        fonts = DictionaryObject({named("/F"): font})
        sheet[named("/Resources")] = DictionaryObject({named("/Font"): fonts})
        content.set_data(f"BT /F 12 Tf 10 100 Td ({text}) Tj ET".encode())
        sheet.replace_contents(content)
    writer.write(file := io.BytesIO())
    return file.getvalue()


def test_only_the_open_internet_is_public():
    assert [address for address in CLOSED if is_public(address)] == []
    assert is_public(PUBLIC)
    assert is_public("2606:4700::1111")


@given(st.ip_addresses(v=4))
def test_an_address_wrapped_in_ipv6_is_never_public(address: IPv4Address):
    number = int(address)
    wrapped = (number, 0xFFFF << 32 | number, 0x64FF9B << 96 | number, 0x2002 << 112 | number << 80)
    assert not any(is_public(str(IPv6Address(ip))) for ip in wrapped)


@pytest.mark.parametrize("host", CLOSED_HOSTS)
def test_an_internal_host_is_not_even_looked_up(host):
    web = Web()
    assert refusal(web, f"http://{host}/") == "ssrf"
    assert web.looked_up == web.requests == []


@pytest.mark.parametrize(
    "url", ["file:///etc/hosts", "ftp://a.example/", "https://me:pw@a.example/", "http://[bad/"]
)
def test_only_plain_web_addresses_are_fetched(url):
    assert refusal(Web(), url) in ("bad_scheme", "ssrf")


def test_one_private_address_among_a_names_refuses_it():
    web = Web(names={"a.example": [PUBLIC, "10.0.0.5"]})
    assert (refusal(web), web.requests) == ("ssrf", [])


def test_the_checked_address_is_requested_and_no_cookie_follows():
    web = Web({PLACE: redirect("/y", set_cookie="a=b"), "a.example/y": page("Hello")})
    source = fetch(web)
    assert (source.text, source.facts.url) == ("Hello", "https://a.example/y")
    for request in web.requests:
        assert (request.url.host, request.extensions["sni_hostname"]) == (PUBLIC, "a.example")
        assert set(request.headers) == {"host", "user-agent", "accept", "accept-encoding"}


def test_the_next_address_is_tried():
    async def only_on_ipv6(request):
        if request.url.host == PUBLIC:
            raise httpx.ConnectError("down")
        return page("Hello")

    assert refusal(Web({PLACE: only_on_ipv6})) == "unreachable"
    assert (
        fetch(Web({PLACE: only_on_ipv6}, {"a.example": ["2606:4700::1", PUBLIC]})).text == "Hello"
    )


@pytest.mark.parametrize(
    ("location", "kind", "requests"),
    [
        ("http://169.254.169.254/", "ssrf", 1),
        ("https://inner.a.example/", "ssrf", 1),
        ("file:///etc/hosts", "bad_scheme", 1),
        ("https://nota.example/", "not_allowed_domain", 1),
        ("https://a.example.b.example/", "not_allowed_domain", 1),
        ("/x", "redirect_loop", 4),
        ("/gone", "bad_status", 2),
    ],
)
def test_each_redirect_is_checked(location, kind, requests):
    web = Web({PLACE: redirect(location)}, {"inner.a.example": ["::1"]})
    assert (refusal(web, allow_lists=[["a.example"], []]), len(web.requests)) == (kind, requests)


def test_bytes_are_capped_after_decompression():
    bomb = page(gzip.compress(b"a" * 5_000_000), content_encoding="gzip")
    for answer in (bomb, page(repeat(b"a" * 999))):
        source = fetch(Web({PLACE: answer}))
        assert (len(source.text), source.facts.truncated) == (10_000, True)


def test_a_trickle_that_inflates_to_nothing_times_out():
    packer = zlib.compressobj()
    opening = packer.compress(b"a") + packer.flush(zlib.Z_SYNC_FLUSH)
    endless = page(chain([opening], repeat(b"\0\0\0\xff\xff")), content_encoding="deflate")
    assert refusal(Web({PLACE: endless}), timeout_ms=50) == "timeout"


def test_html_is_read_as_a_reader_sees_it():
    html = (
        "<meta charset=windows-1252><title>T</title><nav>Home</nav><script>x()</script>"
        "<p>Caf<b>é</b> sales\n rose &amp; fell.</p><table><tr><td>1</td><td>2</td></table>"
    )
    for encoding, kind in (("cp1252", "text/html"), ("utf-8", "text/html; charset=utf-8")):
        source = fetch(Web({PLACE: page(html.encode(encoding), kind)}))
        assert source.text == "T\nCafé sales rose & fell.\n1 | 2 |"


def test_a_page_that_would_take_an_hour_to_parse_is_given_up():
    web = Web({PLACE: page("<div>" * 1_000_000, "text/html")})
    assert refusal(web, timeout_ms=400, max_bytes=5_000_000) == "timeout"


def test_every_page_of_a_pdf_is_read():
    web = Web({PLACE: page(pdf("One", "Sales rose"), "application/pdf")})
    assert fetch(web).text.split() == ["One", "Sales", "rose"]
    assert refusal(web, max_bytes=100) == "too_large"


@pytest.mark.parametrize(
    "answer",
    [
        page("x", "image/png"),
        page("%PDF-1.4 broken", "application/pdf"),
        page("<script>app()</script>", "text/html"),
        page("x", content_encoding="br"),
    ],
)
def test_a_source_without_text(answer):
    assert refusal(Web({PLACE: answer})) == "not_text"
