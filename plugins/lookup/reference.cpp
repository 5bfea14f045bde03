#include "reference.hpp"

#include <weir/kit/row_errors.hpp>

namespace lookup {

using weir::Error;

namespace {

// With a range, a message needs the keys later on.
weir::Schema kept_columns(const Shape& shape) {
  const auto first = shape.columns.begin();
  return {first, shape.range ? shape.columns.end() : first + static_cast<ptrdiff_t>(shape.added_count)};
}

}  // namespace

Reference::Reference(const weir::Context& context, const Shape& shape)
    : shape_(shape),
      keys_(context, shape.columns, shape.key, shape.rule, kit::KeyEncoder::Use::equality),
      rows_(kept_columns(shape)),
      is_row_of_entry_(!shape.range) {
  for (size_t position = shape.columns.size() - 2; shape.range && bounds_.size() < 2; ++position)
    bounds_.emplace_back(context, shape.columns, kit::KeyColumns{{position, *shape.range}}, shape.rule,
                         kit::KeyEncoder::Use::equality);
}

void Reference::expect(const kit::Keys& keys, size_t row) {
  const uint32_t entry = index_.add(keys, row);
  spans_.resize(index_.size());
  is_expected_.resize(index_.size());
  is_row_of_entry_ = false;
  expected_.push_back(entry);
  is_expected_[entry] = true;
}

bool Reference::is_past(std::string_view point, const kit::Keys& ends, size_t row) const {
  return !ends.has_null(row) && (shape_.includes_end ? point > ends[row] : point >= ends[row]);
}

void Reference::add(const weir::Batch& rows) {
  const kit::Keys& keys = keys_.encode(rows);
  const bool has_range = static_cast<bool>(shape_.range);
  const kit::Keys* starts = has_range ? &bounds_[0].encode(rows) : nullptr;
  const kit::Keys* ends = has_range ? &bounds_[1].encode(rows) : nullptr;
  std::vector<uint32_t> entries;
  index_.find_all(keys, entries);
  for (size_t row = 0; row < rows.rows(); ++row) {
    if (keys.has_null(row) && !shape_.matches_nulls) continue;
    if (!expected_.empty() && (entries[row] == absent || !is_expected_[entries[row]])) continue;
    if (has_range && is_past((*starts)[row], *ends, row)) continue;
    const uint32_t entry = index_.add(keys, row);
    spans_.resize(index_.size());
    const auto number = static_cast<uint32_t>(rows_.count());
    if (has_range) {
      starts_.add((*starts)[row]);
      ends_.add((*ends)[row], ends->has_null(row));
      taken_.push_back({entry, number});
    } else if (spans_[entry].count == 0) {
      spans_[entry] = {number, 1};
    } else if (shape_.takes_first) {
      continue;
    } else {
      throw Error("{} has more than one row with {}", shape_.title, kit::describe_key(rows, row, shape_.key))
          .of_kind(WEIR_PROBLEM_DATA)
          .hint("make its keys unique, or set on_duplicate: first");
    }
    rows_.add(rows, row);
  }
}

void Reference::order_ranges() {
  std::ranges::stable_sort(taken_, [this](Taken a, Taken b) {
    return a.entry != b.entry ? a.entry < b.entry : starts_[a.row] < starts_[b.row];
  });
  for (const auto [entry, row] : std::exchange(taken_, {})) {
    Span& span = spans_[entry];
    if (span.count++ == 0) span.first = static_cast<uint32_t>(ordered_.size());
    span.overlaps = span.overlaps || (span.count > 1 && !is_past(starts_[row], ends_, ordered_.back()));
    if (span.overlaps && !shape_.takes_first) {
      kit::KeyColumns shown = shape_.key;
      for (const size_t from_end : {2, 1}) shown.push_back({shape_.columns.size() - from_end, {}});
      throw Error("{} has ranges that overlap: {}; and {}", shape_.title,
                  kit::describe_key(sealed_.value(), ordered_.back(), shown),
                  kit::describe_key(sealed_.value(), row, shown))
          .of_kind(WEIR_PROBLEM_DATA)
          .hint("correct them, or set on_duplicate: first");
    }
    ordered_.push_back(row);
  }
}

void Reference::seal() {
  sealed_ = rows_.batch();
  for (const uint32_t entry : std::exchange(expected_, {})) is_expected_[entry] = false;
  order_ranges();
}

void Reference::find_keys(const kit::Keys& keys, std::vector<uint32_t>& entries) const {
  index_.find_all(keys, entries);
}

bool Reference::has_rows(uint32_t entry) const { return entry != absent && spans_[entry].count > 0; }

uint32_t Reference::row_at(const Span& span, std::string_view point) const {
  const uint32_t* first = ordered_.data() + span.first;
  const uint32_t* end =
      std::partition_point(first, first + span.count, [&](uint32_t row) { return starts_[row] <= point; });
  uint32_t found = absent;
  for (const uint32_t* row = span.overlaps || end == first ? first : end - 1; row < end; ++row) {
    if (!is_past(point, ends_, *row)) found = std::min(found, *row);
  }
  return found;
}

void Reference::find_rows(const kit::Keys* points, std::vector<uint32_t>& entries) const {
  for (size_t row = 0; !is_row_of_entry_ && row < entries.size(); ++row) {
    uint32_t& entry = entries[row];
    if (!has_rows(entry) || (points != nullptr && points->has_null(row))) {
      entry = absent;
    } else {
      entry = points == nullptr ? spans_[entry].first : row_at(spans_[entry], (*points)[row]);
    }
  }
}

size_t Reference::memory() const {
  return index_.memory() + rows_.memory() + starts_.memory() + ends_.memory() + spans_.size() * sizeof(Span);
}

}  // namespace lookup
