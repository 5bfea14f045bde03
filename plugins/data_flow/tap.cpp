#include "tap.hpp"

#include <weir/kit/print.hpp>

#include <deque>
#include <filesystem>

namespace data_flow {

namespace kit = weir::kit;

namespace {

// With its doubled quotes undone, the text holds each value whole.
bool may_have_secret(const weir::Context& context, std::string_view csv) {
  std::string text;
  text.reserve(csv.size());
  for (size_t quote = csv.find('"'); quote != std::string_view::npos; quote = csv.find('"')) {
    text += csv.substr(0, quote + 1);
    csv.remove_prefix(quote + (csv.substr(quote).starts_with("\"\"") ? 2 : 1));
  }
  text += csv;
  return context.mask(text) != text;
}

// Value by value, since quoting would hide a secret, and a mask could break the quoting.
weir::Column without_secrets(const weir::Context& context, const weir::Column& column,
                             std::deque<kit::ColumnBuilder>& builders) {
  kit::print_column(column, builders.emplace_back());
  const weir::Column texts = builders.back().finish();
  std::string all;
  for (size_t row = 0; row < texts.size(); ++row)
    all.append(texts.is_null(row) ? "" : texts.text(row)) += '\n';
  if (context.mask(all) == all) return column;
  kit::ColumnBuilder& masked = builders.emplace_back();
  masked.reset(WEIR_STRING, texts.size());
  for (size_t row = 0; row < texts.size(); ++row)
    texts.is_null(row) ? masked.set_null(row) : masked.set_bytes(row, context.mask(texts.text(row)));
  return masked.finish();
}

}  // namespace

Tap::Tap(const weir::Context& context, const weir::TapInfo& request, weir::Schema columns)
    : request_(request),
      filter_(request.filter.empty() ? weir::Node() : weir::host::parse_expression(request.filter)),
      rows_left_(request.max_rows),
      columns_(std::move(columns)) {
  std::filesystem::create_directories(std::filesystem::path(request.file).parent_path());
  open_next_file(context);
}

weir::TapInfo Tap::state() {
  const std::scoped_lock lock(mutex_);
  weir::TapInfo now = request_;
  now.file = file_.path();
  now.rows = rows_;
  now.problem = problem_;
  return now;
}

void Tap::stop(const weir::Context& context, const std::string& problem) {
  rows_left_ = 0;
  context.warn("the tap on {} has stopped: {}", request_.output, problem);
  const std::scoped_lock lock(mutex_);
  problem_ = context.mask(problem);
}

template <class Step>
void Tap::attempt(const weir::Context& context, Step step) {
  try {
    const std::scoped_lock lock(mutex_);
    step();
  } catch (const weir::Error& error) {
    stop(context, error.message());
  }
}

void Tap::write_header() {
  encoder_.clear();
  encoder_.add_header(columns_);
  file_.write(encoder_.text());
}

void Tap::open_next_file(const weir::Context& context) {
  std::optional<kit::File> created;
  for (size_t number = 0; !created; ++number)
    created = kit::File::create_new(kit::numbered_name(request_.file, number));
  context.info("tapping {}:{} into '{}'", request_.task, request_.output, created->path());
  file_ = std::move(*created);
  file_has_rows_ = false;
  write_header();
}

void Tap::fit_file(const weir::Context& context, const weir::Schema& columns) {
  const auto same_name = [](const weir::Field& a, const weir::Field& b) { return a.name == b.name; };
  if (std::ranges::equal(columns, columns_, same_name)) return;
  columns_ = columns;
  // One header cannot serve passes with different columns.
  if (file_has_rows_) return open_next_file(context);
  file_.truncate(0);
  write_header();
}

void Tap::set_columns(const weir::Context& context, const weir::Schema& columns) {
  attempt(context, [&] {
    if (!file_has_rows_) fit_file(context, columns);
  });
}

void Tap::write(const weir::Context& context, const weir::Batch& batch) {
  attempt(context, [&] {
    const size_t rows = std::min<uint64_t>(batch.rows(), rows_left_);
    if (rows == 0) return;
    rows_left_ -= rows;
    fit_file(context, batch.schema());
    std::vector<weir::Column> columns;
    for (size_t i = 0; i < batch.width(); ++i) columns.push_back(batch[i]);
    encoder_.clear();
    bool is_suspect = false;
    // A few rows at a time, so that the copies stay in the cache.
    constexpr size_t step = 128;
    for (size_t first = 0; first < rows && !is_suspect; first += step) {
      const size_t checked = encoder_.text().size();
      encoder_.add(columns, first, std::min(first + step, rows));
      is_suspect = may_have_secret(context, encoder_.text().substr(checked));
    }
    if (is_suspect) {
      std::deque<kit::ColumnBuilder> builders;
      for (weir::Column& column : columns) column = without_secrets(context, column, builders);
      encoder_.clear();
      encoder_.add(columns, 0, rows);
    }
    file_has_rows_ = true;
    file_.write_whole(encoder_.text());
    rows_ += rows;
  });
}

}  // namespace data_flow
