#include "layout.hpp"

#include <weir/kit/spelling.hpp>
#include <weir/kit/utf8.hpp>

#include <weir/kit/header.hpp>
#include "opening.hpp"
#include "probe.hpp"

namespace flat_file {

namespace {

namespace kit = weir::kit;
using weir::Error;

class LayoutFinder {
 public:
  LayoutFinder(Input& input, const LayoutRequest& request)
      : input_(input), request_(request), opening_(read_opening(input, request)) {
    if (request.knows_delimiter) {
      delimiters_ = {request.dialect.delimiter};
    } else if (!opening_.delimiter.empty()) {
      delimiters_ = {opening_.delimiter};
    }
    std::erase_if(delimiters_, [&](const std::string& tried) { return request.dialect.clashes_with(tried); });
    if (delimiters_.empty())
      throw fault("its sep= line names the quote or the escape").hint("set 'delimiter'");
  }

  Layout find() const {
    Layout layout = request_.dialect.is_fixed() ? with_widths()
                    : !request_.has_header      ? without_header()
                    : request_.columns.empty()  ? with_unknown_header()
                                                : with_known_header();
    layout.data = skip_lines(input_, layout.data, request_.lines_to_skip_after_header, opening_.newline);
    return layout;
  }

 private:
  template <class... Values>
  Error fault(std::string_view pattern, const Values&... values) const {
    return Error(pattern, values...).within(input_.path()).of_kind(WEIR_PROBLEM_DATA);
  }

  Probe probe_with(const std::string& delimiter, bool is_padded = false) const {
    Dialect dialect = request_.dialect;
    dialect.delimiter = delimiter;
    dialect.newline = opening_.newline;
    dialect.is_padded = is_padded;
    Probe probe(input_, opening_.table, dialect);
    if (probe.rows() == 0 && request_.has_header)
      throw fault("it is empty, with not even a header").hint("check that it has arrived whole");
    return probe;
  }

  Layout with_widths() const {
    Probe probe = probe_with("");
    Layout layout = layout_of(probe, kit::Header(request_.fixed_names));
    layout.field_count = request_.dialect.widths.size() + 1;
    if (!request_.has_header) return layout;
    // The first row may be data, so it is passed over only if it has the names.
    for (size_t nth = 0; nth < probe.rows(); ++nth) {
      if (!has_fixed_names(probe.fields(nth))) continue;
      return placed_below(probe, nth, layout);
    }
    throw fault("it has no header with the names in 'widths'")
        .hint("set header: false, and 'skip_rows' for any lines above the data");
  }

  // A name may be cut to its field.
  bool has_fixed_names(Names found) const {
    const std::vector<size_t>& widths = request_.dialect.widths;
    found.resize(request_.fixed_names.size());
    for (size_t i = 0; i < found.size(); ++i) {
      const std::string_view name = request_.fixed_names[i];
      const std::string_view cut = i < widths.size() ? kit::first_characters(name, widths[i]) : name;
      if (kit::loosened(found[i]) != kit::loosened(name) && kit::loosened(found[i]) != kit::loosened(cut))
        return false;
    }
    return true;
  }

  // The delimiter is the one that gives the most rows their fields; or else that cuts the most at all.
  Layout without_header() const {
    Layout best;
    std::pair<size_t, size_t> best_score;
    for (const std::string& delimiter : delimiters_) {
      Probe probe = probe_with(delimiter);
      Names names = request_.columns;
      for (size_t i = 0; request_.columns.empty() && probe.rows() > 0 && i < probe.field_count(0); ++i)
        names.push_back(weir::format("column_{}", i + 1));
      Layout layout = layout_of(probe, kit::Header(names));
      allow_trailing_delimiter(probe, 0, layout);
      const bool has_several = names.size() > 1;
      const bool counts = has_several || !request_.columns.empty();
      const std::pair score(counts ? probe.rows_with(0, layout.field_count, layout.named_fields) : 0,
                            has_several ? probe.rows() - probe.rows_with(0, 1, 1) : 0);
      if (score <= best_score && delimiter != delimiters_[0]) continue;
      best = layout;
      best_score = score;
    }
    return best;
  }

  // The header is the first row that has every column, so a title above it is no trouble.
  Layout with_known_header() const {
    struct Nearest {
      std::string delimiter;
      size_t nth = 0;
      Names names;
      Names missing;
    } nearest;
    for (const std::string& delimiter : delimiters_) {
      Probe probe = probe_with(delimiter);
      for (size_t nth = 0; nth < probe.rows(); ++nth) {
        kit::Header header(probe.fields(nth));
        Names absent = header.absent_among(request_.columns);
        if (absent.empty()) return below_header(probe, nth);
        if (nearest.missing.empty() || absent.size() < nearest.missing.size())
          nearest = {delimiter, nth, header.names(), std::move(absent)};
      }
    }
    const bool has_none = nearest.missing.size() == request_.columns.size();
    if (request_.allows_missing_columns && !has_none) {
      Probe probe = probe_with(nearest.delimiter);
      return below_header(probe, nearest.nth);
    }
    throw fault("its header has no column '{}'", weir::join(nearest.missing, "', '"))
        .hint("{}; {}", kit::suggest(nearest.missing[0], nearest.names, "columns"),
              has_none ? "if it has no header, set header: false; or set its 'delimiter' or 'encoding'"
                       : "to read NULLs, set on_missing_column: ignore");
  }

  // The probe that cuts the nth row into names, if any does.
  Probe* cutting(std::vector<Probe>& probes, size_t nth) const {
    std::vector<Probe*> found;
    for (Probe& probe : probes) {
      // A title fills only its first field.
      if (nth < probe.rows() && probe.filled(nth) > (probe.fields(nth)[0].empty() ? 0 : 1))
        found.push_back(&probe);
    }
    // A name may have a comma in it, but then the other rows have another number of them.
    if (found.size() > 1) std::erase_if(found, [nth](Probe* probe) { return !probe->sets_the_pattern(nth); });
    if (found.size() > 1) {
      throw fault("'{}' or '{}' could be its delimiter", found[0]->dialect().delimiter,
                  found[1]->dialect().delimiter)
          .hint("set 'delimiter'");
    }
    return found.empty() ? nullptr : found[0];
  }

  // The header is the first row, unless that can only be a title.
  Layout with_unknown_header() const {
    std::vector<Probe> probes;
    for (const std::string& delimiter : delimiters_) probes.push_back(probe_with(delimiter));
    Probe* first = cutting(probes, 0);
    // Whoever counts the lines to skip has said where the header is.
    if (request_.lines_to_skip) return below_header(first != nullptr ? *first : probes[0], 0);
    if (first != nullptr && first->sets_the_pattern(0)) {
      if (names_groups(*first)) throw could_be_title();
      return below_header(*first, 0);
    }
    for (size_t nth = 1; nth < Probe::most_rows; ++nth) {
      Probe* probe = cutting(probes, nth);
      if (probe == nullptr || !probe->sets_the_pattern(nth)) continue;
      if (has_title_above(*probe, nth, first != nullptr)) return below_header(*probe, nth);
      if (first != nullptr || request_.knows_delimiter || (nth > 1 && probe->rows() - nth < 2)) break;
      throw could_be_title();
    }
    return below_header(first != nullptr ? *first : probes[0], 0);
  }

  Error could_be_title() const {
    return fault("its first line could be a title, or its header")
        .hint("declare its 'columns', or set 'skip_rows' to the number of lines above the header");
  }

  // A title that has a delimiter in its text needs both signs of the header below it.
  static bool has_title_above(Probe& probe, size_t nth, bool has_delimiter) {
    const std::string title = probe.fields(0)[0];
    const bool is_comment = title.starts_with('#');
    const bool is_set_apart = is_comment || probe.follows_blank_line(nth);
    if (has_delimiter)
      return is_set_apart && probe.reads_as_header(nth) && probe.filled(0) < probe.filled(nth);
    const bool reads_as_title = is_comment || probe.field_count(0) > 1 || title.contains(' ');
    return (reads_as_title ? 1 : 0) + (is_set_apart ? 1 : 0) + (probe.reads_as_header(nth) ? 1 : 0) >= 2;
  }

  // Whether the first row has gaps, above a row that reads as the header, as merged cells leave them.
  static bool names_groups(Probe& probe) {
    return probe.rows() > 1 && probe.filled(0) < probe.filled(1) && probe.reads_as_header(1);
  }

  Layout below_header(Probe& probe, size_t nth) const {
    if (probe.is_padded(nth)) probe = probe_with(probe.dialect().delimiter, true);
    if (nth >= probe.rows()) throw could_be_title();
    Layout layout = layout_of(probe, kit::Header(probe.fields(nth)));
    layout.field_count = probe.field_count(nth);
    allow_trailing_delimiter(probe, nth + 1, layout);
    return placed_below(probe, nth, layout);
  }

  Layout placed_below(Probe& probe, size_t nth, Layout layout) const {
    for (size_t above = 0; above < nth; ++above) {
      if (probe.filled(above) < probe.filled(nth)) continue;
      throw fault("line {} looks like data, but is above the header on line {}", probe.line_of(above),
                  probe.line_of(nth))
          .hint("put the header first, or set 'skip_rows'");
    }
    layout.data = probe.place_below(nth);
    layout.lines_above_header = nth;
    return layout;
  }

  Layout layout_of(const Probe& probe, kit::Header header) const {
    const Names& names = header.names();
    Layout layout;
    layout.dialect = probe.dialect();
    layout.data = opening_.table;
    layout.named_fields = layout.field_count = names.size();
    layout.columns = request_.columns.empty() ? names : request_.columns;
    std::vector<bool> is_read(names.size());
    for (const std::string& column : layout.columns) {
      if (!kit::is_utf8(column))
        throw fault("the name {} is not UTF-8", kit::in_quotes(column)).hint("set the file's 'encoding'");
      const std::vector<size_t> positions = header.positions_of(column, layout.columns);
      if (positions.size() > 1)
        throw fault("its header has '{}' more than once", column).hint("give each column a name of its own");
      layout.fields.push_back(positions.empty() ? Layout::absent : positions[0]);
      if (!positions.empty()) is_read[positions[0]] = true;
    }
    for (size_t i = 0; i < names.size(); ++i) {
      if (!is_read[i] && !layout.dialect.is_fixed()) layout.new_columns.push_back(kit::printable(names[i]));
    }
    return layout;
  }

  // Some programs end the rows with a delimiter and not the header, or the other way round. It counts
  // only if most of the first rows agree: one row with an extra field may have a comma in its text.
  static void allow_trailing_delimiter(Probe& probe, size_t first, Layout& layout) {
    const size_t named = layout.named_fields;
    const size_t sample = probe.rows() - first;
    const size_t ended = probe.rows_with(first, named + 1, named);
    if (2 * probe.rows_with(first, named, named) > sample) layout.field_count = named;
    if (2 * ended > sample && ended >= 2) layout.field_count = named + 1;
  }

  Input& input_;
  const LayoutRequest& request_;
  Opening opening_;
  Names delimiters_{",", ";", "\t", "|"};
};

}  // namespace

Layout find_layout(Input& input, const LayoutRequest& request) { return LayoutFinder(input, request).find(); }

}  // namespace flat_file
