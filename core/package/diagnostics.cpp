#include "core/package/diagnostics.hpp"

#include <weir/kit/utf8.hpp>

#include "core/output/secrets.hpp"

namespace weir::core {

namespace {

// A line with a fault in it may have a secret that was never recognised as one.
bool may_hold_secret(const std::string& line) {
  const std::string lower = ascii_lower(line);
  const auto has = [&lower](std::string_view word) { return lower.contains(word); };
  return mask(line) != line || has("passw") || has("pasw") || has("pwd") || has("sensit") ||
         has("connection_string") || (has("://") && has("@"));
}

}  // namespace

Diagnostic diagnose(const Error& error, Place place) {
  Diagnostic diagnostic{true,
                        "weir",
                        place.line,
                        place.column,
                        "",
                        kit::printable(mask(error.message())),
                        kit::printable(mask(error.advice()))};
  if (error.where() != nullptr && error.where()->place.document != nullptr) place = error.where()->place;
  if (place.document == nullptr) return diagnostic;
  diagnostic.file = place.document->name;
  diagnostic.line = place.line;
  diagnostic.column = place.column;
  if (place.line >= 1 && static_cast<size_t>(place.line) <= place.document->lines.size()) {
    const std::string& line = place.document->lines[static_cast<size_t>(place.line - 1)];
    // The parser counts bytes, and people count characters.
    diagnostic.column =
        static_cast<int>(kit::count_characters(line.substr(0, static_cast<size_t>(place.column - 1)))) + 1;
    if (!place.document->may_hold_secrets && !may_hold_secret(line)) diagnostic.source_line = line;
  }
  return diagnostic;
}

void Diagnostics::add(Found found) {
  // The node may be gone by the time that this is printed.
  if (const weir_node* where = found.error.where()) {
    if (where->place.document != nullptr) found.place = where->place;
    found.error = Error("{}", found.error.message()).hint("{}", found.error.advice());
  }
  const std::scoped_lock lock(mutex_);
  errors_ += found.is_error ? 1 : 0;
  waiting_.push_back(std::move(found));
}

void Diagnostics::take_from(Diagnostics& other) {
  const std::scoped_lock lock(other.mutex_);
  for (Found& found : std::exchange(other.waiting_, {})) add(std::move(found));
}

void Diagnostics::flush() {
  constexpr size_t most_kept = 1000;
  const std::scoped_lock lock(mutex_);
  std::vector<Diagnostic> batch;
  for (const Found& found : std::exchange(waiting_, {}))
    batch.emplace_back(diagnose(found.error, found.place)).is_error = found.is_error;
  const auto position = [](const Diagnostic& d) { return std::tie(d.file, d.line, d.column); };
  std::ranges::stable_sort(
      batch, [&](const Diagnostic& a, const Diagnostic& b) { return position(a) < position(b); });
  const auto same = [&](const Diagnostic& a, const Diagnostic& b) {
    return position(a) == position(b) && a.message == b.message;
  };
  batch.erase(std::ranges::unique(batch, same).begin(), batch.end());
  for (const Diagnostic& diagnostic : batch) {
    log(diagnostic);
    if (listener) listener(diagnostic);
  }
  if (printed_.size() < most_kept) printed_.insert(printed_.end(), batch.begin(), batch.end());
}

size_t Diagnostics::error_count() const {
  const std::scoped_lock lock(mutex_);
  return errors_;
}

std::vector<Diagnostic> Diagnostics::all() const {
  const std::scoped_lock lock(mutex_);
  return printed_;
}

}  // namespace weir::core
