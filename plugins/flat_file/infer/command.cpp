#include <weir/engine.hpp>
#include <weir/kit/command_line.hpp>

#include "probe.hpp"
#include "report.hpp"

#include <iostream>

namespace flat_file {
namespace {

namespace kit = weir::kit;
using weir::Error;

// Each is the source's setting of the same name.
struct Options {
  std::string path;
  std::optional<std::string> delimiter, quote, escape, encoding, compression;
  std::optional<uint32_t> skip_rows, skip_after_header, skip_footer;
  bool lacks_header = false;
  std::string decimal_mark;
  std::string date_order;

  Survey read() const {
    LayoutRequest request;
    if (quote) request.dialect.set_quote(*quote);
    if (escape) request.dialect.set_escape(*escape);
    if (delimiter) request.dialect.set_delimiter(*delimiter);
    request.knows_delimiter = delimiter.has_value();
    request.has_header = !lacks_header;
    request.lines_to_skip = skip_rows;
    request.lines_to_skip_after_header = skip_after_header.value_or(0);
    kit::TextFormat known{.decimal_mark = decimal_mark[0]};
    if (!date_order.empty())
      known.date_order = date_order == "dmy" ? kit::DateOrder::day_first : kit::DateOrder::month_first;
    const Encoding declared(encoding.value_or("UTF-8"));
    Input input(path, compression_of(compression.value_or("auto"), path), declared, skip_footer.value_or(0));
    return survey(input, declared, request, known);
  }

  std::string settings() const {
    std::string text = lacks_header ? "header: false\n" : "";
    for (const auto& [name, value] : {std::pair("delimiter", delimiter),
                                      {"quote", quote},
                                      {"escape", escape},
                                      {"encoding", encoding},
                                      {"compression", compression}}) {
      if (value) text += weir::format("{}: {}\n", name, as_yaml(*value));
    }
    for (const auto& [name, lines] : {std::pair("skip_rows", skip_rows),
                                      {"skip_after_header", skip_after_header},
                                      {"skip_footer", skip_footer}}) {
      if (lines) text += weir::format("{}: {}\n", name, *lines);
    }
    return text;
  }
};

// If the file cannot be read with doubled quotes, this tries a backslash, and keeps it in `options`.
Survey read_with_some_escape(Options& options) {
  try {
    return options.read();
  } catch (const Error& first) {
    if (options.escape) throw;
    options.escape = "\\";
    try {
      return options.read();
    } catch (const Error&) {
      throw Error(first);
    }
  }
}

struct Infer : weir::Command {
  static constexpr const char* summary =
      "Reads a whole flat file, and prints the columns and settings with which a source loses none of it.";
  static void describe(weir::Spec<Infer>& spec) { spec.type("infer").summary(summary).no_side_effects(); }

  uint32_t run(const std::vector<std::string>& arguments) override {
    Options options;
    CLI::App app(summary, "weir infer");
    app.add_option("file", options.path, "Delimited text")->required();
    app.add_option("--delimiter", options.delimiter, "By default, one of , ; | and tab");
    app.add_option("--quote", options.quote, "A sign, or none");
    app.add_option("--escape", options.escape, "double, a sign, or none");
    app.add_option("--encoding", options.encoding, "By default, UTF-8");
    app.add_option("--compression", options.compression, "By default, as the extension says")
        ->check(CLI::IsMember({"none", "gzip", "zstd"}));
    app.add_flag("--no-header", options.lacks_header, "The first row is data");
    app.add_option("--skip-rows", options.skip_rows, "Lines to pass over at the top");
    app.add_option("--skip-after-header", options.skip_after_header, "Lines to pass over below the header");
    app.add_option("--skip-footer", options.skip_footer, "Lines to leave out at the end");
    app.add_option("--decimal-mark", options.decimal_mark, "Decides 1,234")->check(CLI::IsMember({".", ","}));
    app.add_option("--date-order", options.date_order, "Decides 03/04/2026")
        ->check(CLI::IsMember({"dmy", "mdy"}));
    if (!kit::parse_arguments(app, arguments)) return WEIR_SUCCEEDED;

    kit::require_file(options.path);
    const Survey found = read_with_some_escape(options);
    const std::string& delimiter = found.layout.dialect.delimiter;
    if (!options.delimiter && delimiter != ",") options.delimiter = delimiter == "\t" ? "tab" : delimiter;
    const Names& names = found.layout.columns;
    if (std::ranges::any_of(names, reads_as_value))
      std::cout << "# If the first row is data and not a header, give --no-header.\n";
    if (found.totals_line != 0 && !options.skip_footer) {
      std::cout << weir::format(
          "skip_footer: 0 # ambiguous: line {} could be totals; to leave it out, give --skip-footer 1\n",
          found.totals_line);
    }
    return kit::print_result(options.settings() + value_settings(found));
  }
};

}  // namespace
}  // namespace flat_file

WEIR_PLUGIN("infer", WEIR_VERSION, flat_file::Infer)
