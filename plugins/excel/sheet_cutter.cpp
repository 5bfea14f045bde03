#include "sheet_cutter.hpp"

#include <weir/kit/header.hpp>
#include <weir/kit/utf8.hpp>

namespace excel {

namespace {

namespace kit = weir::kit;
using weir::Error;
using Names = std::vector<std::string>;

class Cutter : public kit::PieceCutter {
 public:
  Cutter(const weir::Context& context, std::shared_ptr<Sheet> sheet, ElementRuns runs, size_t size)
      : context_(context), sheet_(std::move(sheet)), runs_(std::move(runs)), size_(size) {
    if (sheet_->has_header) {
      find_header();
      return;
    }
    if (sheet_->range.first.column + sheet_->schema.size() - 1 > sheet_->range.last.column)
      throw Error("'range' is narrower than its {} columns", sheet_->schema.size()).hint("widen it");
    for (size_t i = 0; i < sheet_->schema.size(); ++i) sheet_->column_at[sheet_->range.first.column + i] = i;
    search([&](const Names& texts, uint32_t /*row*/) {
      nearest_ = texts;
      return false;
    });
  }

  // With no header, whether it has anything at all.
  bool has_some_column() const { return !nearest_.empty() && absent_.size() < sheet_->schema.size(); }

  void require_header() {
    if (absent_.empty()) return;
    std::erase(nearest_, "");
    if (nearest_.empty()) throw Error("its sheet is empty").hint("check 'sheet' and 'range'");
    for (std::string& name : nearest_) name = kit::printable(name);
    throw Error("its header has no column '{}'", weir::join(absent_, "', '"))
        .hint("{}", kit::suggest(absent_[0], nearest_, "columns"));
  }

  std::unique_ptr<kit::FilePiece> next() override {
    sheet_->book->read_strings(SIZE_MAX, context_);
    std::unique_ptr<SheetPiece> piece = held_ ? std::move(held_) : cut();
    if (!piece) return nullptr;
    piece->is_below_break = is_below_break_;
    is_below_break_ = !runs_.has_ended() && piece->ends_below_break();
    return piece;
  }

 private:
  std::unique_ptr<SheetPiece> cut() {
    if (runs_.has_ended()) return nullptr;
    auto piece = std::make_unique<SheetPiece>(context_, sheet_);
    piece->run = runs_.next(size_);
    piece->last_row_offset = std::min(piece->run.rfind(runs_.opening()), piece->run.size());
    piece->row_before = last_row_;
    count_rows(piece->run);
    piece->last_row = last_row_;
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

  // Calls `goes_on(texts, row)` for each row that has any, and holds the piece in which it stops.
  template <class Use>
  void search(Use goes_on) {
    for (bool has_stopped = false; !has_stopped && (held_ = cut());) {
      context_.stop_if_cancelled();
      std::string run = held_->run;
      each_row(run, held_->row_before, [&](pugi::xml_node row, uint32_t number) {
        if (!sheet_->range.has_row(number)) return true;
        const Names texts = texts_in(row);
        has_stopped = (!texts.empty() || is_row_of_nulls(row)) && !goes_on(texts, number);
        return !has_stopped;
      });
    }
  }

  // The first row that has every column's name. What is above it is a title.
  void find_header() {
    constexpr size_t most_title_rows = 100;
    const Names wanted = weir::names_of(sheet_->schema);
    absent_ = wanted;
    size_t tried = 0;
    search([&](const Names& names, uint32_t row) {
      kit::Header header(names);
      if (const Names absent = header.absent_among(wanted);
          nearest_.empty() || absent.size() < absent_.size()) {
        absent_ = absent;
        nearest_ = names;
      }
      if (absent_.empty()) take_header(header, row);
      return !absent_.empty() && ++tried <= most_title_rows;
    });
  }

  // From column A on.
  Names texts_in(pugi::xml_node row) const {
    Names texts;
    std::string scratch;
    each_cell(row, sheet_->range, [&](const Cell& cell) {
      if (!sheet_->range.has_column(cell.column)) return;
      if (const std::optional<size_t> index = cell.string_index())
        sheet_->book->read_strings(*index + 1, context_);
      texts.resize(cell.column);
      texts.back() = weir::trim(text_of(cell, *sheet_->book, WEIR_STRING, scratch).words);
    });
    return texts;
  }

  void take_header(kit::Header& header, uint32_t row) const {
    const Names wanted = weir::names_of(sheet_->schema);
    for (size_t i = 0; i < wanted.size(); ++i) {
      const std::vector<size_t> found = header.positions_of(wanted[i], wanted);
      size_t& column = sheet_->column_at[found[0] + 1];
      if (found.size() > 1 || column != Sheet::unread)
        throw Error("row {}: more than one column could be '{}'", row, wanted[i])
            .hint("leave the other out with 'range'");
      column = i;
    }
    sheet_->range.first.row = row + 1;
    sheet_->width = nearest_.size() - static_cast<size_t>(std::count(nearest_.begin(), nearest_.end(), ""));
  }

  weir::Context context_;
  std::shared_ptr<Sheet> sheet_;
  ElementRuns runs_;
  size_t size_;
  uint32_t last_row_ = 0;
  bool is_below_break_ = false;
  std::unique_ptr<SheetPiece> held_;  // the one with the header, or the first row
  Names nearest_;                     // the row that is most like the header
  Names absent_;                      // the columns that it lacks
};

}  // namespace

std::unique_ptr<kit::PieceCutter> cut_sheet(const weir::Context& context, const SheetSettings& settings,
                                            const weir::Located<std::string>& name, size_t piece_size) {
  const auto book = std::make_shared<Workbook>(settings.path);
  const auto open = [&](const Workbook::Sheet& sheet) {
    return std::make_unique<Cutter>(context, std::make_shared<Sheet>(book, settings), book->rows_of(sheet),
                                    piece_size);
  };
  std::unique_ptr<Cutter> chosen = name.node ? open(book->sheet_named(name)) : nullptr;
  Names later;
  for (const Workbook::Sheet& sheet : book->sheets()) {
    if (name.node || (chosen && chosen->has_some_column() && later.empty())) break;
    if (sheet.is_hidden) continue;
    std::unique_ptr<Cutter> cutter = open(sheet);
    if (chosen && !cutter->has_some_column()) continue;
    if (chosen) later.push_back(kit::printable(sheet.name));
    chosen = std::move(cutter);
  }
  if (!chosen) throw Error("all its sheets are hidden").hint("name one in 'sheet'");
  if (later.size() > 1)
    throw Error("its first sheet has none of the columns, and they could be on '{}'",
                weir::join(later, "' or '"))
        .hint("name one in 'sheet'");
  if (!later.empty()) context.info("{}: the columns are on sheet '{}'", settings.path, later[0]);
  chosen->require_header();
  return chosen;
}

}  // namespace excel
