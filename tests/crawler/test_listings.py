import gzip
import html

import pytest

from machiyomi.crawler.listings import is_south, parse_listing, parse_log_id, parse_page
from machiyomi.game.errors import MachiyomiError

ID = "2026010100gm-00a9-0000-0123abcd"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f" {ID.upper()}\r", ID),
        (f"https://tenhou.net/0/?log={ID}&tw=2&ts=5", ID),
        (f"https://tenhou.net/3/?tw=1&log={ID}", ID),
        (f"{ID}&tw=0.mjlog", ID),
        ("2026010100gm-0009-12345-0123abcd",) * 2,
        ("20061001gm-0001-0000-0123abcd",) * 2,
        ("2026010100gm-00a9-0000-x0123456789ab",) * 2,
    ],
)
def test_ids_and_links(text, expected):
    assert parse_log_id(text) == expected


@pytest.mark.parametrize("text", ["", ID[:-1], ID + "0", "9" + ID, "https://tenhou.net/0/"])
def test_a_bad_id_is_named(text):
    with pytest.raises(MachiyomiError, match="is not a log id"):
        parse_log_id(text)


def test_a_listing_gives_only_compressed_phoenix_pages():
    names = ["2026/scc20260101.html.gz", "scc2026010200.html.gz", "scb2026010200.log.gz"]
    names += ["scc2026010201.html", "../scc2026010202.html.gz"]
    entries = ",\r\n".join(f"{{file:'{name}',size:{size}}}" for size, name in enumerate(names))
    assert parse_listing(f"list([\r\n{entries}\r\n]);\r\n") == {names[0]: 0, names[1]: 1}
    assert parse_listing("list([\n]);") == parse_listing("list();\r\n") == {}
    with pytest.raises(MachiyomiError, match="unknown form"):
        parse_listing(f"list([{entries.replace('file', 'name')}]);")
    with pytest.raises(MachiyomiError, match="not a whole listing"):
        parse_listing(f"list([{entries}")


def test_a_page_gives_four_player_games_even_when_escaped():
    three = ID.replace("00a9", "00b9")
    page = "".join(f'00:00 | 9 | <a href="/0/?log={i}">x</a> | A(+1)<br>\r\n' for i in (three, ID))
    assert parse_page(page) == parse_page(html.escape(page).replace("-", "&#45;")) == [ID]
    with pytest.raises(MachiyomiError, match="not an index page"):
        parse_page("<html>Maintenance</html>")


def test_real_pages(real_data):
    hourly, daily = (
        parse_page(gzip.decompress((real_data / "index" / name).read_bytes()).decode())
        for name in ("scc2021070600.html.gz", "scc20221219.html.gz")
    )
    assert (len(hourly), len(daily), sum(map(is_south, daily))) == (47, 374, 326)
    assert parse_listing((real_data / "index/list-old.txt").read_text()) == {}
