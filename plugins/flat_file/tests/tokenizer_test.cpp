#include "tokenizer.hpp"

#include <gtest/gtest.h>

#include <random>

namespace flat_file {
namespace {

struct Found {
  std::vector<uint32_t> separators{UINT32_MAX};
  std::vector<uint32_t> row_ends{0};
  std::vector<uint32_t> stray;
};

// The same rules, a character at a time.
Found by_definition(const std::string& text, Marks marks) {
  enum class State : uint8_t { start, plain, quoted, closed };
  State state = State::start;
  Found found;
  for (uint32_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (state == State::quoted) {
      if (c == marks.quote) state = State::closed;
    } else if (c == ',' || c == '\n') {
      if (c == '\n') found.row_ends.push_back(static_cast<uint32_t>(found.separators.size()));
      found.separators.push_back(i);
      state = State::start;
    } else if (c == ' ' && marks.is_padded && i > 0 && text[i - 1] == ',') {
      state = State::start;
    } else if (marks.has_quote && c == marks.quote && state != State::plain) {
      state = State::quoted;
    } else {
      if (state == State::closed && (text + "x")[(text + "x").find_first_not_of('\r', i)] != '\n')
        found.stray.push_back(i);
      state = State::plain;
    }
  }
  return found;
}

void check(const Tokenizer& each, const std::string& text, Marks marks) {
  Found expected = by_definition(text, marks);
  const std::string padded = text + std::string(32, '"') + std::string(32, '\n');
  const std::string_view view(padded.data(), text.size());

  std::vector<Word> words(view.size() / 64 + 1);
  const WholeRows whole = each.find_whole_rows(view, marks, words.data());
  ASSERT_EQ(whole.size, expected.separators[expected.row_ends.back()] + 1);
  ASSERT_EQ(whole.lines, std::count(text.begin(), text.begin() + static_cast<ptrdiff_t>(whole.size), '\n'));

  // What follows the whole rows is left for the next block.
  expected.separators.resize(expected.row_ends.back() + 1);
  std::erase_if(expected.stray, [&whole](uint32_t offset) { return offset >= whole.size; });
  Found found{std::vector<uint32_t>(text.size() + 128), std::vector<uint32_t>(text.size() + 2), {}};
  Tokens tokens{found.separators.data(), found.row_ends.data(), 0, {}};
  each.tokenize(view.substr(0, whole.size), words.data(), tokens);
  found.separators.resize(expected.separators.size());
  found.row_ends.resize(tokens.rows + 1);
  ASSERT_EQ(found.separators, expected.separators);
  ASSERT_EQ(found.row_ends, expected.row_ends);
  ASSERT_EQ(tokens.stray, expected.stray);
}

TEST(Tokenizer, FollowsItsDefinitionWithEveryInstructionSet) {
  for (const Tokenizer& each : tokenizers()) {
    std::mt19937 random(1);
    for (int i = 0; i < 3000; ++i) {
      const std::string alphabet =
          std::string(", \n\"'\r") + std::string(random() % 20, i % 5 == 0 ? ',' : 'a');
      std::string text(random() % 300, ' ');
      for (char& c : text) c = alphabet[random() % alphabet.size()];
      ASSERT_NO_FATAL_FAILURE(check(
          each, text, {.is_padded = i % 2 == 0, .has_quote = i % 7 != 0, .quote = i % 3 == 0 ? '\'' : '"'}))
          << &each - tokenizers().data() << ": " << text;
    }
  }
}

}  // namespace
}  // namespace flat_file
