#include <weir/files.hpp>
#include <weir/kit/file_selection.hpp>
#include <weir/kit/text_source.hpp>
#include <weir/resource.hpp>

namespace weir::kit {

Cell TextRows::keep_number(std::string_view value, char decimal_mark) {
  if (decimal_mark != ',') return keep(value);
  std::string respelled(value);
  std::ranges::replace(respelled, '.', ',');
  return keep(respelled);
}

void TextRows::clear() {
  block.clear();
  for (std::vector<Cell>& cells : columns) cells.clear();
  places.clear();
  problems.clear();
}

class TextSource::Reader : public Worker {
 public:
  Reader(TextSource& source, const Context& context)
      : source_(source),
        context_(context),
        schema_(source.columns()),
        rows_(schema_.size()),
        errors_(source),
        builders_(schema_.size()) {
    format_.decimal_mark = source.decimal_mark();
    format_.blank_is_null = true;
    if (!source.date_order_.empty())
      format_.date_order = source.date_order_ == "dmy" ? DateOrder::day_first : DateOrder::month_first;
    if (source.file_column_.node) schema_.push_back({source.file_column_.value, WEIR_STRING});
  }

  bool claim() override {
    piece_ = source_.next_piece(context_);
    if (piece_) path_ = source_.file_.path();
    return piece_ != nullptr;
  }

  void produce(Emitter& emitter) override {
    rows_.clear();
    try {
      piece_->read(rows_);
    } catch (Error& error) {
      throw error.within(path_).of_kind(WEIR_PROBLEM_DATA);
    }
    if (rows_.size() == 0) return;
    context_.add_rows(rows_.size());
    const Batch typed = convert();
    const auto place = [&](size_t row) {
      return format("{}{}{}", path_, source_.place_label(), rows_.places[row]);
    };
    if (!errors_.settle(rows_.size(), place)) return emitter.emit(0, typed.array());
    const std::span<const uint32_t> good = errors_.good_rows();
    if (!good.empty()) emitter.emit(0, picker_.pick(typed, good).batch(good.size()));
    emit_bad_rows(emitter);
  }

 private:
  Batch convert() {
    Faults faults;
    for (TextRows::Problem& problem : rows_.problems) {
      if (problem.column == TextRows::whole_row) {
        errors_.add_whole_row(problem.row, std::move(problem.message));
        continue;
      }
      faults.push_back({problem.row, WEIR_FAULT_ERROR, std::move(problem.message)});
      errors_.add(schema_[problem.column].name, faults);
    }
    list_.clear();
    for (size_t i = 0; i < builders_.size(); ++i) {
      parse_cells(rows_.block.text(), rows_.columns[i], schema_[i].type, format_, builders_[i], faults);
      errors_.add(schema_[i].name, faults);
      list_.add(builders_[i].finish());
    }
    if (source_.file_column_.node) list_.add(file_names(rows_.size()));
    return {schema_, list_.batch(rows_.size())};
  }

  Column file_names(size_t count) {
    const Value name = path_as_value(path_);
    names_.reset(WEIR_STRING, count);
    for (size_t row = 0; row < count; ++row) names_.set(row, name);
    return names_.finish();
  }

  void emit_bad_rows(Emitter& emitter) {
    const std::span<const uint32_t> bad = errors_.bad_rows();
    list_.clear();
    Faults none;
    for (size_t i = 0; i < builders_.size(); ++i) {
      std::vector<Cell> cells;
      for (const uint32_t row : bad) cells.push_back(rows_.columns[i][row]);
      parse_cells(rows_.block.text(), cells, WEIR_STRING, format_, builders_[i], none);
      list_.add(builders_[i].finish());
    }
    errors_.add_causes(list_);
    list_.add(file_names(bad.size()));
    places_.reset(WEIR_INT64, bad.size());
    for (size_t i = 0; i < bad.size(); ++i) places_.values<uint64_t>()[i] = rows_.places[bad[i]];
    list_.add(places_.finish());
    emitter.emit(1, list_.batch(bad.size()));
  }

  TextSource& source_;
  Context context_;
  Schema schema_;
  TextFormat format_;
  std::unique_ptr<FilePiece> piece_;
  std::string path_;
  TextRows rows_;
  RowErrors errors_;
  std::vector<ColumnBuilder> builders_;
  ColumnBuilder names_;
  ColumnBuilder places_;
  ColumnList list_;
  RowPicker picker_;
};

Schema TextSource::columns() const {
  Schema schema;
  for (const Named<Type>& column : declared_) schema.push_back({column.name, column.value});
  return schema;
}

void TextSource::validate(Context& context) { files_ = require_files(context, paths_); }

std::vector<Schema> TextSource::bind(Context& /*context*/) {
  Schema output = columns();
  if (output.empty()) return {};
  Schema texts = output;
  for (Field& field : texts) field.type = WEIR_STRING;
  if (file_column_.node) add_column(output, {file_column_.value, WEIR_STRING}, file_column_.node);
  return {output, error_schema(texts, {{"error_file", WEIR_STRING}, {"error_line", WEIR_INT64}})};
}

std::unique_ptr<Worker> TextSource::worker(Context& context) {
  return std::make_unique<Reader>(*this, context);
}

std::unique_ptr<FilePiece> TextSource::next_piece(const Context& context) {
  for (; files_done_ < files_.size(); ++files_done_) {
    const std::string& path = files_[files_done_];
    if (!cutter_) {
      file_ = File(path, File::Mode::read);
      stamp_ = file_.status().stamp;
      if (in_transaction(context)) Files(context).note_read(path, stamp_);
      context.progress(files_done_, files_.size());
    }
    try {
      if (!cutter_) cutter_ = start(context, file_);
      if (std::unique_ptr<FilePiece> piece = cutter_->next()) return piece;
    } catch (Error& error) {
      throw error.within(path).of_kind(WEIR_PROBLEM_DATA);
    }
    cutter_ = nullptr;
    if (!same_stamp(file_.status().stamp, stamp_))
      throw Error("'{}' changed while it was being read", path).hint("run again once it is complete");
  }
  return nullptr;
}

}  // namespace weir::kit
