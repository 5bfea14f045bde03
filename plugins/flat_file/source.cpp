#include <weir/files.hpp>
#include <weir/kit/file_selection.hpp>
#include <weir/kit/spelling.hpp>
#include <weir/resource.hpp>

#include "destination.hpp"
#include "file_settings.hpp"
#include "row_reader.hpp"
#include "totals_watch.hpp"

#include <atomic>

namespace flat_file {
namespace {

namespace kit = weir::kit;
using weir::Error;

size_t line_count(const weir::Located<int64_t>& setting) {
  if (setting.value < 0)
    throw Error("'{}' cannot be negative", setting.node.key())
        .at(setting.node)
        .hint("give a number of lines");
  return static_cast<size_t>(setting.value);
}

class Source : public weir::Component, public kit::ErrorPolicy, public FileSettings, public FormatSettings {
 public:
  static void describe(weir::Spec<Source>& spec) {
    spec.type("flat_file_source").summary("Reads delimited or fixed-width text.").no_side_effects();
    spec.field("path", &Source::paths_)
        .required()
        .doc("A file, a list of files, or a pattern with * ? and [ ] in its name.");
    spec.field("columns", &Source::columns_)
        .doc(
            "NAME: TYPE, matched to the header by name, or with no header every field in order. "
            "Left out, every column is read, as a string.");
    describe_file(spec,
                  "Any text, `tab` or `space`. Left out, the header shows which of , ; | and tab it is.");
    describe_values(spec);
    describe_rows(spec);
    describe_errors(spec);
  }

  void ports(weir::Ports& ports) override { add_error_output(ports.produces().output()); }

  void check(weir::Context& /*context*/) const { check_file_settings(); }

  void validate(weir::Context& context) {
    make_request();
    files_ = kit::require_files(context, paths_);
    for (const std::string& file : files_) bytes_in_all_ += kit::require_file(file).stamp.size;
    if (!files_.empty()) at_setting(paths_[0].node, [&] { open_file(files_[0]); });
  }

  std::vector<weir::Schema> bind(weir::Context& /*context*/) override {
    weir::Schema& fields = rules_.fields;
    for (const weir::Named<weir::Type>& column : columns_) fields.push_back({column.name, column.value});
    if (columns_.empty() && current_) {
      request_.columns = current_->layout.columns;
      for (const std::string& name : request_.columns) fields.push_back({name, WEIR_STRING});
    }
    if (fields.empty()) return {};
    formats_ = formats_for(fields);
    rules_.output = fields;
    rules_.adds_file = file_column_.node != nullptr;
    rules_.adds_line = line_column_.node != nullptr;
    if (rules_.adds_file)
      kit::add_column(rules_.output, {file_column_.value, WEIR_STRING}, file_column_.node);
    if (rules_.adds_line) kit::add_column(rules_.output, {line_column_.value, WEIR_INT64}, line_column_.node);
    return {rules_.output, RowReader::error_schema(fields, *this)};
  }

  void open(weir::Context& context) override {
    rules_.keeps_empty_rows = empty_rows_ == "keep";
    rules_.pads_short_rows = on_short_row_ == "pad";
    rules_.drops_extra_fields = on_long_row_ == "drop";
    rules_.joins_extra_fields = on_long_row_ == "join";
    rules_.trims = trims_;
    rules_.empty_is_null = empty_is_null_;
    if (current_) begin_file(context);
  }

  std::unique_ptr<weir::Worker> worker(weir::Context& context) override {
    return std::make_unique<Reader>(*this, context);
  }

  void finish(weir::Context& context) override {
    if (empty_rows_skipped_ > 0) context.count("empty rows skipped", empty_rows_skipped_);
    if (rows_padded_ > 0) context.count("short rows padded", rows_padded_);
    if (long_rows_ > 0)
      context.count(rules_.joins_extra_fields ? "long rows joined" : "long rows cut", long_rows_);
  }

 private:
  class Reader : public weir::Worker {
   public:
    Reader(Source& source, const weir::Context& context)
        : source_(source), context_(context), rows_(source.rules_, source, source.batch_rows()) {}

    bool claim() override { return (file_ = source_.read_next(context_, block_)) != nullptr; }
    void produce(weir::Emitter& emitter) override {
      const Tally tally = rows_.emit(block_, *file_, emitter);
      source_.empty_rows_skipped_ += tally.empty;
      source_.rows_padded_ += tally.padded;
      source_.long_rows_ += tally.long_rows;
    }

   private:
    Source& source_;
    weir::Context context_;
    std::shared_ptr<const OpenFile> file_;
    Block block_;
    RowReader rows_;
  };

  static void describe_values(weir::Spec<Source>& spec) {
    describe_formats(spec);
    spec.field("date_order", &Source::date_order_)
        .or_list()
        .choices("dmy mdy")
        .doc("Decides dates such as 03/04/2026. One value, or COLUMN: VALUE.");
    spec.field("null_values", &Source::null_values_)
        .or_list()
        .doc("Fields that are NULL, such as [NA, '\\N']; or COLUMN: VALUE.");
    spec.field("empty_is_null", &Source::empty_is_null_)
        .fallback("true")
        .doc("If false, an empty field in a string column is the empty string.");
    spec.field("trim", &Source::trims_)
        .fallback("false")
        .doc("Drops the spaces around text that is not quoted.");
    spec.field("file_column", &Source::file_column_)
        .fixed()
        .doc("Adds a column of this name, with the file's path.");
    spec.field("line_column", &Source::line_column_)
        .fixed()
        .doc("Adds a column of this name, with the number of the row's first line.");
  }

  static void describe_rows(weir::Spec<Source>& spec) {
    spec.field("skip_rows", &Source::skip_rows_).doc("Lines to pass over at the top, whatever they hold.");
    spec.field("skip_after_header", &Source::skip_after_header_).doc("Lines to pass over below the header.");
    spec.field("skip_footer", &Source::skip_footer_)
        .doc("Lines to leave out at the end, not counting blank ones.");
    spec.field("empty_rows", &Source::empty_rows_)
        .choices("skip keep")
        .fallback("skip")
        .doc("`keep` reads a row of empty fields as a row of NULLs.");
    spec.field("on_short_row", &Source::on_short_row_)
        .choices("error pad")
        .fallback("error")
        .doc("`pad` gives NULL for the fields that a row lacks.");
    spec.field("on_long_row", &Source::on_long_row_)
        .choices("error drop join")
        .fallback("error")
        .doc("`drop` leaves out a row's extra fields; `join` keeps them in its last, as they are written.");
    spec.field("on_new_column", &Source::on_new_column_)
        .choices("fail warn ignore")
        .doc(
            "For a column that is not read. By default `ignore` if 'columns' is given, and otherwise "
            "`fail`.");
    spec.field("on_missing_column", &Source::on_missing_column_)
        .choices("fail warn ignore")
        .fallback("fail")
        .doc("For a column that a file lacks. Unless it fails, the column is NULL.");
  }

  void make_request() {
    rules_.encoding = encoding();
    request_ = layout_request();
    if (skip_rows_.node) request_.lines_to_skip = line_count(skip_rows_);
    request_.lines_to_skip_after_header = line_count(skip_after_header_);
    request_.allows_missing_columns = on_missing_column_ != "fail";
    if (on_new_column_.empty()) on_new_column_ = columns_.empty() ? "fail" : "ignore";
    for (const weir::Located<int64_t>* skip : {&skip_rows_, &skip_after_header_, &skip_footer_}) {
      if (line_count(*skip) > 0 && request_.dialect.newline == 0)
        throw Error("with no line ending, there are no lines to skip").at(skip->node).hint("leave this out");
    }
    const Names& fixed = request_.fixed_names;
    for (const weir::Named<weir::Type>& column : columns_) {
      if (!fixed.empty() && std::count(fixed.begin(), fixed.end(), column.name) == 0) {
        throw Error("'widths' has no field '{}'", column.name)
            .at(column.node)
            .hint("{}", kit::suggest(column.name, fixed, "fields"));
      }
      request_.columns.push_back(column.name);
    }
    if (!request_.has_header && columns_.empty() && fixed.empty())
      throw Error("with no header, it needs 'columns'").hint("list every field, in order");
  }

  void open_file(const std::string& path) {
    input_ = std::make_unique<Input>(path, compression_for(path), rules_.encoding, line_count(skip_footer_));
    stamp_ = input_->file().status().stamp;
    current_ = std::make_shared<OpenFile>(OpenFile{path, find_layout(*input_, request_), {}});
    const Names& added = current_->layout.new_columns;
    if (!added.empty() && on_new_column_ == "fail") {
      throw Error("{}: it has the new column '{}'", path, weir::join(added, "', '"))
          .of_kind(WEIR_PROBLEM_DATA)
          .hint("declare the 'columns' to read, or set on_new_column to warn or ignore");
    }
  }

  void begin_file(const weir::Context& context) {
    const std::string& path = current_->path;
    const Layout& layout = current_->layout;
    next_ = layout.data;
    totals_ = {};
    current_->formats = formats_;
    for (ColumnFormat& format : current_->formats)
      format.text.point_may_group = layout.dialect.delimiter == ";";
    if (layout.lines_above_header > 0) context.count("title lines skipped", layout.lines_above_header);
    if (!layout.new_columns.empty() && on_new_column_ == "warn")
      context.warn("{}: the new column '{}' is not read", path, weir::join(layout.new_columns, "', '"));
    for (size_t i = 0; on_missing_column_ == "warn" && i < layout.fields.size(); ++i) {
      if (layout.fields[i] == Layout::absent)
        context.warn("{}: the column '{}' is missing, and is read as NULL", path, layout.columns[i]);
    }
    if (weir::in_transaction(context)) weir::Files(context).note_read(path, stamp_);
  }

  void refuse_totals() const {
    if (totals_.line() == 0 || skip_footer_.node) return;
    // In a column that is not a string, the word has made it a bad row already.
    for (size_t i = 0; i < formats_.size(); ++i) {
      if (current_->layout.fields[i] == 0 && formats_[i].type.id != WEIR_STRING) return;
    }
    throw Error("{}:{}: the last row could be data, or the totals of the others", current_->path,
                totals_.line())
        .of_kind(WEIR_PROBLEM_DATA)
        .hint("set skip_footer: 1 to leave it out, or skip_footer: 0 to read it");
  }

  // Fills the block, and returns its file; null after the last.
  std::shared_ptr<const OpenFile> read_next(const weir::Context& context, Block& block) {
    // Small enough that a block stays in the second-level cache until its rows are written.
    constexpr size_t bytes_for_each_row = 256;
    while (current_) {
      if (const size_t size = block.read(*input_, next_.offset, next_.line, batch_rows() * bytes_for_each_row,
                                         current_->layout.dialect)) {
        next_ = {next_.offset + size, next_.line + block.line_count()};
        totals_.add(block.text(), next_.line, current_->layout);
        context.progress(bytes_done_ + input_->file_offset(next_.offset), bytes_in_all_);
        return current_;
      }
      if (!kit::same_stamp(input_->file().status().stamp, stamp_))
        throw Error("'{}' changed while it was being read", current_->path)
            .hint("run again once it is complete");
      refuse_totals();
      bytes_done_ += stamp_.size;
      current_ = nullptr;
      input_ = nullptr;
      if (++file_index_ == files_.size()) break;
      open_file(files_[file_index_]);
      begin_file(context);
    }
    return nullptr;
  }

  std::vector<weir::Located<weir::Path>> paths_;
  std::vector<weir::Named<weir::Type>> columns_;
  bool empty_is_null_ = true;
  bool trims_ = false;
  weir::Located<std::string> file_column_;
  weir::Located<std::string> line_column_;
  weir::Located<int64_t> skip_rows_;
  weir::Located<int64_t> skip_after_header_;
  weir::Located<int64_t> skip_footer_;
  std::string empty_rows_;
  std::string on_short_row_;
  std::string on_long_row_;
  std::string on_new_column_;
  std::string on_missing_column_;

  LayoutRequest request_;
  RowRules rules_;
  std::vector<ColumnFormat> formats_;
  std::vector<std::string> files_;
  uint64_t bytes_in_all_ = 0;
  std::atomic<uint64_t> empty_rows_skipped_ = 0;
  std::atomic<uint64_t> rows_padded_ = 0;
  std::atomic<uint64_t> long_rows_ = 0;

  // Where the next block starts. Only `claim` moves it on.
  std::unique_ptr<Input> input_;
  weir_file_stamp stamp_{};
  std::shared_ptr<OpenFile> current_;
  size_t file_index_ = 0;
  Place next_;
  TotalsWatch totals_;
  uint64_t bytes_done_ = 0;  // of the files before this one
};

}  // namespace
}  // namespace flat_file

WEIR_PLUGIN("flat_file", WEIR_VERSION, flat_file::Source, weir::Group<flat_file::declare_destination>)
