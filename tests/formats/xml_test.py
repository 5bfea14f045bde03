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

    def test_a_root_that_has_more_than_an_empty_list(self):
        for text, words in [
            ('<error code="403">Access denied</error>', "the text 'Access denied'"),
            ('<error code="403"/>', "<error> has attributes"),
            ('<order id="1" item="a"/>', "rows: order if it is the one record"),
        ]:
            self.write("in.xml", text)
            self.fails(SOURCE, words)
            self.fails(SOURCE | {"rows": "row"}, "it has no records")
        self.assertEqual(self.rows(SOURCE | {"rows": "order"}), [[1, "a"]])
        self.write("in.xml", '<orders count="0">\n</orders>')
        self.assertEqual(self.rows(SOURCE | {"rows": "orders/order"}), [])
        self.write("in.xml", '<orders xmlns:x="u" x:schemaLocation="a.xsd">\n</orders>')
        self.assertEqual(self.rows(SOURCE), [])
        self.write("in.xml", "<a><orders>Try later</orders></a>")
        self.fails(SOURCE | {"rows": "orders/order"}, "the text 'Try later'")

    def test_each_file_and_record_must_have_the_columns(self):
        self.write("1.xml", PLAIN)
        self.write("2.xml", PLAIN.replace("item>", "article>"))
        self.fails(SOURCE | {"path": "?.xml"}, "2.xml has 'item'")
        self.write("in.xml", f"<r>{PLAIN}<sort><order>asc</order></sort></r>")
        self.assertEqual(self.rows(SOURCE | {"rows": "order", "on_error": "redirect"}), ROWS)
        self.assertIn("none of the columns", self.bad_rows[0]["error_message"])

    def test_records_within_records(self):
        self.write(
            "in.xml",
            """<r><part id="1"><part id="2"><item>b</item></part>
            <kids><part id="3"><part>left</part></part></kids><item>a</item></part></r>""",
        )
        for source in SOURCE, SOURCE | {"rows": "part"}:
            self.fails(source, "line 1: one <part> lies within another")
            self.assertEqual(
                self.rows(source | {"nested_records": "read"}), [[2, "b"], [3, None], [1, "a"]]
            )
            self.assertEqual(self.rows(source | {"nested_records": "skip"}), [[1, "a"]])
        self.write("in.xml", '<r><item id="1"><item>a</item></item></r>')
        self.assertEqual(self.rows(SOURCE), [[1, "a"]])

    def test_texts_are_not_run_together_unless_asked(self):
        def source(path):
            return SOURCE | {"columns": {"p": "string"}, "from": {"p": path}}

        self.write("in.xml", "<r><o>7 <p>5<tax>1</tax>\n</p></o><o>8<p>6</p></o></r>")
        self.fails(source("p"), "<p> has elements within it")
        self.assertEqual(self.rows(source("p/text()")), [["5"], ["6"]])
        self.assertEqual(self.rows(source("p/string()")), [["51\n"], ["6"]])
        self.assertEqual(self.rows(source(".")), [["7"], ["8"]])
        self.write("in.xml", "<r><o><p>5<br/>1</p></o></r>")
        self.fails(source("p/text()"), "elements split the text of <p>")

    def test_the_exact_name_beats_one_like_it(self):
        self.write(
            "in.xml",
            '<r><o id="9"><_id>9</_id><ID>9</ID><id>1</id><item>a</item></o>'
            '<o id="2"><ID>9</ID></o></r>',
        )
        self.assertEqual(self.rows(SOURCE), [[1, "a"], [2, None]])

    def test_a_list_may_be_empty_in_every_record(self):
        source = SOURCE | {"from": {"item": "lines/line/item"}, "unnest": "lines/line"}
        for lines in '<lines count="0">\n</lines><more/>', "":
            self.write("in.xml", f'<r><o id="1">{lines}</o></r>')
            self.assertEqual(self.rows(source), [[1, None]])
        for lines in "<lines><row/></lines>", "<rows/>", "<lines><line>a</line></lines>":
            self.write("in.xml", f'<r><o id="1">{lines}</o></r>')
            self.fails(source, "has 'lines/line/item'")

    def test_a_file_that_is_cut_is_refused(self):
        for size in range(0, len(PLAIN), 7):
            self.write("in.xml", PLAIN[:size])
            self.fails(SOURCE, "in.xml" if size else "in.xml: it is empty")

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

    def value(self, xpath, code=0, **keys):
        task = {"type": "xml", "path": "in.xml", "into": {"v": xpath}, **keys}
        then = [{"name": "say", "type": "log", "message": "<<${{ v }}>>"}]
        self.task(task, variables={"v": ""}, then=then, code=code)
        return self.log if code else self.log.split("<<")[1].split(">>")[0]

    def test_a_number_has_plain_digits(self):
        for xpath, text in [
            ("3000000000 + 1", "3000000001"),
            ("9007199254740991", "9007199254740991"),
            ("3000000000.25", "3000000000.25"),
            ("-1 div 1000000", "-0.000001"),
            ("0.1 + 0.2", "0.3"),
            ("-0", "0"),
        ]:
            self.assertEqual(self.value(xpath), text)
        self.assertIn("last digits", self.value("number('12345678901234567')", code=1))

    def test_texts_are_not_run_together_unless_asked(self):
        self.write("in.xml", "<p>5<tax>1</tax></p>")
        self.assertIn("would run together", self.value("/p", code=1))
        self.assertEqual([self.value("/p/text()"), self.value("string(/p)")], ["5", "51"])

    def test_a_plain_name_for_an_element_in_a_namespace_is_refused(self):
        self.write(
            "in.xml",
            '<s:all xmlns:s="urn:s"><note>n</note>'
            '<div xmlns="urn:x"><order order="4"/><note/></div></s:all>',
        )
        known = {"namespaces": {"x": "urn:x"}}
        for xpath in "count(//order)", "//*[child::order]", "2 * div", "//note":
            self.assertIn("set namespaces: {x: 'urn:x'}", self.value(xpath, code=1))
        for xpath in "//x:div/order", "/all":
            self.assertIn("is in a namespace", self.value(xpath, code=1, **known))
        for xpath, text in [
            ("//x:order/@order div 2", "2"),
            ("//*[local-name() = 'order']/attribute::order", "4"),
            ("/s:all/note", "n"),
        ]:
            self.assertEqual(self.value(xpath, **known), text)
        nodes = {"path": "in.xml", "xpath": "//order"}
        tasks = [{"name": "say", "type": "log", "message": "one"}]
        self.task({"type": "foreach", "nodes": nodes, "as": "each", "tasks": tasks}, code=1)
        self.assertIn("<order> is in a namespace", self.log)

    def test_a_document_that_a_stylesheet_cannot_read(self):
        task = {"type": "xml", "path": "in.xml", "stylesheet": "s.xsl", "destination": "out.txt"}
        self.write("s.xsl", SHEET.replace("$p,", "document('rates.xml'),"))
        self.task(task, code=1)
        self.assertRegex(self.log, r"document\(\) cannot read \S*rates.xml")
        self.write("rates.xml", "<r>cut")
        self.task(task, code=1)
        self.assertFalse((self.folder / "out.txt").exists())
        self.write("rates.xml", "<r>rate</r>")
        self.task(task)
        self.assertEqual(self.read("out.txt"), "rate2")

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
        self.assertIn("give its prefixes in 'namespaces'", self.log)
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
