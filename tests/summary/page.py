"""Reads a written page as a browser would show it."""

from html.parser import HTMLParser
from xml.etree.ElementTree import TreeBuilder

# Nothing here can fetch or run anything.
INERT_TAGS = set(
    "html head meta title style body header main footer nav h1 h2 h3 p div span a b i strong code bdi mark "
    "ul ol li figure figcaption details summary table thead tbody tfoot tr th td".split()
)
INERT_ATTRIBUTES = set(
    "lang charset name content http-equiv id class style title role aria-label scope open href".split()
)


def words(element):
    return " ".join("".join(element.itertext()).split())


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.source, self._tree = path.read_text("utf-8"), TreeBuilder()
        self.feed(self.source.strip())
        self.root = self._tree.close()

    def handle_starttag(self, tag, attributes):
        self._tree.start(tag, dict(attributes))
        if tag == "meta":
            self._tree.end(tag)

    def handle_endtag(self, tag):
        self._tree.end(tag)

    def handle_data(self, data):
        self._tree.data(data)

    def text(self, name):
        element = self.root.find(f".//*[@id='{name}']")
        return "" if element is None else words(element)

    def table(self, name):
        """The words in each row's cells, by the row's heading. Bars have none."""
        rows = self.root.findall(f".//table[@id='{name}']//tr")
        return {words(row[0]): [*filter(None, map(words, row[1:]))] for row in rows if row[0].get("scope") == "row"}

    def assert_self_contained(self):
        elements = list(self.root.iter())
        assert {element.tag for element in elements} <= INERT_TAGS
        assert {name for element in elements for name in element.attrib} <= INERT_ATTRIBUTES
        links = {element.get("href") for element in elements if "href" in element.attrib}
        assert links <= {f"#{element.get('id')}" for element in elements}
        styles = self.root.findtext(".//style") + "".join(element.get("style", "") for element in elements)
        assert not any(way_out in styles for way_out in ("url(", "@import", "image-set(", "//"))
        [policy] = self.root.findall(".//meta[@http-equiv]")
        assert policy.get("http-equiv") == "Content-Security-Policy"
        assert policy.get("content").startswith("default-src 'none'; style-src 'unsafe-inline';")
