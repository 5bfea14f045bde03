// The options of weir run that add taps.
#include <weir/taps.hpp>

#include "taps.hpp"

#include <filesystem>

namespace data_flow {
namespace {

using weir::Error;

struct TapOptions : weir::Observer {
  std::vector<std::string> requests;
  weir::Located<int64_t> max_rows;
  std::string filter;
  weir::Path folder;
  std::vector<weir::TapInfo> wanted;
  std::optional<weir::Taps> taps;

  static void describe(weir::Spec<TapOptions>& spec) {
    spec.type("taps")
        .summary("Copies the rows on a data flow's output to a CSV file, for one run.")
        .no_side_effects();
    spec.field("tap", &TapOptions::requests)
        .required()
        .fixed()
        .doc("TASK:OUTPUT=FILE copies the rows on a data flow's output to a new file; may be repeated");
    spec.field("tap_max_rows", &TapOptions::max_rows)
        .fixed()
        .doc("The most rows that each tap writes, over all passes");
    spec.field("tap_filter", &TapOptions::filter)
        .fixed()
        .doc("A condition on the columns, which the rows of each tap must meet");
    spec.field("tap_dir", &TapOptions::folder)
        .fallback(".")
        .fixed()
        .doc("Where tap files go; by default, the current folder");
  }

  weir::TapInfo read(const std::string& request) const {
    const size_t equals = request.find('=');
    const size_t colon = request.rfind(':', equals);
    if (equals == std::string::npos || colon == std::string::npos || equals + 1 == request.size())
      throw Error("it is not TASK:OUTPUT=FILE").hint("write it as in --tap load:read.error=Failed.csv");
    return {weir::format("option {}", wanted.size() + 1),
            request.substr(0, colon),
            request.substr(colon + 1, equals - colon - 1),
            (std::filesystem::path(folder.text) / request.substr(equals + 1)).lexically_normal(),
            filter,
            max_rows.node ? static_cast<uint64_t>(max_rows.value) : UINT64_MAX};
  }

  void attach(const weir::Context& /*context*/, const weir::Execution& execution) override {
    if (max_rows.value < 0) throw Error("--tap-max-rows cannot be {}", max_rows.value).hint("give 0 or more");
    const weir::Taps& list = taps.emplace(execution);
    for (const std::string& request : requests) {
      try {
        list.check(wanted.emplace_back(read(request)));
      } catch (Error& error) {
        throw error.within("--tap " + request);
      }
    }
  }

  // Only now, so that a run that is refused leaves no file.
  void start(const weir::Context& /*context*/) override {
    for (const weir::TapInfo& tap : wanted) taps.value().add(tap);
  }
};

}  // namespace

weir::Declarations declare_tap_options() { return weir::declare_all<TapOptions>(); }

}  // namespace data_flow
