// Regular expressions, with RE2: no pattern can take more than linear time to match.
#include <re2/re2.h>
#include <weir/kit/functions.hpp>
#include <weir/kit/utf8.hpp>

namespace {

namespace kit = weir::kit;
using kit::Call;

using Groups = std::vector<re2::StringPiece>;

std::string_view text_of(re2::StringPiece piece) { return {piece.data(), piece.size()}; }

class Pattern {
 public:
  explicit Pattern(std::string_view source) : regex_({source.data(), source.size()}, RE2::Quiet) {
    if (!regex_.ok()) {
      throw weir::Error("{} is not a pattern: {}", kit::in_quotes(source), kit::printable(regex_.error()))
          .hint("the syntax is RE2's, without lookaround or backreferences; double each backslash");
    }
  }

  size_t group_count() const { return static_cast<size_t>(regex_.NumberOfCapturingGroups()); }
  std::optional<size_t> group_named(std::string_view name) const {
    const auto found = regex_.NamedCapturingGroups().find(std::string(name));
    if (found == regex_.NamedCapturingGroups().end()) return std::nullopt;
    return found->second;
  }
  // Fills as many groups as there is room for; the fewer, the faster.
  bool find(std::string_view text, size_t start, Groups& groups) const {
    return regex_.Match({text.data(), text.size()}, start, text.size(), RE2::UNANCHORED, groups.data(),
                        static_cast<int>(groups.size()));
  }

 private:
  RE2 regex_;
};

// \C matches one byte, which may be part of a character.
void set_text(Call& call, size_t row, std::string_view text) {
  if (!call.text(1, row).contains("\\C") || kit::is_utf8(text)) return call.out.set_bytes(row, text);
  call.fail(row, "the pattern splits a character");
}

void match(Call& call) {
  Groups none;
  call.each_row([&](size_t row) {
    if (const auto* pattern = call.compiled<Pattern>(call.text(1, row), row))
      call.out.set_bool(row, pattern->find(call.text(0, row), 0, none));
  });
}

constexpr std::string_view no_such_group = "the pattern has no group {}";

void extract(Call& call) {
  Groups groups;
  call.each_row([&](size_t row) {
    const auto* pattern = call.compiled<Pattern>(call.text(1, row), row);
    if (pattern == nullptr) return;
    const size_t wanted = call.width() > 2 ? static_cast<size_t>(call.integer(2, row))
                                           : std::min<size_t>(pattern->group_count(), 1);
    if (wanted > pattern->group_count()) return call.fail(row, no_such_group, call.integer(2, row));
    groups.resize(wanted + 1);
    if (!pattern->find(call.text(0, row), 0, groups) || groups[wanted].data() == nullptr)
      return call.out.set_null(row);
    set_text(call, row, text_of(groups[wanted]));
  });
}

void bind_extract(weir::CallSite& site) {
  const auto source = kit::literal_text(site, 1);
  if (!source) return;
  const size_t count = Pattern(*source).group_count();
  if (site.literals.size() < 3 || !site.literals[2] || site.literals[2]->is_null()) return;
  // A literal is never negative, so its bytes read alike at any width.
  if (const auto wanted = site.literals[2]->as<uint64_t>(); wanted > count)
    throw weir::Error(no_such_group, wanted);
}

// Text in which $1, ${1}, ${name} and \1 stand for groups, and $$ for a dollar.
class Replacement {
 public:
  Replacement(std::string_view source, const Pattern& pattern) : pieces_(1) {
    const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
    while (!source.empty()) {
      const char next = source.size() > 1 ? source[1] : ' ';
      const size_t close = source.starts_with("${") ? source.find('}') : std::string_view::npos;
      if (close != std::string_view::npos) {
        const std::string_view name = source.substr(2, close - 2);
        add_group(name, name.size() == 1 && is_digit(name[0]) ? name[0] - '0' : pattern.group_named(name),
                  pattern);
        source.remove_prefix(close + 1);
      } else if ((source[0] == '$' || source[0] == '\\') && is_digit(next)) {
        add_group(source.substr(1, 1), next - '0', pattern);
        source.remove_prefix(2);
      } else {
        pieces_.back().text += source[0];
        source.remove_prefix(source.starts_with("$$") ? 2 : 1);
      }
    }
  }

  size_t groups_needed() const { return highest_ + 1; }
  // Stops early once the result is too long to keep.
  void append_to(std::string& result, const Groups& groups, size_t limit) const {
    for (const Piece& piece : pieces_) {
      result += piece.text;
      if (piece.group && result.size() <= limit) result += text_of(groups[*piece.group]);
    }
  }

 private:
  void add_group(std::string_view name, std::optional<size_t> group, const Pattern& pattern) {
    if (!group || *group > pattern.group_count())
      throw weir::Error(no_such_group, kit::in_quotes(name)).hint("write $$ for a dollar");
    highest_ = std::max(highest_, *group);
    pieces_.back().group = group;
    pieces_.emplace_back();
  }

  struct Piece {
    std::string text;
    std::optional<size_t> group;  // follows the text
  };
  std::vector<Piece> pieces_;
  size_t highest_ = 0;
};

// A pattern and its replacement, which are compiled and kept together.
struct Substitution {
  // The byte between them is in no UTF-8.
  static constexpr char divider = '\xFF';

  explicit Substitution(std::string_view both)
      : Substitution(both.substr(0, both.find(divider)), both.substr(both.find(divider) + 1)) {}
  Substitution(std::string_view source, std::string_view with)
      : pattern(source), replacement(with, pattern) {}

  Pattern pattern;
  Replacement replacement;
};

void replace(Call& call) {
  Groups groups;
  std::string both;
  std::string result;
  call.each_row([&](size_t row) {
    both.assign(call.text(1, row)).append(1, Substitution::divider).append(call.text(2, row));
    const auto* substitution = call.compiled<Substitution>(both, row);
    if (substitution == nullptr) return;
    const std::string_view text = call.text(0, row);
    groups.resize(substitution->replacement.groups_needed());
    result.clear();
    size_t copied = 0;
    for (size_t start = 0; start <= text.size() && substitution->pattern.find(text, start, groups);) {
      const auto found = static_cast<size_t>(groups[0].data() - text.data());
      result += text.substr(copied, found - copied);
      substitution->replacement.append_to(result, groups, std::max(text.size(), kit::longest_result));
      start = copied = found + groups[0].size();
      if (!call.has_room(row, result.size() + text.size() - copied)) return;
      if (groups[0].empty())
        start += std::max<size_t>(kit::first_characters(text.substr(start), 1).size(), 1);
    }
    set_text(call, row, result.append(text.substr(copied)));
  });
}

void bind_replace(weir::CallSite& site) {
  if (const auto source = kit::literal_text(site, 1))
    std::ignore = Substitution(*source, kit::literal_text(site, 2).value_or(""));
}

constexpr kit::FunctionEntry entries[] = {
    {"REGEX_MATCH(text, pattern): whether the pattern matches anywhere in it.", "ss", WEIR_BOOL, match,
     kit::check_literal<Pattern, 1>},
    {"REGEX_EXTRACT(text, pattern [, group]): that group of the first match, or NULL. "
     "By default the first group, or the whole match if there is none.",
     "ss|i", WEIR_STRING, extract, bind_extract},
    {"REGEX_REPLACE(text, pattern, replacement): with every match replaced. $1 and ${name} stand for groups.",
     "sss", WEIR_STRING, replace, bind_replace},
};

}  // namespace

WEIR_PLUGIN("regex", WEIR_VERSION, kit::FunctionTable<entries>)
