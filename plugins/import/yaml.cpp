#include "yaml.hpp"

namespace ssis {

namespace {

constexpr size_t line_width = 110;

bool is_control(char letter) { return static_cast<uint8_t>(letter) < ' ' || letter == '\x7f'; }

// YAML takes some of these for line breaks, and the last for a new document.
bool needs_escapes(std::string_view text, std::string_view allowed) {
  return std::ranges::any_of(
             text, [&](char letter) { return is_control(letter) && !has(allowed, {&letter, 1}); }) ||
         has(text, "\u0085") || has(text, "\u2028") || has(text, "\u2029") || has(text, "\uFEFF");
}

std::string scalar(const std::string& text, bool is_inside) {
  if (needs_escapes(text, "")) {
    std::string escaped;
    constexpr std::string_view digits = "0123456789ABCDEF";
    for (const char letter : replaced(replaced(text, "\\", "\\\\"), "\"", "\\\""))
      escaped += is_control(letter)
                     ? std::string{'\\', 'x', digits[static_cast<uint8_t>(letter) >> 4], digits[letter & 15]}
                     : std::string{letter};
    return '"' + replaced(replaced(replaced(escaped, "\\x0A", "\\n"), "\\x09", "\\t"), "\u0085", "\\N") + '"';
  }
  const bool is_plain = !text.empty() && !has("-?:,[]{}#&*!|>'\"%@` ~", text.substr(0, 1)) &&
                        !text.ends_with(' ') && !text.ends_with(':') && !has(text, ": ") &&
                        !has(text, " #") && !same_name(text, "null") && text != "<<" &&
                        !(is_inside && text.find_first_of(",[]{}?:") != std::string::npos);
  const bool is_negative =
      text.size() > 1 && text[0] == '-' && text.find_first_not_of("0123456789.", 1) == std::string::npos;
  if (is_plain || is_negative) return text;
  return text.find_first_of("\"\\") == std::string::npos ? '"' + text + '"'
                                                         : "'" + replaced(text, "'", "''") + "'";
}

bool suits_block(const std::string& text) {
  return has(text, "\n") && !needs_escapes(text, "\n\t") && !has(" \t\n", text.substr(0, 1)) &&
         !has(" \t\n", text.substr(text.size() - 1));
}

void write_comment(std::string& out, const std::string& comment, size_t indent) {
  if (comment.empty()) return;
  for (std::string line : weir::split(comment, '\n')) {
    std::ranges::replace_if(line, is_control, ' ');
    out += std::string(indent, ' ') + std::string(weir::trim("# " + line)) + '\n';
  }
}

}  // namespace

Yaml::Yaml(const Texts& texts) : shape_(Shape::list), entries_(texts.begin(), texts.end()) {}

Yaml Yaml::of_names(const std::vector<std::pair<std::string, std::string>>& pairs) {
  const bool renames = std::ranges::any_of(pairs, [](const auto& pair) { return pair.first != pair.second; });
  Yaml names;
  for (const auto& [name, old_name] : pairs) (renames ? names[name] : names.push()) = old_name;
  return names;
}

Yaml& Yaml::operator[](const std::string& key) {
  shape_ = Shape::map;
  const auto found = std::ranges::find(keys_, key);
  if (found != keys_.end()) return *std::next(entries_.begin(), found - keys_.begin());
  keys_.push_back(key);
  return entries_.emplace_back();
}

Yaml& Yaml::push(Yaml entry) {
  shape_ = Shape::list;
  return entries_.emplace_back(std::move(entry));
}

void Yaml::merge(const Yaml& other) {
  auto entry = other.entries_.begin();
  for (const std::string& key : other.keys_) {
    if (entry->is_set()) (*this)[key] = *entry;
    ++entry;
  }
}

bool Yaml::is_set() const {
  if (shape_ != Shape::map) return shape_ != Shape::nothing;
  return std::ranges::any_of(entries_, [](const Yaml& entry) { return entry.is_set(); });
}

std::optional<std::string> Yaml::on_one_line(bool is_inside) const {
  if (shape_ == Shape::scalar)
    return suits_block(text_) ? std::nullopt : std::optional(scalar(text_, is_inside));
  Texts parts;
  size_t count = 0;
  for (const Yaml& entry : entries_) {
    const size_t i = count++;
    if (!entry.is_set()) continue;
    const std::optional<std::string> part = entry.entries_.empty() ? entry.on_one_line(true) : std::nullopt;
    if (!part || !entry.comment.empty()) return std::nullopt;
    parts.push_back(shape_ == Shape::map ? scalar(keys_[i], true) + ": " + *part : *part);
  }
  return shape_ == Shape::map ? '{' + weir::join(parts) + '}' : '[' + weir::join(parts) + ']';
}

// It follows a key or a dash.
void Yaml::write(std::string& out, size_t indent) const {
  const std::optional<std::string> line = on_one_line(false);
  if (line && (entries_.empty() || out.size() - out.rfind('\n') + line->size() <= line_width)) {
    out += ' ' + *line + '\n';
  } else if (shape_ == Shape::scalar) {
    out += " |-\n";
    for (const std::string& part : weir::split(text_, '\n'))
      out += std::string(part.empty() ? 0 : indent, ' ') + part + '\n';
  } else if (line && shape_ == Shape::list && entries_.size() > 6) {
    out += '\n' + std::string(indent, ' ') + '[';
    for (const Yaml& entry : entries_) {
      const std::string text = scalar(entry.text_, true) + (&entry == &entries_.back() ? "]\n" : ",");
      if (&entry != &entries_.front())
        out += out.size() - out.rfind('\n') + text.size() > line_width ? '\n' + std::string(indent + 1, ' ')
                                                                       : " ";
      out += text;
    }
  } else {
    const bool continues_line = out.ends_with('-');
    out += continues_line ? " " : "\n";
    write_entries(out, indent, continues_line);
  }
}

void Yaml::write_entries(std::string& out, size_t indent, bool continues_line) const {
  size_t count = 0;
  for (const Yaml& entry : entries_) {
    const size_t i = count++;
    if (!entry.is_set()) continue;
    if (!std::exchange(continues_line, false)) {
      write_comment(out, entry.comment, indent);
      out.append(indent, ' ');
    }
    out += shape_ == Shape::map ? scalar(keys_[i], false) + ':' : "-";
    entry.write(out, indent + 2);
  }
}

std::string Yaml::document() const {
  std::string out;
  write_comment(out, comment, 0);
  write_entries(out, 0, false);
  return out;
}

}  // namespace ssis
