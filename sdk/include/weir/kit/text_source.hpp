// The base of a source that finds each value in a file as text. It converts them, and deals with bad rows.
#pragma once

#include <weir/kit/os.hpp>
#include <weir/kit/parse.hpp>
#include <weir/kit/row_errors.hpp>
#include <weir/kit/text_destination.hpp>

namespace weir::kit {

// So that one that never ends cannot take all memory.
inline constexpr size_t most_record_bytes = size_t{64} << 20;

class TextRows {
 public:
  static constexpr size_t whole_row = SIZE_MAX;
  static constexpr Cell null{0, Cell::null};
  struct Problem {
    size_t row;
    size_t column;
    std::string message;
  };

  explicit TextRows(size_t width) : columns(width) {}

  Cell keep(std::string_view value) {
    const Cell cell{static_cast<uint32_t>(block.text().size()), static_cast<uint32_t>(value.size())};
    block.add(value);
    return cell;
  }
  // A number in which a point comes before the decimals, whatever the package says of those in text.
  Cell keep_number(std::string_view value, char decimal_mark);
  // `place` is its line, or its row in a sheet.
  void add(std::span<const Cell> cells, uint64_t place) {
    for (size_t i = 0; i < cells.size(); ++i) columns[i].push_back(cells[i]);
    places.push_back(place);
  }
  // Of the row that is added next.
  void refuse(size_t column, std::string message) {
    problems.push_back({size(), column, std::move(message)});
  }
  size_t size() const { return places.size(); }
  void clear();

  TextBuffer block;
  std::vector<std::vector<Cell>> columns;
  std::vector<uint64_t> places;
  std::vector<Problem> problems;
};

// Some whole records of a file. Many are read at once.
class FilePiece : public Object {
 public:
  virtual void read(TextRows& rows) = 0;
};

class PieceCutter : public Object {
 public:
  // Null at the end.
  virtual std::unique_ptr<FilePiece> next() = 0;
};

class TextSource : public Component, public ErrorPolicy {
 public:
  template <class T>
  static void describe_source(Spec<T>& spec) {
    spec.no_side_effects();
    spec.field("path", &TextSource::paths_)
        .required()
        .doc("A file, a list of files, or a pattern with * ? and [ ] in its name.");
    spec.field("columns", &TextSource::declared_).required().doc("NAME: TYPE, for each column to read.");
    spec.field("date_order", &TextSource::date_order_)
        .choices("dmy mdy")
        .doc("Decides dates in text, such as 03/04/2026.");
    spec.field("decimal_mark", &TextSource::decimal_mark_)
        .choices(". ,")
        .doc("Decides numbers in text, such as 1,234.");
    spec.field("file_column", &TextSource::file_column_)
        .fixed()
        .doc("Adds a column of this name, with the file's path.");
    describe_errors(spec);
  }

  void validate(Context& context);

  void ports(Ports& ports) override { add_error_output(ports.produces().output()); }
  std::vector<Schema> bind(Context& context) override;
  std::unique_ptr<Worker> worker(Context& context) override;

 protected:
  // The file outlasts the cutter. An error is given the file's name.
  virtual std::unique_ptr<PieceCutter> start(const Context& context, const File& file) = 0;
  // What comes between a file's name and a place in it.
  virtual std::string_view place_label() const { return ":"; }

  Schema columns() const;
  char decimal_mark() const { return decimal_mark_.empty() ? '\0' : decimal_mark_[0]; }
  const std::vector<std::string>& files() const { return files_; }
  // About how many bytes a piece should have.
  size_t piece_size() const { return std::max<size_t>(batch_rows(), 1) * 256; }

 private:
  class Reader;
  std::unique_ptr<FilePiece> next_piece(const Context& context);

  std::vector<Located<Path>> paths_;
  std::vector<Named<Type>> declared_;
  std::string date_order_;
  std::string decimal_mark_;
  Located<std::string> file_column_;

  std::vector<std::string> files_;
  size_t files_done_ = 0;
  File file_;
  weir_file_stamp stamp_{};
  std::unique_ptr<PieceCutter> cutter_;
};

}  // namespace weir::kit
