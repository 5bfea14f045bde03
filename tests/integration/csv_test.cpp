// Flows over files of many blocks, whose results are known by construction.
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>
#include <weir/text.hpp>

#include "support/sandbox.hpp"

#include <filesystem>
#include <random>

namespace testing_weir {
namespace {

using testing::HasSubstr;
using weir::format;

std::string in_quotes(const std::string& text) {
  std::string field = "\"";
  for (const char c : text) field.append(c == '"' ? 2 : 1, c);
  return field + '"';
}

std::string as_field(const std::string& text) {
  return text.empty() || text.find_first_of(",\"\r\n") != std::string::npos ? in_quotes(text) : text;
}

std::string random_text(std::mt19937& random) {
  const std::vector<std::string> pieces{"a",    "word ", ",",    "\"", "\n",
                                        "\r\n", "é",     "特大", ";",  "a longer run of plain text"};
  std::string text;
  for (size_t count = random() % 500 == 0 ? 3000 : random() % 5; count > 0; --count)
    text += pieces[random() % pieces.size()];
  return text;
}

class Flow : public testing::Test {
 protected:
  void write_package(const std::string& components) {
    sandbox.write("package.yaml",
                  "weir: 1\nconnections: {db: {type: sqlite, path: a.db}}\ntasks:\n- name: flow\n  type: "
                  "data_flow\n  components:\n" +
                      components);
  }

  // No result may depend on either.
  template <class Check>
  void for_each_size_and_thread_count(Check check) {
    for (const auto& [batch_rows, threads] :
         {std::pair("1024", "1"), {"1024", "2"}, {"7", "5"}, {"1", "3"}}) {
      SCOPED_TRACE(format("batches of {} on {} threads", batch_rows, threads));
      sandbox.environment["WEIR_BATCH_ROWS"] = batch_rows;
      std::filesystem::remove_all(sandbox.path("out"));
      check(sandbox.weir({"run", "package.yaml", "--threads", threads}));
    }
  }

  void expect_file(const std::string& name, const std::string& expected) const {
    const std::string found = sandbox.read(name).value_or("");
    const auto at = static_cast<size_t>(std::ranges::mismatch(found, expected).in1 - found.begin());
    EXPECT_EQ(found.substr(at, 60), expected.substr(at, 60)) << name << " at byte " << at;
  }

  Sandbox sandbox;
};

// Any null_value, even the usual one, takes the general writer.
TEST_F(Flow, WritesAlikeTheQuickWayAndTheGeneralOne) {
  std::mt19937 random(5);
  std::string rows = "id,text,short,data,amount\n";
  for (int id = 0; id < 3000; ++id) {
    const auto maybe = [&random](const std::string& text) { return random() % 5 == 0 ? "" : as_field(text); };
    rows += format("{},{},{},{},{}\n", id, maybe(random_text(random)),
                   maybe(std::string(random() % 13, "ab,\""[id % 4])),
                   maybe(std::string(random() % 3 * 2, 'f')), maybe(format("{}.25", id)));
  }
  sandbox.write("in.csv", rows);
  for (const char* style :
       {"quote_all: true", "empty_is_null: true", "quote_all: true, empty_is_null: true",
        "quote: none, on_error: ignore", "quote: none, on_error: ignore, empty_is_null: true",
        "quote: none, on_error: ignore, decimal_mark: ',', encoding: latin-1"}) {
    SCOPED_TRACE(style);
    write_package(format(R"yaml(
  - {name: read, type: flat_file_source, path: in.csv,
     columns: {id: int32, text: string, short: string, data: bytes, amount: "decimal(6,2)"}}
  - {name: quick, type: flat_file_destination, path: out/quick.csv, {}}
  - {name: general, type: flat_file_destination, input: read, path: out/general.csv, null_value: "", {}})yaml",
                         style, style));
    for_each_size_and_thread_count([&](const Outcome& outcome) {
      ASSERT_EQ(outcome.exit_code, 0) << outcome.log;
      expect_file("out/quick.csv", sandbox.read("out/general.csv").value());
    });
  }
}

TEST_F(Flow, KeepsEveryRowInOrderAndNumbersTheBadOnes) {
  std::mt19937 random(1);
  std::string input = "id,amount,note\n";
  std::string good = "id,amount,note,shown\n";
  std::string bad = "id,error_line\n";
  size_t line = 2;
  for (int id = 1; id <= 30'000; ++id) {
    const std::string note = random_text(random);
    const bool is_null = random() % 7 == 0;
    const bool is_bad = random() % 50 == 0;
    const std::string amount = is_bad ? "n/a" : format("{}.{}", random() % 100'000, 10 + random() % 90);
    const std::string field = is_null ? "" : random() % 3 == 0 ? in_quotes(note) : as_field(note);
    const std::string row = format("{},{},{}{}", id, amount, field, random() % 2 == 0 ? "\n" : "\r\n");
    input += row;
    if (is_bad) bad += format("{},{}\n", id, line);
    if (!is_bad)
      good += format("{},{},{},{}\n", id, amount, is_null ? "" : as_field(note),
                     as_field(id % 2 == 0 ? "an even row, and so no note"
                              : is_null   ? "it has no note at all"
                                          : "#" + note));
    line += static_cast<size_t>(std::count(row.begin(), row.end(), '\n'));
  }
  sandbox.write("in.csv", input);
  write_package(R"yaml(
  - {name: read, type: flat_file_source, path: in.csv, on_error: redirect, columns: {id: int64, amount: "decimal(9,2)", note: string}}
  - {name: show, type: derived_column, columns: {shown: 'id % 2 == 0 ? "an even row, and so no note" : REPLACENULL("#" + note, "it has no note at all")'}}
  - {name: good, type: flat_file_destination, path: out/good.csv}
  - {name: bad, type: flat_file_destination, input: read.error, path: out/bad.csv, columns: [id, error_line]})yaml");
  for_each_size_and_thread_count([&](const Outcome& outcome) {
    ASSERT_EQ(outcome.exit_code, 0) << outcome.log;
    expect_file("out/good.csv", good);
    expect_file("out/bad.csv", bad);
  });
}

class NumberedRows : public Flow {
 protected:
  void SetUp() override {
    std::mt19937 random(2);
    for (size_t id = 1; id <= 20'000; ++id)
      rows.push_back(format("{},{},{}\n", id,
                            id % 5 == 0   ? ""
                            : id % 2 == 0 ? "true"
                                          : "false",
                            as_field(random_text(random))));
    sandbox.write("in.csv", header + weir::join(rows, ""));
  }

  const std::string header = "id,flag,note\n";
  const std::string source =
      "  - {name: read, type: flat_file_source, path: in.csv, columns: {id: int64, flag: bool, note: "
      "string}}";
  std::vector<std::string> rows;
};

TEST_F(NumberedRows, ThatSplitAndRejoinComeOutInputByInput) {
  write_package(source + R"(
  - {name: split, type: conditional_split, cases: {one: id % 3 == 1, two: id % 3 == 2}}
  - {name: all, type: union_all, inputs: [split.two, split.default, split.one]}
  - {name: write, type: flat_file_destination, path: out/all.csv})");
  std::string expected = header;
  for (const size_t first : {1U, 2U, 0U}) {
    for (size_t i = first; i < rows.size(); i += 3) expected += rows[i];
  }
  for_each_size_and_thread_count([&](const Outcome& outcome) {
    ASSERT_EQ(outcome.exit_code, 0) << outcome.log;
    expect_file("out/all.csv", expected);
  });
}

TEST_F(NumberedRows, CanBeLookedUpInThemselves) {
  write_package(source + R"(
  - {name: mirror, type: derived_column, columns: {other: 20001 - id}}
  - {name: find, type: lookup, reference: read, keys: {other: id}, add: {a: id, b: flag, c: note}}
  - {name: write, type: flat_file_destination, path: out/all.csv, columns: {id: a, flag: b, note: c}})");
  for_each_size_and_thread_count([&](const Outcome& outcome) {
    ASSERT_EQ(outcome.exit_code, 0) << outcome.log;
    expect_file("out/all.csv", header + weir::join({rows.rbegin(), rows.rend()}, ""));
  });
}

TEST_F(NumberedRows, ReachASerialComponentInOrderAndSurviveSqlite) {
  sandbox.query("a.db", "create table t (id integer, flag boolean, note text)");
  write_package(source + R"(
  - {name: check, type: in_order}
  - {name: write, type: db_destination, connection: db, table: t}
- name: back
  type: data_flow
  components:
  - {name: read, type: db_source, connection: db, table: t}
  - {name: write, type: flat_file_destination, path: out/all.csv}
- {name: clear, type: execute_sql, connection: db, sql: delete from t})");
  for_each_size_and_thread_count([&](const Outcome& outcome) {
    ASSERT_EQ(outcome.exit_code, 0) << outcome.log;
    expect_file("out/all.csv", header + weir::join(rows, ""));
  });
}

TEST_F(NumberedRows, AreAllTakenBackWhenALateOneIsRefused) {
  sandbox.query("a.db", "create table t (id integer check (id < 15000), flag, note)");
  write_package(source + R"(
  - {name: write, type: db_destination, connection: db, table: t}
  - {name: copy, type: flat_file_destination, input: read, path: out/all.csv})");
  for_each_size_and_thread_count([&](const Outcome& outcome) {
    EXPECT_EQ(outcome.exit_code, 1);
    EXPECT_THAT(outcome.log, HasSubstr("component 'write': row 15000, with id = 15000"));
    EXPECT_EQ(sandbox.query("a.db", "select count(*) from t"), "0");
    EXPECT_FALSE(sandbox.read("out"));
  });
}

TEST_F(Flow, RefusesARowPastTheLimit) {
  sandbox.write("in.csv", "a,b\n1,\"" + std::string(70 << 20, 'x'));
  write_package("  - {name: read, type: flat_file_source, path: in.csv}");
  const Outcome outcome = sandbox.weir({"run", "package.yaml"});
  EXPECT_EQ(outcome.exit_code, 1);
  EXPECT_THAT(outcome.log, HasSubstr("in.csv:2: the row is longer than 64 MiB"));
}

// The settings of a destination, and those that a source needs besides.
struct Dialect {
  std::string name;
  std::string settings;
  std::string file = "file.txt";
  std::string to_write{};
  std::string to_read{};
  bool has_line_breaks = true;
};

void PrintTo(const Dialect& dialect, std::ostream* out) { *out << dialect.name; }

class CsvDialect : public Flow, public testing::WithParamInterface<Dialect> {};

TEST_P(CsvDialect, ReadsBackAsItWasWritten) {
  const Dialect& dialect = GetParam();
  const std::vector<std::string> pieces{"a", "word", ",", "\"", "'",  "\\", "N", "|",
                                        "é", "特",   "þ", "§",  "\n", "\r", " "};
  std::mt19937 random(3);
  std::string rows = "id,day,first,amount,last\n";
  const auto text = [&] {
    // Fixed widths hold no line break, space at the end or empty string.
    const size_t choices = pieces.size() - (dialect.has_line_breaks ? 0 : 3);
    std::string value = dialect.has_line_breaks ? "" : "x";
    for (size_t count = random() % 5; count > 0; --count) value += pieces[random() % choices];
    return random() % 9 == 0 ? "" : as_field(value);
  };
  for (int id = 1; id <= 8000; ++id) {
    rows += format("{},2026-03-{},{},-{}.{},{}\n", id, 10 + random() % 20, text(), 1 + random() % 9999,
                   10 + random() % 90, text());
  }
  sandbox.write("in.csv", rows);
  const std::string columns =
      R"yaml(columns: {id: int32, day: date, first: string, amount: "decimal(6,2)", last: string})yaml";
  write_package(format(R"(
  - {name: read, type: flat_file_source, path: in.csv, {}}
  - {name: write, type: flat_file_destination, path: out/{}, {}{}}
- name: back
  type: data_flow
  delay_validation: true
  components:
  - {name: read, type: flat_file_source, path: out/{}, {}, {}{}}
  - {name: write, type: flat_file_destination, path: out/back.csv})",
                       columns, dialect.file, dialect.settings, dialect.to_write, dialect.file, columns,
                       dialect.settings, dialect.to_read));
  for_each_size_and_thread_count([&](const Outcome& outcome) {
    ASSERT_EQ(outcome.exit_code, 0) << outcome.log;
    expect_file("out/back.csv", rows);
  });
}

const std::string widths = "widths: {id: 4, day: 10, first: 17, amount: 8, last: ";

INSTANTIATE_TEST_SUITE_P(
    , CsvDialect,
    testing::Values(Dialect{"crlf", "line_ending: crlf"}, Dialect{"cr", "line_ending: cr, header: false"},
                    Dialect{"long_delimiter", "delimiter: '||'"}, Dialect{"space", "delimiter: space"},
                    Dialect{"hyphen", "delimiter: '-', quote: \"'\""},
                    Dialect{"wide_marks", "delimiter: §, quote: þ"},
                    Dialect{"backslash", "escape: \\ , line_ending: crlf", "file.txt", ", quote_all: true"},
                    Dialect{"no_quote", "delimiter: '|,', escape: \\ , quote: none", "file.txt",
                            ", null_value: \\N", ", null_values: \\N, empty_is_null: false"},
                    Dialect{"marker", "delimiter: tab", "file.txt", ", null_value: N", ", null_values: N"},
                    Dialect{"formats",
                            "date_format: d MMMM yyyy, number_format: '#,##0.00 €', decimal_mark: ','"},
                    Dialect{"utf16", "encoding: UTF-16, line_ending: crlf"},
                    Dialect{"utf32", "encoding: UTF-32BE", "file.txt", ", bom: true"},
                    Dialect{"gb18030", "encoding: GB18030"}, Dialect{"gzip", "header: true", "file.csv.GZ"},
                    Dialect{"zstd", "encoding: UTF-16LE", "file.csv.zst"},
                    Dialect{"fixed", widths + "17}, line_ending: crlf", "file.txt", "", "", false},
                    Dialect{"records", widths + "17}, line_ending: none", "file.txt", "", "", false},
                    Dialect{"ragged", widths + "rest}", "file.txt", "", "", false}),
    [](const auto& test) { return test.param.name; });

// Each is the name of the format's own program too.
class CsvArchive : public NumberedRows, public testing::WithParamInterface<std::string> {
 protected:
  void copy(const std::string& from, const std::string& to) {
    write_package(format(R"(
  - {name: read, type: flat_file_source, path: {}}
  - {name: write, type: flat_file_destination, path: {}})",
                         from, to));
  }

  const std::string extension = GetParam() == "gzip" ? ".gz" : ".zst";
};

TEST_P(CsvArchive, IsOneThatItsOwnProgramReadsAndIsTheSameOnAnyThreads) {
  copy("in.csv", "out/a" + extension);
  std::optional<std::string> first;
  for (const char* threads : {"1", "4"}) {
    std::filesystem::remove_all(sandbox.path("out"));
    ASSERT_EQ(sandbox.weir({"run", "package.yaml", "--threads", threads}).exit_code, 0);
    const Outcome unpacked = sandbox.run({GetParam(), "-dc", "out/a" + extension});
    EXPECT_EQ(unpacked.exit_code, 0) << unpacked.log;
    EXPECT_TRUE(unpacked.out == sandbox.read("in.csv"));
    if (!first) first = sandbox.read("out/a" + extension);
    EXPECT_TRUE(first == sandbox.read("out/a" + extension));
  }
}

TEST_P(CsvArchive, MayHaveSeveralPartsButNoneThatIsCutOffOrDamaged) {
  sandbox.write("more.csv", "0,,\n");
  const std::string packed = sandbox.run({GetParam(), "-c", "in.csv"}).out;
  sandbox.write("a" + extension, packed + sandbox.run({GetParam(), "-c", "more.csv"}).out);
  copy("a" + extension, "out/all.csv");
  for_each_size_and_thread_count([&](const Outcome& outcome) {
    ASSERT_EQ(outcome.exit_code, 0) << outcome.log;
    expect_file("out/all.csv", header + weir::join(rows, "") + "0,,\n");
  });

  std::filesystem::remove_all(sandbox.path("out"));
  const auto expect_refusal = [&](const std::string& bytes, const std::string& reason) {
    sandbox.write("a" + extension, bytes);
    const Outcome outcome = sandbox.weir({"run", "package.yaml"});
    EXPECT_NE(outcome.exit_code, 0);
    EXPECT_THAT(outcome.log, HasSubstr(reason));
    EXPECT_FALSE(sandbox.read("out/all.csv"));
  };
  for (const size_t size : {size_t{0}, size_t{5}, packed.size() / 2, packed.size() - 1})
    expect_refusal(packed.substr(0, size), "archive is cut off");
  expect_refusal(packed.substr(0, packed.size() - 4) + "oops", "it is not a sound");
  expect_refusal(header, "it is not a sound");
}

INSTANTIATE_TEST_SUITE_P(, CsvArchive, testing::Values("gzip", "zstd"),
                         [](const auto& test) { return test.param; });

class CsvFile : public Flow {};

TEST_F(CsvFile, LosesOnlyItsFooterWhereverBlocksEnd) {
  std::string rows = "id\n";
  for (int id = 0; id < 60'000; ++id) rows += format("{}\n", id);
  sandbox.write("in.csv", rows + std::string(200'000, 'x') + "\n\n\"Total\n");
  write_package(R"(
  - {name: read, type: flat_file_source, path: in.csv, skip_footer: 2}
  - {name: write, type: flat_file_destination, path: out/all.csv})");
  for_each_size_and_thread_count([&](const Outcome& outcome) {
    ASSERT_EQ(outcome.exit_code, 0) << outcome.log;
    expect_file("out/all.csv", rows);
  });
}

TEST_F(CsvFile, ReadsTheSameInAGermanLocale) {
  std::filesystem::create_directories(sandbox.path("locales"));
  const Outcome made = sandbox.run({"localedef", "-i", "de_DE", "-f", "ISO-8859-1", "locales/de_DE"});
  ASSERT_EQ(made.exit_code, 0) << made.log;
  sandbox.environment["LOCPATH"] = sandbox.path("locales");
  sandbox.environment["LC_ALL"] = "de_DE";
  ASSERT_EQ(sandbox.run({"locale", "decimal_point"}).out, ",\n");
  sandbox.write("in.csv", "a,b,c,d\n1.234,\"1,234.5\",2 Oct 2026,é\n");
  write_package(R"yaml(
  - {name: read, type: flat_file_source, path: in.csv, columns: {a: float64, b: "decimal(6,2)", c: date, d: string}}
  - {name: write, type: flat_file_destination, path: out.csv, date_format: d MMM yyyy})yaml");
  ASSERT_EQ(sandbox.weir({"run", "package.yaml"}).exit_code, 0);
  expect_file("out.csv", "a,b,c,d\n1.234,1234.50,2 Oct 2026,é\n");
}

TEST_F(CsvFile, IsReadWithNothingLostByWhatInferPrints) {
  // Each column's usual value, its last one, and the type that holds both.
  const std::vector<std::array<std::string, 3>> columns{
      {"420", "00420", "string"},
      {"1", "-9223372036854775808", "int64"},
      {"1", "9223372036854775808", "decimal(38,0)"},
      {"1", std::string(39, '9'), "string"},
      {"1.500", "12345678901234567.125", "decimal(38,3)"},
      {"0.5", "1.5e-20", "float64"},
      {"0.12345678901234567891", "1.5e-20", "string"},
      {"12", "12E3", "string"},
      {"2026-03-02", "2025-04-31", "string"},
      {"2026-03-02 10:00:00", "2026-03-02 10:00:00.1234567", "timestamp(7)"},
      {"2026-03-02 10:00:00", "2026-03-02 10:00:00Z", "string"},
      {"10:00:00", "", "time"},
      {"1", "192.168.100.200", "string"},
      {"6f9619ff-8b86-d011-b42d-00c04fc964ff", "", "uuid"}};
  std::array<std::vector<std::string>, 3> lines;
  std::string declared = "columns:\n";
  for (const auto& [usual, last, type] : columns) {
    lines[0].push_back(format("c{}", lines[0].size()));
    lines[1].push_back(usual);
    lines[2].push_back(last);
    declared += format("  {}: {}\n", lines[0].back(), type);
  }
  std::string rows = weir::join(lines[0], ",") + "\n";
  for (int i = 0; i < 5000; ++i) rows += weir::join(lines[1], ",") + "\n";
  sandbox.write("in.csv", rows += weir::join(lines[2], ",") + "\n");

  const Outcome inferred = sandbox.weir({"infer", "in.csv"});
  EXPECT_EQ(inferred.out, declared);
  write_package("  - name: read\n    type: flat_file_source\n    path: in.csv\n    " +
                weir::join(weir::split(inferred.out, '\n'), "\n    ") +
                "\n  - {name: write, type: flat_file_destination, path: out.csv}");
  ASSERT_EQ(sandbox.weir({"run", "package.yaml"}).exit_code, 0);
  expect_file("out.csv", rows);
}

class Outside : public Flow {};

// The files are not ours, so `./dev test outside` runs this only where they are.
TEST_F(Outside, CsvSpectrumReadsAsItsJsonSays) {
  const char* given = std::getenv("WEIR_CSV_SPECTRUM");
  if (given == nullptr) GTEST_SKIP() << "WEIR_CSV_SPECTRUM is not set";
  const std::filesystem::path folder = std::filesystem::absolute(given);
  write_package(R"(
  - {name: read, type: flat_file_source, path: in.csv}
  - {name: write, type: flat_file_destination, path: out.csv, header: false, if_exists: overwrite})");
  size_t files = 0;
  for (const auto& entry : std::filesystem::directory_iterator(folder / "csvs")) {
    SCOPED_TRACE(entry.path());
    sandbox.write("in.csv", read_file(entry.path()));
    std::string expected;
    for (const auto& row : nlohmann::ordered_json::parse(
             read_file(folder / "json" / (entry.path().stem().string() + ".json")))) {
      std::vector<std::string> fields;
      for (const auto& value : row) fields.push_back(as_field(value));
      expected += weir::join(fields, ",") + "\n";
    }
    ASSERT_EQ(sandbox.weir({"run", "package.yaml"}).exit_code, 0);
    expect_file("out.csv", expected);
    ++files;
  }
  EXPECT_GT(files, 0);
}

}  // namespace
}  // namespace testing_weir
