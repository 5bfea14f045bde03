from xml.etree import ElementTree

from flows import Flows

SOURCE = {"type": "xml_source", "path": "in.xml", "columns": {"id": "int32", "item": "string"}}
ROWS = [[1, "é & <b>"], [2, None]]
PLAIN = (
    "<orders><order><id>1</id><item>é &amp; &lt;b></item></order><order><id>2</id></order></orders>"
)
SCHEMA = """<xs:schema xmlns:xs="http://www.w3.org/2001/XMLSchema">
<xs:element name="n" type="xs:int"/></xs:schema>"""
SHEET = """<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform"
  xmlns:e="http://exslt.org/common" extension-element-prefixes="e">
<xsl:output method="text"/><xsl:param name="p"/>
<xsl:template match="/"><xsl:value-of select="concat($p, count(//order))"/></xsl:template>
</xsl:stylesheet>"""


class Source(Flows):
    def test_every_type_comes_back(self):
        self.round_trip("xml", "all.xml", [])
        self.assertEqual(
            ElementTree.parse(self.folder / "all.xml").find("row[7]/c15").text, "a\r\nb\tc"
        )

    def test_what_xml_cannot_hold_is_refused(self):
        self.write("in.csv", "a,b c\n\x01,1\n")
        source = {"type": "flat_file_source", "path": "in.csv"}
        self.flow(source, {"type": "xml_destination", "path": "out.xml", "columns": "a"}, code=1)
        self.assertIn("a character that XML cannot hold", self.log)
        self.flow(source, {"type": "xml_destination", "path": "out.xml"}, code=2)
        self.assertIn("'b c' cannot be an element's name", self.log)

    def test_each_way_of_saving_gives_the_same_rows(self):
        for text, encoding in [
            (PLAIN, "utf-8"),
            (PLAIN, "utf-8-sig"),
            (PLAIN, "utf-16"),
            ('<?xml version="1.0" encoding="windows-1252"?>' + PLAIN, "cp1252"),
            (
                '<!DOCTYPE orders SYSTEM "absent.dtd">' + PLAIN.replace("<o", "\r\n <!-- c --><o"),
                "utf-8",
            ),
            (PLAIN.replace("&amp; &lt;b>", "<![CDATA[& <b>]]>").replace("id>", "ID>"), "utf-8"),
            (
                '<o:r xmlns:o="u" xmlns="v">'
                '<o:x id="1" o:item="é &amp; &lt;b>"/><o:x id=" 2"/></o:r>',
                "utf-8",
            ),
        ]:
            (self.folder / "in.xml").write_bytes(text.encode(encoding))
            self.assertEqual(self.rows(SOURCE), ROWS, text)

    def test_paths_and_a_list_within_each_record(self):
        self.write(
            "in.xml",
            """<feed><head/><orders>
            <order id="1"><line n="1">a</line><line n="2">b</line><to><city>Oslo</city></to></order>
            <order id="2"/></orders></feed>""",
        )
        source = SOURCE | {
            "columns": {"id": "int32", "n": "int8", "sku": "string", "city": "string"},
            "from": {"id": "@id", "n": "line/@n", "sku": "line", "city": "to/city"},
        }
        self.fails(source, "both <head> and <orders>")
        self.fails(source | {"rows": "order"}, "in.xml:2: it has")
        self.assertEqual(
            self.rows(source | {"rows": "orders/order", "unnest": "line"}),
            [[1, 1, "a", "Oslo"], [1, 2, "b", "Oslo"], [2, None, None, None]],
        )

    def test_only_an_empty_list_has_no_rows(self):
        self.write("in.xml", PLAIN)
        for rows in "ordr", "orders/ordr", "ordrs/order":
            self.fails(SOURCE | {"rows": rows}, "it has no <")
        for text, rows in ("<orders/>", "order"), ("<a><b/><orders/></a>", "orders/order"):
            self.write("in.xml", text)
            self.assertEqual(self.rows(SOURCE | {"rows": rows}), [])

    def test_a_file_that_is_cut_is_refused(self):
        for size in range(0, len(PLAIN), 7):
            self.write("in.xml", PLAIN[:size])
            self.fails(SOURCE, "in.xml")

    def test_no_entity_is_expanded(self):
        self.write("private.txt", "private words")
        self.write("own.dtd", '<!ENTITY e "private words">')
        body = "<r><o><id>1</id><item>&e;</item></o></r>"
        for start in (
            '<!DOCTYPE r [<!ENTITY e SYSTEM "private.txt">]>',
            '<!DOCTYPE r SYSTEM "own.dtd">',
        ):
            self.write("in.xml", start + body)
            self.fails(SOURCE, "'e'")
            self.task({"type": "xml", "path": "in.xml"}, code=1)
            self.assertIn("'e'", self.log)


class Task(Flows):
    def setUp(self):
        super().setUp()
        self.write("in.xml", PLAIN)

    def test_xpath(self):
        task = {
            "type": "xml",
            "path": "in.xml",
            "into": {"n": "count(//order)", "none": "//absent"},
        }
        then = [{"name": "say", "type": "log", "message": "${{ n + 1 }} ${{ none }}"}]
        self.task(task, variables={"n": 0, "none": ""}, then=then)
        self.assertIn("3 NULL", self.log)
        self.task(task | {"into": {"n": "//id"}}, variables={"n": 0}, code=1)
        self.assertIn("finds 2 nodes", self.log)

    def test_nodes_and_a_namespace(self):
        self.write("in.xml", PLAIN.replace("<orders>", '<orders xmlns="urn:shop">'))
        nodes = {
            "path": "in.xml",
            "xpath": "//x:order",
            "columns": {"id": "x:id", "item": "x:item"},
        }
        loop = {
            "type": "foreach",
            "nodes": nodes,
            "as": {"id": "id", "item": "item"},
            "tasks": [{"name": "say", "type": "log", "message": "[${{ id }} ${{ item }}]"}],
        }
        self.task(loop, code=1)
        self.assertIn("set namespaces: {x: 'urn:shop'}", self.log)
        nodes["namespaces"] = {"x": "urn:shop"}
        self.task(loop)
        self.assertRegex(self.log, r"(?s)\[1 é & <b>\].*\[2 NULL\]")

    def test_a_schema(self):
        self.write("n.xsd", SCHEMA)
        for text, code in ("<n>1</n>", 0), ("\n<n>x</n>", 1):
            self.write("in.xml", text)
            self.task({"type": "xml", "path": "in.xml", "schema": "n.xsd"}, code=code)
        self.assertIn("line 2: Element 'n': 'x' is not a valid", self.log)

    def test_a_stylesheet_takes_text_and_writes_only_its_destination(self):
        task = {
            "type": "xml",
            "path": "in.xml",
            "stylesheet": "s.xsl",
            "destination": "out.txt",
            "parameters": {"p": "'\" | //id"},
        }
        for more in (
            '<e:document href="other.txt"/>',
            '<xsl:message terminate="yes">no</xsl:message>',
        ):
            self.write("s.xsl", SHEET.replace("<xsl:value-of", more + "<xsl:value-of"))
            self.task(task, code=1)
            self.assertEqual(list(self.folder.glob("*.txt")), [])
        self.write("s.xsl", SHEET)
        self.task(task)
        self.assertEqual(self.read("out.txt"), "'\" | //id2")
