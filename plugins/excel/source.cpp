#include <weir/kit/header.hpp>
#include <weir/kit/text_source.hpp>
#include <weir/kit/utf8.hpp>

#include "cells.hpp"
#include "destination.hpp"

namespace excel {
namespace {

namespace kit = weir::kit;
using weir::Error;
using Names = std::vector<std::string>;

constexpr size_t unread = SIZE_MAX;

// What the pieces of one sheet share.
struct Sheet {
  Sheet(const std::string& path, const Range& cells, weir::Schema columns, char mark)
      : book(path), range(cells), schema(std::move(columns)), decimal_mark(mark) {}

  Workbook book;
  Range range;  // of the rows below the header, once that is found
  weir::Schema schema;
  char decimal_mark;
  std::vector<size_t> column_at = std::vector<size_t>(most_columns + 2, unread);
};

// Calls `use(row, number)` for each row, until it returns false.
template <class Use>
void each_row(std::string& run, uint32_t number, Use use) {
  for (const pugi::xml_document rows = parse_run(run); const pugi::xml_node row : rows) {
    if (row.type() == pugi::node_element && !use(row, number = row.attribute("r").as_uint(number + 1)))
      return;
  }
}

struct Piece : kit::FilePiece {
  std::shared_ptr<const Sheet> sheet;
  std::string run;
  uint32_t row_before = 0;
  bool is_last = false;

  void read(kit::TextRows& rows) override {
    std::vector<kit::Cell> cells(sheet->schema.size());
    std::string scratch;
    bool ends_in_totals = false;
    each_row(run, row_before, [&](pugi::xml_node row, uint32_t number) {
      if (number < sheet->range.first.row || number > sheet->range.last.row) return true;
      std::fill(cells.begin(), cells.end(), kit::TextRows::null);
      bool has_values = false;
      bool has_label = false;
      bool has_sum = false;
      each_cell(row, sheet->range, [&](const Cell& cell) {
        const size_t column = sheet->column_at[cell.column];
        if (column == unread) return;
        const weir::Type type = sheet->schema[column].type;
        const auto [kind, words] = text_of(cell, sheet->book, type.id == WEIR_FLOAT64, scratch);
        if (kind == CellText::blank) return;
        has_label = has_label || (!has_values && kind == CellText::text && kit::is_word_for_totals(words));
        has_sum = has_sum || sums_rows_above(cell, number);
        has_values = true;
        if (kind == CellText::fault)
          return rows.refuse(column, weir::format("cell {} {}", Address{cell.column, number}, words));
        cells[column] =
            kind == CellText::number ? rows.keep_number(words, sheet->decimal_mark) : rows.keep(words);
      });
      if (!has_values) return true;
      if (has_sum) refuse_totals(rows, rows.size());
      ends_in_totals = has_label;
      rows.add(cells, number);
      return true;
    });
    if (is_last && ends_in_totals) refuse_totals(rows, rows.size() - 1);
  }

  // As in SUM(C2:C9) in C10, and not a running total, which takes in its own row.
  static bool sums_rows_above(const Cell& cell, uint32_t row) {
    const std::string_view formula = cell.formula.child_value();
    if (!formula.starts_with("SUM(") && !formula.starts_with("SUBTOTAL(")) return false;
    const size_t start = formula.rfind(':') + 1;
    const Address last =
        Address::parse(formula.substr(start, formula.size() - start - 1)).value_or(Address());
    return last.column == cell.column && last.row < row;
  }

  void refuse_totals(kit::TextRows& rows, size_t row) const {
    if (!sheet->range.has_last_row)
      rows.problems.push_back(
          {row, kit::TextRows::whole_row,
           "it looks like the totals of other rows; give 'range' a last row, to read it or leave it out"});
  }
};

class Cutter : public kit::PieceCutter {
 public:
  Cutter(const weir::Context& context, std::shared_ptr<Sheet> sheet, const weir::Located<std::string>& name,
         bool has_header, size_t size)
      : context_(context), sheet_(std::move(sheet)), runs_(sheet_->book.rows_of(name)), size_(size) {
    if (has_header) {
      find_header();
      return;
    }
    if (sheet_->range.first.column + sheet_->schema.size() - 1 > sheet_->range.last.column)
      throw Error("'range' is narrower than its {} columns", sheet_->schema.size()).hint("widen it");
    for (size_t i = 0; i < sheet_->schema.size(); ++i) sheet_->column_at[sheet_->range.first.column + i] = i;
  }

  std::unique_ptr<kit::FilePiece> next() override {
    sheet_->book.read_strings(SIZE_MAX, context_);
    return held_ ? std::move(held_) : cut();
  }

 private:
  std::unique_ptr<Piece> cut() {
    if (runs_.has_ended()) return nullptr;
    auto piece = std::make_unique<Piece>();
    piece->sheet = sheet_;
    piece->run = runs_.next(size_);
    piece->is_last = runs_.has_ended();
    piece->row_before = last_row_;
    count_rows(piece->run);
    return piece;
  }

  // A row need not have a number, so they are counted back to the last that has.
  void count_rows(std::string_view run) {
    uint32_t count = 0;
    for (size_t at = run.size();
         at > 0 && (at = run.rfind(runs_.opening(), at - 1)) != std::string_view::npos; ++count) {
      const std::string_view tag = run.substr(at, run.find('>', at) - at);
      if (const size_t number = tag.find(" r="); number != std::string_view::npos) {
        last_row_ = static_cast<uint32_t>(std::strtoul(&tag[number + 4], nullptr, 10));
        break;
      }
    }
    last_row_ += count;
  }

  // The first row that has every column's name. What is above it is a title.
  void find_header() {
    constexpr size_t most_title_rows = 100;
    const Names wanted = weir::names_of(sheet_->schema);
    Names fewest_absent = wanted;
    Names nearest;
    size_t tried = 0;
    while (!fewest_absent.empty() && tried <= most_title_rows && (held_ = cut())) {
      context_.stop_if_cancelled();
      std::string run = held_->run;
      each_row(run, held_->row_before, [&](pugi::xml_node row, uint32_t number) {
        const Names names =
            number < sheet_->range.first.row || number > sheet_->range.last.row ? Names() : texts_in(row);
        if (names.empty()) return true;
        kit::Header header(names);
        if (const Names absent = header.absent_among(wanted);
            nearest.empty() || absent.size() < fewest_absent.size()) {
          fewest_absent = absent;
          nearest = names;
        }
        if (fewest_absent.empty()) take_header(header, number);
        return !fewest_absent.empty() && ++tried <= most_title_rows;
      });
    }
    if (fewest_absent.empty()) return;
    std::erase(nearest, "");
    if (nearest.empty()) throw Error("its sheet is empty").hint("check 'sheet' and 'range'");
    for (std::string& name : nearest) name = kit::printable(name);
    throw Error("its header has no column '{}'", weir::join(fewest_absent, "', '"))
        .hint("{}", kit::suggest(fewest_absent[0], nearest, "columns"));
  }

  // From column A on.
  Names texts_in(pugi::xml_node row) const {
    Names texts;
    std::string scratch;
    each_cell(row, sheet_->range, [&](const Cell& cell) {
      if (const std::optional<size_t> index = cell.string_index())
        sheet_->book.read_strings(*index + 1, context_);
      texts.resize(cell.column);
      texts.back() = weir::trim(text_of(cell, sheet_->book, false, scratch).words);
    });
    return texts;
  }

  void take_header(kit::Header& header, uint32_t row) const {
    const Names wanted = weir::names_of(sheet_->schema);
    for (size_t i = 0; i < wanted.size(); ++i) {
      const std::vector<size_t> found = header.positions_of(wanted[i], wanted);
      size_t& column = sheet_->column_at[found[0] + 1];
      if (found.size() > 1 || column != unread)
        throw Error("row {}: more than one column could be '{}'", row, wanted[i])
            .hint("leave the other out with 'range'");
      column = i;
    }
    sheet_->range.first.row = row + 1;
  }

  weir::Context context_;
  std::shared_ptr<Sheet> sheet_;
  ElementRuns runs_;
  size_t size_;
  uint32_t last_row_ = 0;
  std::unique_ptr<Piece> held_;  // the one with the header
};

class Source : public kit::TextSource {
 public:
  static void describe(weir::Spec<Source>& spec) {
    spec.type("excel_source").summary("Reads a sheet of an .xlsx workbook.");
    describe_source(spec);
    spec.field("sheet", &Source::sheet_).doc("Its name. By default, the first that is not hidden.");
    spec.field("range", &Source::range_).doc("The cells to read, with the header: B3:F100, B3:F or B3.");
    spec.field("header", &Source::has_header_)
        .fallback("true")
        .doc("If false, 'columns' are the range's, in order.");
  }

  void check(weir::Context& /*context*/) const { std::ignore = Range(range_); }

  void validate(weir::Context& context) {
    TextSource::validate(context);
    try {
      start(context, kit::File(files().at(0), kit::File::Mode::read));
    } catch (Error& error) {
      throw error.within(files().at(0)).of_kind(WEIR_PROBLEM_DATA);
    }
  }

 private:
  std::unique_ptr<kit::PieceCutter> start(const weir::Context& context, const kit::File& file) override {
    return std::make_unique<Cutter>(
        context, std::make_shared<Sheet>(file.path(), Range(range_), columns(), decimal_mark()), sheet_,
        has_header_, piece_size());
  }
  std::string_view place_label() const override { return ", row "; }

  weir::Located<std::string> sheet_;
  weir::Located<std::string> range_;
  bool has_header_ = true;
};

}  // namespace
}  // namespace excel

WEIR_PLUGIN("excel", WEIR_VERSION, excel::Source, weir::Group<excel::declare_destination>)
