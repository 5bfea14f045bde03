#include "destination.hpp"
#include "sheet_cutter.hpp"

namespace excel {
namespace {

namespace kit = weir::kit;
using weir::Error;

class Source : public kit::TextSource {
 public:
  static void describe(weir::Spec<Source>& spec) {
    spec.type("excel_source").summary("Reads a sheet of an .xlsx workbook.");
    describe_source(spec);
    spec.field("sheet", &Source::sheet_)
        .doc(
            "Its name. By default, the first that is not hidden, or else the only one, that has the "
            "columns.");
    spec.field("range", &Source::range_).doc("The cells to read, with the header: B3:F100, B3:F or B3.");
    spec.field("header", &Source::has_header_)
        .fallback("true")
        .doc("If false, 'columns' are the range's, in order.");
    spec.field("summary_rows", &Source::summary_rows_)
        .choices("refuse skip read")
        .fallback("refuse")
        .doc("For totals, and notes below the data: each is a bad row, is left out and logged, or is data.");
    spec.field("totals_labels", &Source::totals_labels_)
        .doc("The whole labels of its rows of totals, in place of those that are guessed.");
  }

  void check(weir::Context& /*context*/) const { std::ignore = Range(range_); }

  void validate(weir::Context& context) {
    TextSource::validate(context);
    try {
      start(context, kit::File(files().at(0), kit::File::Mode::read));
    } catch (Error& error) {
      throw error.within(files().at(0)).of_kind(WEIR_PROBLEM_DATA);
    }
  }

 private:
  std::unique_ptr<kit::PieceCutter> start(const weir::Context& context, const kit::File& file) override {
    const SummaryRows summary_rows = summary_rows_ == "skip"   ? SummaryRows::skip
                                     : summary_rows_ == "read" ? SummaryRows::read
                                                               : SummaryRows::refuse;
    return cut_sheet(
        context,
        {file.path(), Range(range_), columns(), decimal_mark(), has_header_, summary_rows, totals_labels_},
        sheet_, piece_size());
  }
  std::string_view place_label() const override { return ", row "; }

  weir::Located<std::string> sheet_;
  weir::Located<std::string> range_;
  bool has_header_ = true;
  std::string summary_rows_;
  std::vector<std::string> totals_labels_;
};

}  // namespace
}  // namespace excel

WEIR_PLUGIN("excel", WEIR_VERSION, excel::Source, weir::Group<excel::declare_destination>)
